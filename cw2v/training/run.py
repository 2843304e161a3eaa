"""One run, from its position to its end: epochs, merges between ranks, callbacks and checkpoints."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from cw2v.arrays import Array, checksum, equal_part, first_bad_row
from cw2v.config import Config
from cw2v.ranks import Ranks, told
from cw2v.signals import STOPS, HeldSignals
from cw2v.training.call import Call
from cw2v.training.checkpoint import Snapshot
from cw2v.training.distributions import Traffic
from cw2v.training.driver import Driver, Totals, diverged
from cw2v.training.position import Position
from cw2v.training.progress import Progress
from cw2v.training.replicas import Replicas, round_count
from cw2v.training.schedule import Schedule
from cw2v.training.sharing import choose_sharing
from cw2v.training.sources import Source, batch_length
from cw2v.training.state import State
from cw2v.training.step import make_kernel

logger = logging.getLogger("cw2v")


def plan(source: Source, schedule: Schedule, config: Config, threads: int, ranks: Ranks) -> Position:
    """The start of a new run. It is the same on every rank."""
    all_tokens, all_threads = zip(*ranks.gather((source.tokens, threads)), strict=True)
    tokens, threads = sum(all_tokens), sum(all_threads)
    length = batch_length(config, tokens, schedule.epochs, threads)
    rounds = source.batch_count(length) if ranks.size == 1 else round_count(tokens, schedule.epochs, threads)
    return Position(schedule, length, rounds, ranks.size, max(all_threads))


@dataclass
class Run:
    state: State
    config: Config
    position: Position
    threads: int
    ranks: Ranks
    call: Call
    description: dict[str, Any]
    """Of the model, for its checkpoints."""
    notify: Callable[[str], bool]
    """Runs the callbacks for an event. Returns whether one of them ended the run."""

    def train(self, source: Source, rows: Array) -> None:
        """`rows` maps the source's ids to rows of the model."""
        state, config, position, ranks = self.state, self.config, self.position, self.ranks
        schedule, tokens = position.schedule, sum(ranks.gather(source.tokens))
        batches = source.batch_count(position.batch_length)
        if ranks.size > 1:  # Each thread gets the same number of batches in each round.
            batches += -batches % (position.rounds * position.threads)
        logger.info("training %d keys for %d epochs from alpha %g", len(state.wv), schedule.epochs, schedule.alpha)
        held = STOPS if self.call.checkpoint.path or ranks.size > 1 else ()
        with (
            HeldSignals(*held, patient=ranks.size > 1) as signals,
            state.in_kernel_layout(config, self.call.is_watched) as inputs,
            closing(Progress(position, tokens, self.call.progress if ranks.rank == 0 else False)) as progress,
        ):
            traffic = Traffic.expected(state.vocabulary.counts, config, state.layer.tree)
            sharing = choose_sharing(source, batches, rows, traffic.keep, config, schedule, self.threads)
            kernel = make_kernel(config, inputs, state.layer, traffic, rows, sharing, state.frozen)
            replicas = None if ranks.size == 1 else self._replicas(inputs, traffic, tokens / position.rounds)
            with Driver(kernel, source, batches, schedule, (config.seed, ranks.rank), sharing.threads) as driver:
                self._epochs(driver, replicas, signals, progress)
            if first_bad_row(state.wv.vectors) is not None:
                raise diverged(schedule.alpha)
            self.position = replace(position, epoch=schedule.epochs)
            self.call.checkpoint.finish(self._snapshot(), ranks)
        if replicas:
            logger.info("%d merges summed %d bytes from each rank", replicas.merges, replicas.bytes_sent)

    def _replicas(self, inputs: Array, traffic: Traffic, round_tokens: float) -> Replicas:
        if not self.ranks.agree(checksum([inputs])):
            raise ValueError("the ranks start from different vectors: load or make the same model on each")
        # All of an example's negatives together move rows about as far as its target does.
        visits = traffic.visits(round_tokens, max(1, self.config.negative))
        matrices = zip((inputs, *self.state.layer.in_use(self.config)), visits, strict=True)
        return Replicas(self.ranks, self.config, [(m, met) for m, met in matrices if m is not None])

    def _epochs(self, driver: Driver, replicas: Replicas | None, signals: HeldSignals, progress: Progress) -> None:
        position = self.position
        while not position.is_finished:
            if position.round == 0 and self.notify("on_epoch_begin"):
                return
            started = time.perf_counter()
            received, is_due = (
                self._round(driver, replicas, signals) if replicas else self._alone(driver, signals, progress)
            )
            position.totals.seconds += time.perf_counter() - started
            progress.report(position.totals.tokens_read)
            if position.round >= position.rounds and not position.cut_short and self._end_epoch(progress):
                return
            if received:
                self._interrupt(signals, received)
            elif is_due:
                self.call.checkpoint.save(self._snapshot(), self.ranks)

    def _alone(self, driver: Driver, signals: HeldSignals, progress: Progress) -> tuple[int, bool]:
        """Train to the epoch's end, or until a checkpoint is wanted. Returns any signal, and whether one is due."""
        position, checkpoint = self.position, self.call.checkpoint

        def should_pause(tokens_read: int) -> bool:
            progress.report(tokens_read)
            if signals.received:
                driver.stop_soon()
            return bool(signals.received) or checkpoint.is_due()

        steps, driver.cut_short = range(position.round, driver.batches), position.cut_short
        position.round, position.totals = driver.run(position.epoch, steps, position.totals, should_pause)
        position.cut_short = driver.cut_short
        return signals.received, checkpoint.is_due()

    def _round(self, driver: Driver, replicas: Replicas, signals: HeldSignals) -> tuple[int, bool]:
        """Train a round and merge. Returns what `_alone` does, for all ranks together."""
        position = self.position
        steps = range(driver.batches)[equal_part(driver.batches, position.round, position.rounds)]
        _, totals = driver.run(position.epoch, steps, Totals())
        reports = self.ranks.gather((totals, signals.received, self.call.checkpoint.is_due()))
        all_totals, received, is_due = zip(*reports, strict=True)
        position.round += 1
        is_last = position.round == position.rounds or any(received) or any(is_due)
        rate = position.schedule.rate(position.epoch + position.round / position.rounds)
        totals = position.totals = Totals.of([position.totals, *all_totals])
        replicas.merge(None if is_last else position.round, rate, totals.examples / max(1, totals.tokens_trained))
        return max(received), any(is_due)

    def _end_epoch(self, progress: Progress) -> bool:
        """Returns whether a callback ended the run."""
        position, record = self.position, self.position.totals.record()
        self.state.history.append(record)
        position.epoch, position.round, position.totals = position.epoch + 1, 0, Totals()
        logger.info("epoch %d: loss %.4f, %.2f s", position.epoch, record.loss, record.seconds)
        progress.end_epoch(record.loss)
        return self.notify("on_epoch_end")

    def _snapshot(self) -> Snapshot:
        return Snapshot(self.state, self.description, self.position)

    def _interrupt(self, signals: HeldSignals, number: int) -> None:
        self.call.checkpoint.stop(self._snapshot(), self.ranks)
        try:
            signals.release(number)
        except (KeyboardInterrupt, SystemExit) as interrupt:  # Every rank raises it here.
            raise told(interrupt) from None
