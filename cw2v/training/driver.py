"""Runs epochs: worker threads take numbered batches from a source and hand them to the kernel."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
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
    """Sums over a part of an epoch."""

    loss: float = 0.0
    examples: int = 0
    tokens_read: int = 0
    tokens_trained: int = 0
    seconds: float = 0.0

    @classmethod
    def of(cls, parts: list["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))

    def record(self) -> Epoch:
        return Epoch(
            self.loss / max(1, self.examples), self.examples, self.tokens_read, self.tokens_trained, self.seconds
        )


class Driver:
    """Use it in a `with` block, which ends with every thread stopped and joined."""

    def __init__(
        self, kernel: Any, source: Source, batches: int, schedule: Schedule, seed: tuple[int, int], threads: int
    ) -> None:
        self.batches = batches
        self._kernel = kernel
        self._source = source
        self._schedule = schedule
        self._seed = seed
        self._threads = threads
        self._pool = ThreadPoolExecutor(self._threads, "cw2v")
        self._shuffled: tuple[int, list[int], int] = (-1, [], 0)
        self._pausing = False

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        self._kernel.stopped = True
        self._pool.shutdown()

    def run(
        self, epoch: int, steps: range, so_far: Totals, should_pause: Callable[[int], bool] = lambda _: False
    ) -> tuple[int, Totals]:
        """Train some steps of an epoch, a batch each. Returns the first step not done, and the new totals.

        `should_pause` is called on this thread, twenty times a second, with the tokens read so far.
        """
        if self._shuffled[0] != epoch:
            random = np.random.default_rng([*self._seed, self._schedule.first_epoch + epoch, 1])
            # Batches come in random order, so that a sorted corpus does not end up as its last topic.
            self._shuffled = epoch, random.permutation(self.batches).tolist(), int(random.integers(1 << 62))
        self._pausing, remaining = False, iter(steps)
        totals = [replace(so_far), *(Totals() for _ in range(self._threads - 1))]
        running = {self._pool.submit(self._work, remaining, each) for each in totals}
        while running:
            finished, running = wait(running, 0.05, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            self._pausing |= should_pause(sum(each.tokens_read for each in totals))
        return next(remaining, steps.stop), Totals.of(totals)

    def _work(self, steps: Iterator[int], totals: Totals) -> None:
        """A step that is taken is finished, so a pause leaves no gap."""
        rate, (epoch, order, first_seed) = self._schedule.rate, self._shuffled
        for step in steps:
            batch = self._source.batch(self._schedule.first_epoch + epoch, order[step], self.batches)
            rates = rate(epoch + step / self.batches), rate(epoch + (step + 1) / self.batches)
            loss, examples, predictions, read, trained = self._kernel.train(*batch, *rates, first_seed + step)
            if not loss <= DIVERGED_LOSS * predictions:
                raise diverged(self._schedule.alpha)
            totals.loss += loss
            totals.examples += examples
            totals.tokens_read += read
            totals.tokens_trained += trained
            if self._pausing or self._kernel.stopped:
                return


def diverged(alpha: float) -> DivergenceError:
    return DivergenceError(f"training diverged, and the weights are of no use: set alpha well below {alpha:g}")
