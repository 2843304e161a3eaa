"""Times the opening of a large model that gensim saved, beside gensim, and measures the memory that it takes."""

import argparse
import importlib
import tempfile
from pathlib import Path

from bench.harness import Results, print_machine, print_table, run_function, speed_row, timed

SIZE = 300
MEMORY_TARGET = 1.3  # Times the matrices, for the whole process.
# The class, the settings, and the matrices that are read.
CASES = {
    "vectors": ("KeyedVectors", {}, 1),
    "negative sampling": ("Word2Vec", {}, 2),
    "hierarchical softmax": ("Word2Vec", {"hs": 1, "negative": 0}, 2),
}


def generate(case: str, keys: int, path: str) -> dict:
    from gensim.models import Word2Vec

    kind, settings, _ = CASES[case]
    model = Word2Vec(vector_size=SIZE, **settings)
    model.build_vocab_from_freq({f"word_{rank}": 5 + 10 * keys // (rank + 1) for rank in range(keys)})
    (model.syn1 if model.hs else model.syn1neg)[:] = model.wv.vectors
    (model.wv if kind == "KeyedVectors" else model).save(path)
    return {}


def load(module: str, kind: str, path: str) -> dict:
    return {"seconds": timed(getattr(importlib.import_module(module), kind).load, path)[0]}


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.gensim_files", description=__doc__)
    parser.add_argument("--keys", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=CASES)
    options = parser.parse_args()
    print_machine()
    results, rows = Results(), []
    for case in [options.only] if options.only else CASES:
        kind, _, matrices = CASES[case]
        with tempfile.TemporaryDirectory() as folder:
            run_function(generate, case, options.keys, path := Path(folder, "saved"))
            for module in ("gensim.models", "cw2v") * options.repeats:
                results.add(case, module, run_function(load, module, kind, path))
        times, peaks = (
            [results.median(case, m, of) for m in ("gensim.models", "cw2v")] for of in ("seconds", "peak MB")
        )
        peer, ours = (peak * 1e6 / (matrices * options.keys * SIZE * 4) for peak in peaks)
        verdict = f"{MEMORY_TARGET}: {'met' if ours <= MEMORY_TARGET else 'MISSED'}"
        rows.append([*speed_row(case, *times, 1), f"{peer:.2f}", f"{ours:.2f}", verdict])
    print_table(["", "gensim s", "cw2v s", "ratio", "target", "gensim's memory", "cw2v's", "target"], rows)


if __name__ == "__main__":
    main()
