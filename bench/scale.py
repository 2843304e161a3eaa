"""Long corpora, long tails, huge matrices, kills and MPI ranks, each against its target."""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from bench import inputs
from bench.harness import (
    ROOT,
    Results,
    as_flags,
    print_machine,
    print_table,
    run_command,
    run_cw2v,
    run_function,
    speed_row,
)
from bench.word2vec import EQUAL, MODES, SCORES, score, train

TIME_TARGET, PRIVATE_MB_TARGET = 11, 500  # For ten times the corpus.
VOCABULARY_TARGET = 10  # Times gensim's speed, with 2M words.
QUALITY_TARGET, RANK_SPEED_TARGET = 2, 1.5


def length(options: argparse.Namespace, folder: Path) -> None:
    """The corpus against ten copies of it, with ten times the min_count so that the vocabulary is the same."""
    with (folder / "long.txt").open("wb") as copies:
        for _ in range(10):
            with options.corpus.open("rb") as original:
                shutil.copyfileobj(original, copies)
    flags = ["-o", folder / "model", "--sg=1", "--epochs=1"]
    once, long = (
        run_cw2v("train", options.corpus, *flags),
        run_cw2v("train", folder / "long.txt", *flags, "--min-count=50"),
    )
    rows = [[name, f"{run['process']:.1f}", f"{run['private MB']:.0f}"] for name, run in [("1", once), ("10", long)]]
    rows.append(["ratio", f"{long['process'] / once['process']:.1f}", ""])
    print_table(["copies", f"seconds (target {TIME_TARGET} times)", f"private MB (target {PRIVATE_MB_TARGET})"], rows)


def count_tail(distinct: int) -> dict:
    """Every other token occurs once. The rest are 1,000 words, equally often."""
    from cw2v import Word2Vec

    def sentences():
        for start in range(0, distinct, 1000):
            yield [token for i in range(1000) for token in (i, 1000 + start + i)]

    model = Word2Vec(sentences(), epochs=1, vector_size=16)
    return {"exact": model.vocabulary.counts.tolist() == [distinct // 1000] * 1000}


def tail(options: argparse.Namespace, folder: Path) -> None:
    runs = {distinct: run_function(count_tail, distinct) for distinct in (5_000_000, 50_000_000)}
    rows = [[f"{n:,}", f"{run['process']:.1f}", f"{run['private MB']:.0f}", run["exact"]] for n, run in runs.items()]
    print_table(["distinct tokens", "seconds", "private MB", "exact counts"], rows)


def vocabulary(options: argparse.Namespace, folder: Path) -> None:
    """Training alone, for one epoch of 10M generated tokens."""
    corpus = inputs.text(options.corpus, folder, 0, "2M words")
    settings = EQUAL | MODES["sg"] | {"min_count": 1, "epochs": 1, "workers": 2}
    times = [
        run_function(train, side, "file", corpus, settings, folder / "model")["training"] for side in ("gensim", "cw2v")
    ]
    print_table(["", "gensim s", "cw2v s", "ratio", "target"], [speed_row("2M words", *times, VOCABULARY_TARGET)])


def pairs_found(wv, keys: np.ndarray) -> float:
    """The share of these keys whose nearest among them is `key ^ 1`."""
    nearest, _ = wv.subset(keys.tolist()).most_similar_batch(topn=1)
    return float(np.mean(nearest[:, 0] == keys ^ 1))


def paired_sentences(first_key: int, count: int) -> np.ndarray:
    """Of 100 keys, in pairs that occur with the same two other keys."""
    random = np.random.default_rng(0)
    pair = random.integers(50, size=(count, 1))
    return first_key + 2 * pair + random.integers(2, size=(count, 8)) + 100 * (np.arange(8) % 2)


def train_many_tokens() -> dict:
    """The last 200 keys occur only after token 2 ** 31."""
    from cw2v import Corpus, Word2Vec
    from cw2v._native.constants import BREAK
    from cw2v.corpus.stream import StreamWriter

    writer, early, late = StreamWriter(), np.zeros((1 << 10, 1 << 10), dtype=int), paired_sentences(2, 100_000)
    for block, repeats in [(early, (1 << 11) + 1), (late, 1)]:
        ids = writer.table.add_integers(block.ravel()).reshape(block.shape)
        ids = np.pad(ids, [(0, 0), (0, 1)], constant_values=BREAK).ravel()
        for _ in range(repeats):
            writer.append(ids)
    model, first = (
        Word2Vec(Corpus.from_stream(writer), sg=1, sample=1e-5, ns_exponent=0, alpha=0.025, epochs=1, vector_size=16),
        early.size * 2049,
    )
    counted = (model.vocabulary.count(0), model.history[0].tokens_read) == (first, first + late.size)
    return {"size": model.corpus_total_words, "exact": counted, "learnt": pairs_found(model.wv, np.arange(2, 102))}


def train_many_values(path: str) -> dict:
    """The last 200 keys lie past value 2 ** 31 of each matrix. The model is then saved, and read back."""
    from cw2v import KeyedVectors, Word2Vec

    early, size = 1 << 21, 1024
    model = Word2Vec(sg=1, min_count=1, sample=0, vector_size=size, epochs=1)
    model.build_vocab(np.arange(early).reshape(-1, 8))
    model.build_vocab(late := paired_sentences(early, 20_000), update=True)
    first = model.wv.vectors[:200].copy()
    model.train(late)
    model.wv.save(path)
    wv = KeyedVectors.load(path, mmap="r")
    same = np.array_equal(wv.vectors[:200], first) and np.array_equal(wv.vectors[early:], model.wv.vectors[early:])
    return {"size": wv.vectors.size, "exact": same, "learnt": pairs_found(wv, early + np.arange(100))}


def huge(options: argparse.Namespace, folder: Path) -> None:
    """Needs 9 GB of disk and 20 GB of memory."""
    runs = {"tokens": run_function(train_many_tokens), "values": run_function(train_many_values, folder / "model")}
    columns = ["size", "exact", "learnt", "process", "private MB"]
    print_table(["", *columns], [[name, *(round(run[column], 2) for column in columns)] for name, run in runs.items()])


def kills(options: argparse.Namespace, folder: Path) -> None:
    """Twenty SIGKILLs at random moments of one run, every other one as soon as a save is under way."""
    from cw2v import Word2Vec

    corpus, dice, during_saves = inputs.text(options.corpus, folder, 2_000_000), random.Random(0), 0
    settings, checkpoint = {"sg": 1, "workers": 1, "epochs": 10}, folder / "checkpoint"
    command = [sys.executable, "-m", "cw2v", "train", corpus, "-o", folder / "model", *as_flags(settings)]
    command += ["--checkpoint", checkpoint, "--checkpoint-every=0.1", "--resume"]
    for number in range(20):
        with subprocess.Popen(command, cwd=ROOT) as process:
            old = set(folder.glob(".checkpoint.*"))
            time.sleep(dice.uniform(0.2, 1.3))
            while number % 2 and process.poll() is None and not set(folder.glob(".checkpoint.*/*")) - old:
                time.sleep(0.001)
            process.kill()
        if process.returncode != -signal.SIGKILL:
            raise SystemExit(f"run {number + 1} ended by itself, with status {process.returncode}")
        during_saves += bool(set(folder.glob(".checkpoint.*")) - old)
    run_command(command)
    models = Word2Vec.load(folder / "model"), Word2Vec(corpus, **settings)
    same = [np.array_equal(*(model.wv.vectors for model in models)), len({m.history[-1].loss for m in models}) == 1]
    print_table(["kills", "during a save", "same bits"], [[20, during_saves, all(same)]])


def train_on_ranks(corpus: str, settings: dict, output: str) -> dict | None:
    import logging.handlers

    from mpi4py.MPI import COMM_WORLD

    from cw2v import Word2Vec

    logger, log = logging.getLogger("cw2v"), logging.handlers.BufferingHandler(10_000)
    logger.addHandler(log)
    logger.setLevel(logging.INFO)
    model = Word2Vec(corpus, comm=COMM_WORLD, **settings)
    if COMM_WORLD.rank:
        return None
    model.save(output)
    merges, sent = next((record.args for record in log.buffer if "merges" in record.msg), (0, 0))
    return {"training": sum(epoch.seconds for epoch in model.history), "merges": merges, "sent": sent}


def ranks(options: argparse.Namespace, folder: Path) -> None:
    """One thread on each rank. Only as many ranks as there are cores can be faster."""
    results, rows = Results(), []
    for seed, mode, count in product(range(1, options.repeats + 1), options.modes, options.ranks):
        settings = EQUAL | MODES[mode] | {"epochs": 5, "workers": 1, "alpha": options.alpha, "seed": seed}
        launcher = ["mpiexec", "-n", str(count)]
        run = run_function(train_on_ranks, options.corpus, settings, folder / "model", launcher=launcher)
        results.add(mode, count, run_function(score, "cw2v", folder / "model", options.eval.resolve()) | run)
    for mode, count in product(options.modes, options.ranks):
        seconds, merges, sent = (results.median(mode, count, name) for name in ("training", "merges", "sent"))
        gain = results.median(mode, options.ranks[0], "training") / seconds
        rows.append([mode, count, f"{seconds:.1f}", f"{gain:.2f}", f"{sent / max(1, merges) / 1e6:.2f}"])
        rows[-1] += [f"{results.mean(mode, count, name):.1f}" for name in SCORES]
    print_table(["", "ranks", "training s", "gain", "MB a merge", *SCORES], rows)
    print(f"\ntargets: scores within {QUALITY_TARGET} of one rank's; two ranks {RANK_SPEED_TARGET} times as fast")


CHECKS = {check.__name__: check for check in (length, tail, vocabulary, huge, kills, ranks)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda path: Path(path).resolve())
    parser.add_argument("--eval", type=Path, required=True, help="as for bench.word2vec")
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2, 4, 8])
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["sg", "cbow"])
    parser.add_argument("--alpha", type=float, default=0.05)
    parser.add_argument("--repeats", type=int, default=3, help="of the ranks, each with its own seed")
    options = parser.parse_args()
    print_machine()
    for name in options.checks:
        with tempfile.TemporaryDirectory() as folder:
            CHECKS[name](options, Path(folder))


if __name__ == "__main__":
    main()
