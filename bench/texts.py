"""Scores and times vectors for texts, beside a loop over gensim's `get_mean_vector`."""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed

TARGET = 20  # Times gensim's speed.
MODELS = {"no preparation": {}, "tokenize, lowercase": {"tokenize": True, "lowercase": True}}


def lee(name: str) -> list[str]:
    from gensim.test.utils import datapath

    return Path(datapath(name)).read_text(encoding="latin-1").splitlines()


def raw_lines(corpus: str, count: int):
    """The corpus's lines, with capitals and punctuation."""
    with open(corpus, encoding="utf-8") as lines:
        for line in islice(cycle(islice(lines, 100_000)), count):
            yield (line.strip().replace("d ", "d, ").replace("s ", "s; ", 1) + ".").capitalize()


def embedder(library: str, model: str):
    import cw2v

    ours = cw2v.KeyedVectors.load(model)
    if library == "cw2v":
        return ours.embed
    from gensim.models import KeyedVectors
    from gensim.utils import simple_preprocess

    wv = KeyedVectors(ours.vector_size)
    wv.add_vectors(ours.index_to_key, ours.vectors)
    wv.fill_norms()
    return lambda texts: np.array([wv.get_mean_vector(simple_preprocess(text) or [""]) for text in texts])


def correlation(vectors: np.ndarray) -> float:
    """Pearson's, of the cosines of 50 news items with people's ratings (Lee, Pincombe and Welsh 2005)."""
    units, pairs = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.triu_indices(len(vectors), 1)
    return float(np.corrcoef((units @ units.T)[pairs], np.loadtxt(lee("similarities0-1.txt"))[pairs])[0, 1])


def cases(corpus: str) -> dict[str, list[str]]:
    return {
        "100,000 lines": list(raw_lines(corpus, 100_000)),
        "300 news items": lee("lee_background.cor"),
        "50 news items": lee("lee.cor"),
        "one line": ["The cat, however, had gone to sleep by the fire."],
    }


def speed(library: str, model: str, corpus: str) -> dict:
    embed = embedder(library, model)
    measured = {"Lee": correlation(embed(lee("lee.cor")))}
    for name, texts in cases(corpus).items():
        measured[name] = float(np.median([timed(embed, texts)[0] for _ in range(1 if len(texts) > 1000 else 9)]))
    return measured


def scale(model: str, corpus: str, count: int) -> dict:
    seconds, vectors = timed(embedder("cw2v", model), raw_lines(corpus, count))
    return {"seconds": seconds, "result MB": vectors.nbytes / 1e6}


def train(corpus: str, model: str, settings: dict) -> dict:
    import cw2v

    cw2v.Word2Vec(corpus, **settings).wv.save(model)
    return {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an uncompressed file of lower-case English, a sentence a line")
    parser.add_argument("--model", type=Path, action="append", help="use these vectors, in place of training")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    results, corpus = Results(), options.corpus.resolve()
    with tempfile.TemporaryDirectory() as folder:
        models = {path.name: path.resolve() for path in options.model or ()}
        for name, settings in () if models else MODELS.items():
            models[name] = Path(folder, f"{len(models)}.cw2v")
            run_function(train, corpus, models[name], {"sg": 1} | settings)
        for name, model in models.items():
            for library in ("gensim", "cw2v") * options.repeats:
                results.add(name, library, run_function(speed, library, model, corpus))
        sizes = {count: run_function(scale, model, corpus, count) for count in (100_000, 1_000_000)}

    def both(name: str, quantity: str) -> list[float]:
        return [results.median(name, library, quantity) for library in ("gensim", "cw2v")]

    rows = [[name, *(f"{value:.3f}" for value in both(name, "Lee"))] for name in models]
    print_table(["Lee correlation", "get_mean_vector", "embed"], rows)
    targets = {case: TARGET if len(texts) > 1 else None for case, texts in cases(corpus).items()}
    rows = [speed_row(f"{name}: {case}", *both(name, case), targets[case]) for name in models for case in targets]
    print_table(["", "gensim s", "cw2v s", "ratio", "target"], rows)
    quantities = ["seconds", "result MB", "peak MB"]
    rows = [[f"{count:,}", *(f"{measured[name]:.3g}" for name in quantities)] for count, measured in sizes.items()]
    print_table(["lines from a generator", *quantities], rows)


if __name__ == "__main__":
    main()
