"""What would hold back many threads: writes to shared rows, and each batch's time under the GIL."""

import argparse
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from bench.harness import print_machine, print_table, timed
from bench.word2vec import EQUAL, MODES
from cw2v import Corpus, Word2Vec
from cw2v.training.distributions import Traffic
from cw2v.training.driver import Driver, Totals
from cw2v.training.schedule import Schedule
from cw2v.training.sharing import Sharing
from cw2v.training.sources import SHORT_BATCH, batch_length
from cw2v.training.step import make_kernel

THREADS = (2, 8, 64)


def shared_writes(model: Word2Vec, traffic: Traffic, sharing: Sharing) -> str:
    """Rows written for each token read, and in brackets the hottest one's. It follows from the counts.

    An input row is written by each window that holds it, and an output row for each pair of a window's words.
    """
    context = model.window + 1
    for_a_visit = context, *[(context + 1) / 2 if model.sg else 1] * 2
    fetched = traffic.visits(sharing.private_tokens, sharing.noise_uses)
    writes = []
    for visits, in_batch, times, used in zip(
        traffic.visits(1), fetched, for_a_visit, (1, model.negative, model.hs), strict=True
    ):
        hot = sharing.hot_row_count(in_batch)
        writes += [visits[hot:] * times, np.full(hot, 1 / max(1, sharing.private_tokens))] * bool(used)
    return f"{np.concatenate(writes).sum():.1f} ({np.concatenate(writes).max():.4f})"


def seconds_under_gil(model: Word2Vec, traffic: Traffic) -> float:
    """The driver's time for an empty batch, all of which is outside the kernel's loops."""
    state, batches, ids = model._state, 200_000, np.zeros(1, dtype=np.int32)
    share = model._encoded[1]
    source, rows = model._source(share, model.vocabulary)
    empty = SimpleNamespace(batch=lambda *place: source.batch(*place) and (ids, 0, 0))
    with state.in_kernel_layout(model.config, False) as inputs:
        kernel = make_kernel(model.config, inputs, state.layer, traffic, rows, Sharing())
        with Driver(kernel, empty, batches, Schedule(0.025, 0, 1), (1, 0), 1) as driver:
            return timed(driver.run, 0, range(batches), Totals())[0] / batches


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
        traffic = Traffic.expected(model.vocabulary.counts, model.config, model._state.layer.tree)
        lengths = {threads: batch_length(model.config, options.tokens, 5, threads) for threads in THREADS}
        sharings = [Sharing(), *(Sharing(private_tokens=n, threads=threads) for threads, n in lengths.items())]
        batch, held = model.history[0].seconds / corpus.total_tokens * SHORT_BATCH, seconds_under_gil(model, traffic)
        rows.append(
            [
                mode,
                *(shared_writes(model, traffic, each) for each in sharings),
                f"{held * 1e6:.1f}",
                f"{held / batch:.2%}",
            ]
        )
    header = ["", "all rows shared", *(f"{threads} threads" for threads in THREADS), "GIL, us a batch"]
    print_table([*header, f"of a batch of {SHORT_BATCH}"], rows)


if __name__ == "__main__":
    main()
