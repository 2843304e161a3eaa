"""One run, from its cursor to its end: epochs, callbacks, checkpoints and signals."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cw2v._util.arrays import Array, first_bad_row
from cw2v._util.group import Group, told
from cw2v._util.signals import STOPS, HeldSignals
from cw2v.config import Config
from cw2v.errors import DivergenceError
from cw2v.training.batches import Batches, batch_length
from cw2v.training.checkpoint import Checkpoint
from cw2v.training.evidence import Rates
from cw2v.training.frequencies import RowFrequencies, keep_probabilities
from cw2v.training.plan import Cursor, Plan, Schedule, Totals
from cw2v.training.progress import Progress
from cw2v.training.spelling import Spelling
from cw2v.training.state import State
from cw2v.training.tuning import Tuning, mean_contexts, negative_weight, thread_limit
from cw2v.training.workers import Workers, diverged, make_kernel

logger = logging.getLogger("cw2v")


@dataclass
class Run:
    """In one process. `distributed.run.RankRun` overrides the methods from `_rounds` on."""

    state: State
    config: Config
    batches: Batches
    checkpoint: Checkpoint
    group: Group
    spelling: Spelling | None = None
    is_watched: bool = False
    """Whether callbacks may look at the vectors between epochs."""

    def prepare(self, schedule: Schedule, rates: Rates, counts: Array, threads: int) -> None:
        """Make the plan, or take the checkpoint's. This may refuse the run, and changes nothing."""
        tokens, all_threads = zip(*self.group.gather((self.batches.tokens, threads)), strict=True)
        self._tokens = sum(tokens)
        length = batch_length(self.config, self._tokens, schedule.epochs, sum(all_threads))
        rounds = self._rounds(length, schedule.epochs, sum(all_threads))
        plan = Plan(schedule, length, rounds, self.group.size, max(all_threads), rates)
        plan, self.cursor = self.checkpoint.start(plan, self.batches.fingerprint) or (plan, Cursor())
        count, schedule = self._count_batches(plan), plan.schedule
        threads = thread_limit(threads, count, schedule.epochs)
        weight = 1.0
        if self.config.sg and self.config.negative:
            in_run = self.batches.counts
            kept = float(keep_probabilities(counts, self.config.sample) @ in_run / in_run.sum())
            pairs = self._tokens * kept * schedule.epochs * mean_contexts(self.batches, count, kept, self.config)
            weight = negative_weight(self.config, schedule.alpha, pairs / np.count_nonzero(in_run))
        tuning = Tuning(weight, self.batches.tokens / count if threads > 1 else 0, threads)
        self.plan = replace(plan, batches=count, tuning=tuning)

    def train(self, notify: Callable[[str], bool], show_progress: bool | None) -> None:
        """`notify` runs the callbacks for an event, and returns whether one of them ended the run."""
        state, config, plan, group = self.state, self.config, self.plan, self.group
        counts, held = state.wv.vocabulary.counts, STOPS if self.checkpoint.path or group.size > 1 else ()
        logger.info("training %d keys on %d threads: %s", len(counts), plan.tuning.threads, plan.schedule)
        self._signals = HeldSignals(*held, patient=group.size > 1)
        self._progress = Progress(plan, self.cursor, self._tokens, show_progress if group.rank == 0 else False)
        own_rows = self.checkpoint.own_rows
        inputs = self.spelling.in_kernel_layout(state.wv, plan.rates.inputs, own_rows) if self.spelling else None
        with self._signals, closing(self._progress), state.weights.in_kernel_layout(counts, config, inputs) as matrices:
            if config.negative and config.inertia:
                state.weights.start_outputs(np.flatnonzero(state.evidence.given), counts)
            frequencies = RowFrequencies.expected(counts, self.batches.counts, config, state.weights.tree)
            frequencies = replace(frequencies, spelling=self.spelling)
            kernel = make_kernel(matrices, frequencies, self.batches.rows, plan, config)
            self._begin(matrices, frequencies)
            try:
                with Workers(kernel, self.batches, plan, (config.seed, group.rank)) as workers:
                    self._epochs(workers, partial(self._call_back, notify))
                if first_bad_row(matrices[0]) is not None:
                    raise diverged(plan.schedule.alpha)
            except DivergenceError:
                state.has_diverged = True
                raise
            self.cursor.epoch = plan.schedule.epochs
            self.checkpoint.finish(self)

    def _call_back(self, notify: Callable[[str], bool], event: str) -> bool:
        if not (self.spelling and self.is_watched):
            return notify(event)
        if event == "on_epoch_end":
            self.spelling.publish()
        is_over = notify(event)
        self.spelling.take_edits()
        return is_over

    def _epochs(self, workers: Workers, notify: Callable[[str], bool]) -> None:
        cursor = self.cursor
        while not cursor.is_at_end(self.plan):
            if cursor.round == 0 and notify("on_epoch_begin"):
                return
            started = time.perf_counter()
            signal, is_due = self._advance(workers)
            cursor.totals += Totals(seconds=time.perf_counter() - started)
            self._progress.report(cursor.totals.tokens_read)
            if cursor.round >= self.plan.rounds and not cursor.cut_short:
                self.state.history.append(record := cursor.totals.record())
                cursor.epoch, cursor.round, cursor.totals = cursor.epoch + 1, 0, Totals()
                logger.info("epoch %d: loss %.4f, %.2f s", cursor.epoch, record.loss, record.seconds)
                self._progress.end_epoch(record.loss)
                if notify("on_epoch_end"):
                    return
            if signal:
                self._stop(signal)
            elif is_due:
                self.checkpoint.save(self)

    def _stop(self, signal: int) -> None:
        self.checkpoint.stop(self)
        try:
            self._signals.release(signal)
        except (KeyboardInterrupt, SystemExit) as interrupt:  # Every rank raises it here.
            raise told(interrupt) from None

    def _rounds(self, batch_length: int, epochs: int, threads: int) -> int:
        return self.batches.count(batch_length)

    def _count_batches(self, plan: Plan) -> int:
        return self.batches.count(plan.batch_length)

    def _begin(self, matrices: list[Array], frequencies: RowFrequencies) -> None:
        """Called once the weights are in the kernel's layout."""

    def _advance(self, workers: Workers) -> tuple[int, bool]:
        """Train to the epoch's end, or until a checkpoint is wanted. Returns any signal, and whether one is due."""

        def should_pause(tokens_read: int) -> bool:
            self._progress.report(tokens_read)
            if self._signals.received:
                workers.stop_soon()
            return bool(self._signals.received) or self.checkpoint.is_due()

        workers.advance(self.cursor, self.plan.batches, should_pause)
        return self._signals.received, self.checkpoint.is_due()
