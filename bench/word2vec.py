"""Trains cw2v and gensim alternately on one corpus, and prints speed, ratio, peak memory and quality."""

import argparse
import tempfile
from pathlib import Path

from bench.harness import Results, as_flags, print_machine, print_table, run_cw2v, run_function, speed_row, timed

EQUAL = {"vector_size": 100, "window": 5, "sample": 1e-3, "min_count": 5, "alpha": 0.025}
MODES = {
    "sg": {"sg": 1, "hs": 0, "negative": 5},
    "sg-300": {"sg": 1, "hs": 0, "negative": 5, "vector_size": 300},
    "cbow": {"sg": 0, "hs": 0, "negative": 5},
    "sg-hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-hs": {"sg": 0, "hs": 1, "negative": 0},
    "defaults": None,  # Each side chooses for itself.
}
# Times gensim's speed.
TRAINING_TARGETS = {"sg": 25, "sg-300": 15, "cbow": 10, "sg-hs": 10, "cbow-hs": 6}
THREAD_TARGET = 1.8  # Two threads against one.
KERNEL_TARGETS = {"avx2": 11, "blas": 1}
COMMAND_TARGET = 14
COUNTING_TARGETS = {"file": 8, "lists": 3}
SCORES = ["analogies", "WS-353", "SimLex"]


def train(library: str, source: str, corpus: str, settings: dict, output: str | None) -> dict:
    if library == "gensim":
        from gensim.models import Word2Vec
    else:
        from cw2v import Word2Vec
    if source == "file":
        given = {"corpus_file": corpus}
    else:
        with open(corpus, encoding="utf-8") as lines:
            given = {"corpus_iterable": [line.split() for line in lines]}
    model = Word2Vec(**settings)
    measured = {"counting": timed(model.build_vocab, **given)[0]}
    if output:
        totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
        measured["training"] = timed(model.train, **given, **totals, epochs=model.epochs)[0]
        measured["M tokens/s"] = model.corpus_total_words * model.epochs / measured["training"] / 1e6
        model.save(output)
    return measured


def score(library: str, path: str, folder: str) -> dict:
    """Both sides' vectors go through the same scorer."""
    import cw2v

    if library == "gensim":
        from gensim.models import Word2Vec

        theirs = Word2Vec.load(path).wv
        wv = cw2v.KeyedVectors.from_arrays(theirs.index_to_key, theirs.vectors)
    else:
        wv = cw2v.KeyedVectors.load(path)
    found = [wv.evaluate_word_analogies(f"{folder}/questions-words.txt", restrict_vocab=30_000).accuracy]
    found += [wv.evaluate_word_pairs(f"{folder}/{name}").spearman[0] for name in ("wordsim353.tsv", "simlex999.txt")]
    return {name: 100 * float(value) for name, value in zip(SCORES, found, strict=True)}


def measure(options: argparse.Namespace, output: Path) -> Results:
    results, corpus = Results(), options.corpus.resolve()

    def run(mode: str, side: str, library: str, source: str, settings: dict, **environment: str) -> None:
        measured = run_function(train, library, source, corpus, settings, output, **environment)
        if options.eval:
            scores = run_function(score, library, output, options.eval.resolve())
            measured |= {name: scores[name] for name in SCORES}
        results.add(mode, side, measured)

    for seed in range(1, options.repeats + 1):
        common = {"seed": seed, "workers": options.workers}
        for source in COUNTING_TARGETS:
            for library in ("gensim", "cw2v"):
                results.add(source, library, run_function(train, library, source, corpus, common, None))
        for mode in options.modes:
            settings = common | (EQUAL | MODES[mode] | {"epochs": options.epochs} if MODES[mode] else {})
            for source in options.gensim_inputs:
                run(mode, f"gensim, {source}", "gensim", source, settings)
            run(mode, "cw2v", "cw2v", "file", settings)
            run(mode, "cw2v, one thread", "cw2v", "file", settings | {"workers": 1})
            if mode == "sg":
                results.add(mode, "command", run_cw2v("train", corpus, "-o", output, *as_flags(settings)))
                for kernel in options.kernels:
                    run(mode, kernel, "cw2v", "file", settings, CW2V_KERNEL=kernel)
    return results


def report(options: argparse.Namespace, results: Results) -> None:
    median, speeds, details = results.median, [], []
    peers = [f"gensim, {source}" for source in options.gensim_inputs]
    for mode in options.modes:
        peer = min(median(mode, side, "training") for side in peers)
        speeds.append(speed_row(mode, peer, median(mode, "cw2v", "training"), TRAINING_TARGETS.get(mode)))
        threads = [median(mode, side, "training") for side in ("cw2v, one thread", "cw2v")]
        speeds.append(speed_row(f"{mode}, against its own one thread", *threads, THREAD_TARGET))
        kernels = options.kernels if mode == "sg" else []
        for kernel in kernels:
            ours = median(mode, kernel, "training")
            speeds.append(speed_row(f"sg, {kernel} kernel", peer, ours, KERNEL_TARGETS.get(kernel)))
        if mode == "sg":
            whole = min(median(mode, side, "process") for side in peers)
            speeds.append(speed_row("sg, whole command", whole, median(mode, "command", "process"), COMMAND_TARGET))
        for side in [*peers, "cw2v", "cw2v, one thread", *kernels]:
            quality = [f"{results.mean(mode, side, name):.1f}" if options.eval else "" for name in SCORES]
            rate, peak = median(mode, side, "M tokens/s"), median(mode, side, "peak MB")
            details.append([mode, side, f"{rate:.2f}", f"{peak:.0f}", *quality])
    for source, target in COUNTING_TARGETS.items():
        times = [median(source, library, "counting") for library in ("gensim", "cw2v")]
        speeds.append(speed_row(f"counting, {source}", *times, target))
    print_table(["", "gensim s", "cw2v s", "ratio", "target"], speeds)
    print_table(["", "side", "M tokens/s", "peak MB", *SCORES], details)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="an uncompressed file with a sentence on each line")
    parser.add_argument("--eval", type=Path, help="has questions-words.txt, wordsim353.tsv and simlex999.txt")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--kernels", nargs="*", default=["blas"], help="also run skip-gram on these")
    parser.add_argument("--gensim-inputs", nargs="+", choices=COUNTING_TARGETS, default=list(COUNTING_TARGETS))
    parser.add_argument("--repeats", type=int, default=3, help="each with its own seed")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        report(options, measure(options, Path(folder, "model")))


if __name__ == "__main__":
    main()
