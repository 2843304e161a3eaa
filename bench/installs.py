"""Trains with this cw2v and another install alternately, and prints the ratio of their speeds and their quality."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench import node2vec, word2vec
from bench.harness import Results, print_machine, print_table, run_function

# Times the speed of version 0.1.0. Any other case must reach 1.
TARGETS = {
    "avx512": {"sg": 1.6, "sg-300": 1.6, "cbow": 1.25, "node2vec": 1.55, "sg-defaults": 1.4, "defaults": 1.4},
    "avx2": {"sg": 1.4, "sg-300": 1.4, "cbow": 1.2, "node2vec": 1.35, "sg-defaults": 1.4, "defaults": 1.4},
    "blas": {},
}
MODES = [*word2vec.MODES, "sg-defaults", "node2vec"]


def measure(mode: str, seed: int, python: str, options: argparse.Namespace, folder: Path) -> dict:
    where = {"python": python, "CW2V_KERNEL": options.kernel}
    if mode == "node2vec":
        (edges, labels), output = (path.resolve() for path in options.graph), folder / "vectors.npz"
        measured = run_function(node2vec.embed, "cw2v", edges, options.p, options.q, options.workers, output, **where)
        return {"seconds": measured["seconds"], "Macro-F1": 100 * node2vec.score(output, labels)["Macro-F1"]}
    settings, output = {"seed": seed, "workers": options.workers, "sg": int(mode == "sg-defaults")}, folder / "model"
    if word2vec.MODES.get(mode):
        settings |= word2vec.EQUAL | word2vec.MODES[mode] | {"epochs": options.epochs}
    measured = run_function(word2vec.train, "cw2v", "file", options.corpus.resolve(), settings, output, **where)
    return {"seconds": measured["training"], **word2vec.score("cw2v", output, options.eval)}


def row(mode: str, results: Results, target: float) -> list[str]:
    other, ours = (results.median(mode, side, "seconds") for side in ("other", "this"))
    scores = ["Macro-F1"] if mode == "node2vec" else word2vec.SCORES
    quality = [" / ".join(f"{results.mean(mode, side, name):.1f}" for name in scores) for side in ("other", "this")]
    verdict = f"{target:g}: " + ("met" if other / ours >= target else "MISSED")
    return [mode, f"{other:.3g}", f"{ours:.3g}", f"{other / ours:.2f}", verdict, *quality]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an uncompressed file with a sentence on each line")
    parser.add_argument("--other", required=True, metavar="PYTHON", help="has the other cw2v installed")
    parser.add_argument("--eval", type=Path, required=True, help="as for bench.word2vec")
    parser.add_argument("--graph", type=Path, nargs=2, metavar=("EDGES", "LABELS"), help="for node2vec")
    parser.add_argument("--p", type=float, default=0.25)
    parser.add_argument("--q", type=float, default=0.25)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--kernel", choices=TARGETS, required=True, help="for both sides")
    parser.add_argument("--repeats", type=int, default=3, help="each with its own seed")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    modes = [mode for mode in options.modes if mode != "node2vec" or options.graph]
    print_machine()
    results = Results()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(1, options.repeats + 1):
            for mode in modes:
                for side, python in [("other", options.other), ("this", sys.executable)]:
                    results.add(mode, side, measure(mode, seed, python, options, Path(folder)))
    rows = [row(mode, results, TARGETS[options.kernel].get(mode, 1)) for mode in modes]
    print_table(["", "other s", "this s", "ratio", "target", "other's scores", "these scores"], rows)


if __name__ == "__main__":
    main()
