"""Runs epochs: worker threads take numbered batches from a source and hand them to the kernel."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, wait
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

import numpy as np

from cw2v.errors import DivergenceError
from cw2v.threads import Pool
from cw2v.training.schedule import Schedule
from cw2v.training.sources import Source

# The mean loss of one yes-or-no prediction starts at log(2) = 0.69 and falls.
DIVERGED_LOSS = 50.0
GRACE = 0.3  # Seconds that a stop leaves for the batches under way, before it cuts them short.

logger = logging.getLogger("cw2v")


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
        self._pool = Pool(threads)
        self._shuffled: tuple[int, list[int], int] = (-1, [], 0)
        self._pausing = False
        self._stop_at = 0.0
        self.cut_short: list[tuple[int, int]] = []
        """The batches that a stop left half done, as (step, blocks done). `run` finishes them first."""

    def __enter__(self) -> "Driver":
        if (started := self._pool.grow(self._threads)) < self._threads:
            logger.warning("the system would start only %d of %d threads; training goes on", started, self._threads)
        self._threads = started
        return self

    def __exit__(self, *_: object) -> None:
        self._kernel.stopped = True
        self._pool.close()

    def stop_soon(self) -> None:
        """Call it from `should_pause`, to end `run` even if a batch is very long."""
        self._stop_at = self._stop_at or time.monotonic() + GRACE
        if time.monotonic() >= self._stop_at:
            self._kernel.stopped = True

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
        self._pausing, self._kernel.stopped, self._stop_at = False, False, 0.0
        begun, remaining, self.cut_short = iter(self.cut_short), iter(steps), []
        work = chain(begun, zip(remaining, repeat(0)))  # Threads can share iterators that are written in C.
        totals = [replace(so_far), *(Totals() for _ in range(self._threads - 1))]

        def poll() -> None:
            self._pausing |= should_pause(sum(each.tokens_read for each in totals))

        # Without any thread the work is done inside `submit`, and has to poll for itself.
        running = {self._pool.submit(self._work, work, each, None if self._threads else poll) for each in totals}
        while running:
            finished, running = wait(running, 0.05, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            poll()
        self.cut_short += begun
        return next(remaining, steps.stop), Totals.of(totals)

    def _work(self, work: Iterator[tuple[int, int]], totals: Totals, poll: Callable[[], None] | None) -> None:
        """A step that is taken is finished or listed in `cut_short`, so a pause leaves no gap."""
        rate, (epoch, order, first_seed) = self._schedule.rate, self._shuffled
        for step, skip in work:
            batch = self._source.batch(self._schedule.first_epoch + epoch, order[step], self.batches)
            rates = rate(epoch + step / self.batches), rate(epoch + (step + 1) / self.batches)
            loss, examples, predictions, read, trained, cut_at = self._kernel.train(
                *batch, *rates, first_seed + step, skip
            )
            if not loss <= DIVERGED_LOSS * predictions:
                raise diverged(self._schedule.alpha)
            totals.loss += loss
            totals.examples += examples
            totals.tokens_read += read
            totals.tokens_trained += trained
            if cut_at:
                self.cut_short.append((step, cut_at))
            if poll:
                poll()
            if self._pausing or self._kernel.stopped:
                return


def diverged(alpha: float) -> DivergenceError:
    return DivergenceError(f"training diverged, and the weights are of no use: set alpha well below {alpha:g}")
