"""What would hold back many threads: writes to shared rows, and each batch's time under the GIL."""

import argparse
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from bench.harness import print_machine, print_table, timed
from bench.word2vec import EQUAL, MODES
from cw2v import Corpus, Word2Vec
from cw2v._native.constants import USES
from cw2v.training.batches import SHORT_BATCH, batch_length
from cw2v.training.frequencies import RowFrequencies
from cw2v.training.plan import Cursor, Plan, Schedule
from cw2v.training.tuning import Tuning
from cw2v.training.workers import Workers, make_kernel

THREADS = (2, 8, 64)


def shared_writes(model: Word2Vec, frequencies: RowFrequencies, tuning: Tuning) -> str:
    """Rows written for each token read, and in brackets the hottest one's. It follows from the counts.

    Skip-gram with negatives writes an input row once, and an output row for each two tokens whose windows hold it.
    Its negatives count at a weight of 1, which is the most. Otherwise an input row is written by each window that
    holds it, and in skip-gram a node's row for each pair of a window's words.
    """
    context = model.window + 1
    if model.sg:
        for_a_visit = bool(model.negative) + model.hs * context, (context + 2) / 2, (context + 1) / 2
    else:
        for_a_visit = context, 1, 1
    fetched = frequencies.visits(tuning.batch_tokens, USES)
    writes = []
    for visits, in_batch, times, used in zip(
        frequencies.visits(1), fetched, for_a_visit, (1, model.negative, model.hs), strict=True
    ):
        if used:
            hot = tuning.hot_rows(in_batch)
            writes += [np.delete(visits, hot) * times, np.full(len(hot), 1 / max(1, tuning.batch_tokens))]
    return f"{np.concatenate(writes).sum():.1f} ({np.concatenate(writes).max():.4f})"


def seconds_under_gil(model: Word2Vec, frequencies: RowFrequencies) -> float:
    """The workers' time for an empty batch, all of which is outside the kernel's loops."""
    count, ids = 200_000, np.zeros(1, dtype=np.int32)
    empty, plan = (
        SimpleNamespace(rows=ids, batch=lambda *_: (ids, 0, 0)),
        Plan(Schedule(0.025, 0, 1), 1, count, 1, 1, batches=count),
    )
    with (
        model._state.weights.in_kernel_layout(model.vocabulary.counts, model.config) as matrices,
        Workers(make_kernel(matrices, frequencies, ids, plan, model.config), empty, plan, (1, 0)) as workers,
    ):
        return timed(workers.advance, Cursor(), count)[0] / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tokens", type=int, default=1_000_000_000, help="in the run that is planned for")
    options = parser.parse_args()
    print_machine()
    corpus, rows = Corpus.from_files(options.corpus), []
    for mode in ("sg", "cbow", "sg-hs", "cbow-hs"):
        model = Word2Vec(**EQUAL | MODES[mode], epochs=1, workers=1)
        model.build_vocab(corpus)
        model.train()
        counts = model.vocabulary.counts
        frequencies = RowFrequencies.expected(counts, counts, model.config, model._state.weights.tree)
        lengths = {threads: batch_length(model.config, options.tokens, 5, threads) for threads in THREADS}
        tunings = [Tuning(), *(Tuning(batch_tokens=n, threads=threads) for threads, n in lengths.items())]
        batch, held = (
            model.history[0].seconds / corpus.total_tokens * SHORT_BATCH,
            seconds_under_gil(model, frequencies),
        )
        rows.append(
            [
                mode,
                *(shared_writes(model, frequencies, each) for each in tunings),
                f"{held * 1e6:.1f}",
                f"{held / batch:.2%}",
            ]
        )
    header = ["", "all rows shared", *(f"{threads} threads" for threads in THREADS), "GIL, us a batch"]
    print_table([*header, f"of a batch of {SHORT_BATCH}"], rows)


if __name__ == "__main__":
    main()
