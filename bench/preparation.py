"""Times phrases, tokenizing and a table of events beside gensim, and scores an update."""

import argparse
import tempfile
import zlib
from pathlib import Path

from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed
from bench.word2vec import MODES, SCORES, score

# Times gensim's speed.
TARGETS = {"phrases, file": 15, "phrases, lists": 15, "tokenize": 5, "events": 10}
EVENT_SETTINGS = {"sg": 1, "vector_size": 100, "window": 5, "epochs": 5, "alpha": 0.025, "workers": 2}
ITEMS, CLUSTER = 50_000, 50
# Turns English into accented Latin, Cyrillic and Greek.
SCRIPTS = [
    str.maketrans("aeou", "àéôü"),
    str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшжыз"),
    str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπθρστυωώχύζ"),
    {},
]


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
        texts = [
            (line.strip().replace("d ", "d, ").replace("s ", "s; ", 1) + ".").translate(SCRIPTS[i % 4]).capitalize()
            for i, line in enumerate(islice(lines, 100_000))
        ]
    if library == "gensim":
        from gensim.utils import simple_preprocess

        return {"tokenize": timed(lambda: [simple_preprocess(text) for text in texts])[0]}
    import cw2v

    return {
        "tokenize": timed(cw2v.Word2Vec(tokenize=True, lowercase=True).build_vocab, texts)[0],
        "tokenize, to lists": timed(lambda: [cw2v.tokenize(text, lowercase=True) for text in texts])[0],
    }


def generate_events(count: int, seed: int, path: str) -> dict:
    """Sessions of five events on average, each near one place in one cluster of items, with 10% noise."""
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(seed)
    sessions = random.integers(count // 5, size=count)
    anchor = (ITEMS * random.random(count // 5) ** 2).astype(int)[sessions]
    items = anchor // CLUSTER * CLUSTER + (anchor + random.normal(0, 5, count).round().astype(int)) % CLUSTER
    items = np.where(random.random(count) < 0.1, random.integers(ITEMS, size=count), items)
    pd.DataFrame({"user": sessions, "sku": items, "time": random.integers(10**9, size=count)}).to_parquet(path)
    return {}


def events(library: str, path: str, held_out: str) -> dict:
    import pandas as pd

    import cw2v

    def run():
        if library == "cw2v":
            return cw2v.Word2Vec(cw2v.Corpus.from_table(path, "user", "sku", "time"), **EVENT_SETTINGS).wv
        frame = pd.read_parquet(path).sort_values("time")
        sessions = frame.sku.astype(str).astype(object).groupby(frame.user).agg(list).tolist()
        return module.models.Word2Vec(sessions, **EVENT_SETTINGS).wv

    module = __import__(library)
    seconds, wv = timed(run)
    wv = cw2v.KeyedVectors.from_arrays(wv.index_to_key, wv.vectors)
    return {
        "events": seconds,
        "hit rate": wv.evaluate_next_item(cw2v.Corpus.from_table(held_out, "user", "sku", "time"))[0],
    }


def update(corpus: str, mode: str, folder: str, evaluation: str) -> dict:
    import cw2v

    with open(corpus, encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]
    model, scores = cw2v.Word2Vec(epochs=5, **MODES[mode]), {}
    for name, half in [("first half", sentences[: len(sentences) // 2]), ("updated", sentences[len(sentences) // 2 :])]:
        model.update(half)
        model.save(f"{folder}/model")
        scores[name] = [f"{value:.1f}" for value in score("cw2v", f"{folder}/model", evaluation).values()]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an uncompressed file of lower-case English, a sentence a line")
    parser.add_argument("--eval", type=Path, help="as for bench.word2vec; adds the update")
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    results, corpus = Results(), options.corpus.resolve()
    with tempfile.TemporaryDirectory() as folder:
        tables = Path(folder, "train.parquet"), Path(folder, "test.parquet")
        run_function(generate_events, options.events, 0, tables[0])
        run_function(generate_events, 100_000, 1, tables[1])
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
        for mode in ("cbow", "cbow-hs") if options.eval else ():
            scores = run_function(update, corpus, mode, folder, options.eval.resolve())
            print_table([mode, *SCORES], [[name, *scores[name]] for name in ("first half", "updated")])


if __name__ == "__main__":
    main()
