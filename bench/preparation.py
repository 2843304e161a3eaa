"""Times phrases, tokenizing and a table of events beside gensim."""

import argparse
import importlib
import tempfile
import zlib
from pathlib import Path

from bench import inputs, jobs
from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed

# Times gensim's speed.
TARGETS = {"phrases, file": 15, "phrases, lists": 15, "tokenize": 5, "events": 10}
EVENT_SETTINGS = {"sg": 1, "vector_size": 100, "window": 5, "epochs": 5, "alpha": 0.025, "workers": 2}


def phrases(library: str, corpus: str) -> dict:
    """Learn, and apply to the whole corpus. Each side's result is ready to train on."""
    with open(corpus, encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]

    def run(source):
        if library == "gensim":
            from gensim.models import Phrases

            found = Phrases(source)
            return found, list(found.freeze()[source])
        from cw2v import Phrases

        found = Phrases(source)
        return found, found[source]

    __import__(library)
    seconds, (found, joined) = timed(run, sentences)
    result = repr((sorted(found.export_phrases()), [len(sentence) for sentence in joined if sentence]))
    return {
        "phrases, lists": seconds,
        "phrases, file": seconds if library == "gensim" else timed(run, corpus)[0],  # gensim is spared the reading.
        "digest": zlib.crc32(result.encode()),
    }


def tokenize(library: str, corpus: str) -> dict:
    """100,000 lines, given capitals, commas and four scripts."""
    from itertools import islice

    with open(corpus, encoding="utf-8") as lines:
        texts = [inputs.as_raw_text(line, i) for i, line in enumerate(islice(lines, 100_000))]
    if library == "gensim":
        from gensim.utils import simple_preprocess

        return {"tokenize": timed(lambda: [simple_preprocess(text) for text in texts])[0]}
    import cw2v

    return {
        "tokenize": timed(cw2v.Word2Vec(tokenize=True, lowercase=True).build_vocab, texts)[0],
        "tokenize, to lists": timed(lambda: [cw2v.tokenize(text, lowercase=True) for text in texts])[0],
    }


def events(library: str, path: str, held_out: str) -> dict:
    import pandas  # noqa: F401

    import cw2v

    module = importlib.import_module("gensim.models" if library == "gensim" else library)
    seconds, wv = timed(lambda: module.Word2Vec(jobs.sessions(module, path), **EVENT_SETTINGS).wv)
    wv = cw2v.KeyedVectors.from_arrays(wv.index_to_key, wv.vectors)
    return {
        "events": seconds,
        "hit rate": wv.evaluate_next_item(cw2v.Corpus.from_table(held_out, "user", "sku", "time"))[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an uncompressed file of lower-case English, a sentence a line")
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    results, corpus = Results(), options.corpus.resolve()
    with tempfile.TemporaryDirectory() as folder:
        tables = inputs.events(Path(folder), options.events), inputs.events(Path(folder), 100_000, 1)
        for function, *arguments in [(phrases, corpus), (tokenize, corpus), (events, *tables)] * options.repeats:
            for library in ("gensim", "cw2v"):
                results.add("", library, run_function(function, library, *arguments))

        def both(name: str) -> list[float]:
            return [results.median("", library, name) for library in ("gensim", "cw2v")]

        print_table(
            ["", "gensim s", "cw2v s", "ratio", "target"], [speed_row(n, *both(n), t) for n, t in TARGETS.items()]
        )
        print(
            "\nsame phrases: {}; hit rates: gensim {:.4f}, cw2v {:.4f}".format(
                len(set(both("digest"))) == 1, *both("hit rate")
            )
        )


if __name__ == "__main__":
    main()
