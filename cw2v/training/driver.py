"""Runs epochs: worker threads take numbered batches from a source and hand them to the kernel."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import numpy as np

from cw2v.errors import DivergenceError
from cw2v.training.schedule import Schedule
from cw2v.training.sources import Source

# The mean loss of one yes-or-no prediction starts at log(2) = 0.69 and falls.
DIVERGED_LOSS = 50.0


@dataclass(frozen=True)
class Epoch:
    """One entry of `model.history`. Fields can be read as attributes or by name."""

    loss: float
    """The mean loss of an example: a (context, centre) pair in skip-gram, a centre in CBOW."""
    examples: int
    tokens_read: int
    tokens_trained: int
    """The tokens left after `min_count` and subsampling."""
    seconds: float

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


@dataclass
class Totals:
    """One thread's sums for an epoch."""

    loss: float = 0.0
    examples: int = 0
    tokens_read: int = 0
    tokens_trained: int = 0


class Driver:
    """Use it in a `with` block, which ends with every thread stopped and joined."""

    def __init__(self, kernel: Any, source: Source, schedule: Schedule, seed: int, threads: int) -> None:
        self._kernel = kernel
        self._source = source
        self._schedule = schedule
        self._seed = seed
        self._threads = min(threads, source.batches)
        self._pool = ThreadPoolExecutor(self._threads, "cw2v")

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self._kernel.stopped = True
        self._pool.shutdown()

    def run_epoch(self, epoch: int, report: Callable[[int], None]) -> Epoch:
        """`report` is called on this thread, ten times a second, with the tokens read so far."""
        started = time.perf_counter()
        random = np.random.default_rng([self._seed, self._schedule.first_epoch + epoch, 1])
        # Batches come in random order, so that a sorted corpus does not end up as its last topic.
        order = random.permutation(self._source.batches)
        first_seed = int(random.integers(1 << 62))
        steps = iter(range(len(order)))
        totals = [Totals() for _ in range(self._threads)]
        running = {self._pool.submit(self._work, epoch, steps, order, first_seed, each) for each in totals}
        while running:
            finished, running = wait(running, 0.1, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            report(sum(each.tokens_read for each in totals))
        total = Totals(*map(sum, zip(*(vars(each).values() for each in totals), strict=True)))
        loss = total.loss / max(1, total.examples)
        seconds = time.perf_counter() - started
        return Epoch(loss, total.examples, total.tokens_read, total.tokens_trained, seconds)

    def _work(self, epoch: int, steps: Iterator[int], order: Any, first_seed: int, totals: Totals) -> None:
        rate = self._schedule.rate
        for step in steps:
            if self._kernel.stopped:
                return
            batch = self._source.batch(self._schedule.first_epoch + epoch, int(order[step]))
            rates = rate(epoch + step / len(order)), rate(epoch + (step + 1) / len(order))
            loss, examples, predictions, read, trained = self._kernel.train(*batch, *rates, first_seed + step)
            if not loss <= DIVERGED_LOSS * predictions:
                raise diverged(self._schedule.alpha)
            totals.loss += loss
            totals.examples += examples
            totals.tokens_read += read
            totals.tokens_trained += trained


def diverged(alpha: float) -> DivergenceError:
    return DivergenceError(f"training diverged, and the weights are of no use: set alpha well below {alpha:g}")
