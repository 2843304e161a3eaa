"""Trains subwords beside fastText and gensim, with fastText's default settings, from the file to a saved model."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from bench.harness import Results, print_machine, print_table, run_command, run_cw2v, run_function, timed

EQUAL = {"vector_size": 100, "window": 5, "sample": 1e-4, "min_count": 5, "alpha": 0.05, "epochs": 5, "workers": 2}
# Times each peer's speed, with AVX-512 and with AVX2.
TARGETS = {("sg", "fastText"): (30, 15), ("sg", "gensim"): (18, 10), ("cbow", "fastText"): (18, 10)}
OURS = ["cw2v", "cw2v, AVX2", "cw2v's defaults", "cw2v, no subwords"]
LOAD_TARGET, SIMILAR_TARGET = 4, 10  # Times as fast as gensim's loading.


def train(library: str, kind: str, corpus: str, settings: dict, output: str) -> dict:
    module = __import__("gensim.models" if library == "gensim" else library, fromlist=[kind])
    seconds, model = timed(getattr(module, kind), corpus_file=corpus, **settings)
    if library == "gensim":
        model.wv.save_word2vec_format(output, binary=True)
    else:
        model.save(output)
    return {"seconds": seconds}


def score(path: str, analogies: str, pairs: list[str]) -> dict:
    from cw2v import KeyedVectors

    wv = KeyedVectors.load_any(path)
    found = {"analogies": wv.evaluate_word_analogies(analogies, restrict_vocab=30_000).accuracy}
    wv.subwords = None  # So that all sides are scored on the same pairs.
    found |= {Path(name).stem: wv.evaluate_word_pairs(name).spearman[0] for name in pairs}
    return {name: 100 * float(value) for name, value in found.items()}


def measure(side: str, mode: str, seed: int, options: argparse.Namespace, output: Path) -> dict:
    corpus, settings = options.corpus.resolve(), EQUAL | {"sg": int(mode == "sg"), "seed": seed}
    if side == "fastText":  # Its time includes writing its files, which is under a fiftieth of it.
        flags = ["-input", corpus, "-output", output.with_suffix(""), "-thread", "2", "-verbose", "0", "-seed", seed]
        measured = run_command(["fasttext", "skipgram" if mode == "sg" else "cbow", *map(str, flags)])[0]
        measured["seconds"] = measured["process"]
    else:
        if side == "cw2v's defaults":
            settings = {name: settings[name] for name in ("sg", "seed", "workers")}
        library, kind = "gensim" if side == "gensim" else "cw2v", "Word2Vec" if "no subwords" in side else "FastText"
        output = output if side == "gensim" else output.with_suffix(".cw2v")
        kernel = {"CW2V_KERNEL": "avx2"} if "AVX2" in side else {}
        measured = run_function(train, library, kind, corpus, settings, output, **kernel)
    scores = run_function(score, output, options.analogies.resolve(), [path.resolve() for path in options.pairs])
    return scores | measured | {"file MB": output.stat().st_size / 1e6}


def training(options: argparse.Namespace, folder: Path) -> None:
    results, rows, scores = Results(), [], ["analogies", *(path.stem for path in options.pairs)]
    for mode in options.modes:
        for seed in range(1, options.repeats + 1):
            for side in options.ours + (options.peers if seed <= options.peer_repeats else []):
                results.add(mode, side, measure(side, mode, seed, options, folder / "model.bin"))
        for side in options.peers + options.ours:
            figures = [results.median(mode, side, name) for name in ("seconds", "peak MB", "file MB")]
            ratio = figures[0] / results.median(mode, options.ours[0], "seconds")
            quality = " / ".join(f"{results.mean(mode, side, name):.1f}" for name in scores)
            rows.append([f"{mode}, {side}", f"{figures[0]:.3g}", f"{ratio:.2f}", TARGETS.get((mode, side), "")])
            rows[-1] += [f"{figures[1]:.0f}", f"{figures[2]:.0f}", quality]
    print_table(["", "seconds", "times cw2v's", "targets", "peak MB", "file MB", " / ".join(scores)], rows)


def write_download(path: str, words: int) -> dict:
    """A file in the shape of Facebook's."""
    from cw2v import KeyedVectors, save_facebook_model
    from cw2v.vectors.subwords import Subwords

    random = np.random.default_rng(0)
    keys = random.integers(97, 123, (words, 9), dtype=np.uint8).view("S9").ravel().astype(str)
    rows = np.resize(random.random((1009, 300), dtype=np.float32), (max(words, 2_000_000), 300))
    wv = KeyedVectors.from_arrays(keys := list(dict.fromkeys(keys.tolist())), rows[: len(keys)])
    wv.subwords = Subwords(5, 5, 2_000_000, rows[:2_000_000])
    save_facebook_model(wv, path)
    return {}


def load(library: str, path: str) -> dict:
    module = __import__("gensim.models.fasttext" if library == "gensim" else library, fromlist=["any"])
    return {"seconds": timed(module.load_facebook_vectors, path)[0]}


def loading(options: argparse.Namespace, folder: Path) -> None:
    """Needs 12 GB of disk, and as much memory for gensim."""
    run_function(write_download, path := folder / "download.bin", options.download)
    runs = {library: run_function(load, library, path) for library in ("gensim", "cw2v")}
    run_cw2v("convert", path, "-o", folder / "vectors.cw2v")
    similar = run_cw2v("similar", folder / "vectors.cw2v", "unheard")
    runs["cw2v similar, converted"] = similar | {"seconds": similar["process"]}
    print_table(
        ["", "seconds", "private MB"], [[k, f"{v['seconds']:.1f}", f"{v['private MB']:.0f}"] for k, v in runs.items()]
    )
    print(f"\ntargets: loading {LOAD_TARGET} times as fast as gensim's, and the command {SIMILAR_TARGET} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="an uncompressed file with a sentence on each line")
    parser.add_argument("--analogies", type=Path)
    parser.add_argument("--pairs", type=Path, nargs="*", default=[])
    parser.add_argument("--modes", nargs="+", choices=["sg", "cbow"], default=["sg", "cbow"])
    parser.add_argument("--peers", nargs="*", choices=["fastText", "gensim"], default=["fastText", "gensim"])
    parser.add_argument("--ours", nargs="+", choices=OURS, default=OURS)
    parser.add_argument("--repeats", type=int, default=3, help="each with its own seed")
    parser.add_argument("--peer-repeats", type=int, default=1)
    parser.add_argument("--download", type=int, metavar="WORDS", help="time the loading of a .bin with so many")
    options = parser.parse_args()
    if bool(options.corpus) != bool(options.analogies):
        parser.error("a corpus and --analogies go together")
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        if options.corpus:
            training(options, Path(folder))
        if options.download:
            loading(options, Path(folder))


if __name__ == "__main__":
    main()
