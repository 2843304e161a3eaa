"""The threads that take numbered batches and hand them to the kernel."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, wait
from itertools import chain, repeat
from typing import Any

import numpy as np

from cw2v._native.builds import load_build
from cw2v._native.constants import USES
from cw2v._native.sampling import alias_table
from cw2v._util.arrays import Array
from cw2v._util.threads import Pool
from cw2v.config import Config
from cw2v.errors import DivergenceError
from cw2v.training.batches import Batches
from cw2v.training.frequencies import RowFrequencies, token_table
from cw2v.training.plan import Cursor, Plan, Totals

DIVERGED_LOSS = 50.0  # The mean loss of one yes-or-no prediction starts at log(2) = 0.69 and falls.
# Clipped steps keep the loss finite at any rate. So past this one, it is enough to do worse than guessing.
HIGH_RATE, GUESSING_LOSS = 0.5, 0.75
PART_VISITS = 16  # To a subword's row, that count as one in choosing hot rows. More copies would not fit in cache.
GRACE = 0.3  # Seconds that a stop leaves for the batches under way, before it cuts them short.

logger = logging.getLogger("cw2v")


def make_kernel(matrices: list[Array], frequencies: RowFrequencies, rows: Array, plan: Plan, config: Config) -> Any:
    """`matrices` are the input, output and node rows in the kernel's layout. `rows` maps ids to rows."""
    tuning = plan.tuning
    inputs, *others = frequencies.visits(tuning.batch_tokens, USES)
    if frequencies.spelling:
        inputs = inputs / PART_VISITS
    return load_build("kernel").Kernel(
        matrices=matrices,
        hot_rows=list(map(tuning.hot_rows, [inputs, *others])),
        rates=plan.rates,
        tokens=token_table(rows, frequencies.keep),
        noise_table=alias_table(frequencies.noise),
        baselines=frequencies.baselines() if tuning.negative_weight > 1 else None,
        paths=frequencies.tree.paths() if frequencies.tree else None,
        spelling=frequencies.spelling,
        size=config.vector_size,
        window=config.radius,
        negative=config.negative,
        negative_weight=tuning.negative_weight,
        skip_gram=config.sg,
        cbow_mean=config.cbow_mean,
        shrink_windows=config.shrink_windows and config.window != "all",
        merge_scale=min(1, (2 / tuning.threads) ** 0.5),
    )


class Workers:
    """Use it in a `with` block, which ends with every thread stopped and joined."""

    def __init__(self, kernel: Any, batches: Batches, plan: Plan, seed: tuple[int, int]) -> None:
        self._kernel, self._batches, self._seed = kernel, batches, seed
        self._count, self._schedule = plan.batches, plan.schedule
        self._threads, self._pool = plan.tuning.threads, Pool(plan.tuning.threads)
        self._shuffled: tuple[int, list[int], int] = (-1, [], 0)
        self._is_pausing, self._stop_at = False, 0.0

    def __enter__(self) -> Workers:
        if (started := self._pool.grow(self._threads)) < self._threads:
            logger.warning("the system would start only %d of %d threads; training goes on", started, self._threads)
        self._threads = started
        return self

    def __exit__(self, *_: object) -> None:
        self._kernel.stopped = True
        self._pool.close()

    def stop_soon(self) -> None:
        """Call it from `should_pause`, to end `advance` even if a batch is very long."""
        self._stop_at = self._stop_at or time.monotonic() + GRACE
        if time.monotonic() >= self._stop_at:
            self._kernel.stopped = True

    def advance(self, cursor: Cursor, end: int, should_pause: Callable[[int], bool] = lambda _: False) -> None:
        """Train the epoch's steps from the cursor to `end`, a batch each, and move the cursor.

        `should_pause` is called on this thread, twenty times a second, with the tokens read so far.
        """
        if self._shuffled[0] != cursor.epoch:
            random = np.random.default_rng([*self._seed, self._schedule.first_epoch + cursor.epoch, 1])
            # Batches come in random order, so that a sorted corpus does not end up as its last topic.
            self._shuffled = cursor.epoch, random.permutation(self._count).tolist(), int(random.integers(1 << 62))
        self._is_pausing, self._kernel.stopped, self._stop_at = False, False, 0.0
        begun, remaining, cursor.cut_short = iter(cursor.cut_short), iter(range(cursor.round, end)), []
        steps = chain(begun, zip(remaining, repeat(0)))  # Threads can draw from one iterator that is written in C.
        totals = [cursor.totals, *(Totals() for _ in range(self._threads - 1))]

        def poll() -> None:
            self._is_pausing |= should_pause(sum(each.tokens_read for each in totals))

        def work(thread: int) -> None:
            for done in self._train(steps, cursor):
                totals[thread] += done
                if not self._threads:  # Then this runs inside `submit`, and nobody else polls.
                    poll()
                if self._is_pausing or self._kernel.stopped:
                    return

        running = {self._pool.submit(work, thread) for thread in range(len(totals))}
        while running:
            finished, running = wait(running, 0.05, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            poll()
        cursor.cut_short += begun
        cursor.round, cursor.totals = next(remaining, end), sum(totals, Totals())

    def _train(self, steps: Iterator[tuple[int, int]], cursor: Cursor) -> Iterator[Totals]:
        """A step that is taken is finished or listed in `cut_short`, so a pause leaves no gap."""
        rate, (epoch, order, first_seed) = self._schedule.rate, self._shuffled
        for step, skip in steps:
            batch = self._batches.batch(self._schedule.first_epoch + epoch, order[step], self._count)
            rates = rate(epoch + step / self._count), rate(epoch + (step + 1) / self._count)
            loss, examples, predictions, read, trained, cut_at = self._kernel.train(
                *batch, *rates, first_seed + step, skip
            )
            if not loss <= (GUESSING_LOSS if rates[0] > HIGH_RATE else DIVERGED_LOSS) * predictions:
                raise diverged(self._schedule.alpha)
            if cut_at:
                cursor.cut_short.append((step, cut_at))
            yield Totals(loss, examples, read, trained)


def diverged(alpha: float) -> DivergenceError:
    return DivergenceError(f"training diverged, and the weights are of no use: set alpha well below {alpha:g}")
