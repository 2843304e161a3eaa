"""A run on several ranks, which train a round apart and then merge their weights."""

from cw2v._util.arrays import Array, checksum, equal_part
from cw2v.distributed.ranks import Ranks
from cw2v.distributed.replicas import Replicas
from cw2v.training.batches import SHORT_BATCH
from cw2v.training.evidence import Rates
from cw2v.training.frequencies import RowFrequencies
from cw2v.training.plan import Cursor, Plan, Schedule
from cw2v.training.run import Run, logger
from cw2v.training.workers import Workers

ROUNDS = 1000  # In a whole run, unless that makes them too short or too long.
LONGEST_ROUND = 200_000  # Tokens for each thread.


class RankRun(Run):
    group: Ranks

    def prepare(self, schedule: Schedule, rates: Rates, counts: Array, threads: int) -> None:
        if not self.group.agree(checksum([self.state.weights.inputs.array])):
            raise ValueError("the ranks start from different vectors: load or make the same model on each")
        super().prepare(schedule, rates, counts, threads)

    def _rounds(self, batch_length: int, epochs: int, threads: int) -> int:
        length = min(max(self._tokens * epochs // ROUNDS // threads, SHORT_BATCH), LONGEST_ROUND)
        return -(-self._tokens // (length * threads))

    def _count_batches(self, plan: Plan) -> int:
        """Each thread gets the same number in each round."""
        count = super()._count_batches(plan)
        return count + -count % (plan.rounds * plan.threads)

    def _begin(self, matrices: list[Array], frequencies: RowFrequencies) -> None:
        # All of an example's negatives together move rows about as far as its target does.
        visits = frequencies.visits(self._tokens / self.plan.rounds, max(1, self.config.negative))
        in_use = [each for each in zip(matrices, visits, self.plan.rates, strict=True) if each[0] is not None]
        self._replicas = Replicas(
            self.group, self.config, in_use, self._tokens / self.plan.rounds * frequencies.trained.sum()
        )

    def _advance(self, workers: Workers) -> tuple[int, bool]:
        """Train one round, and merge. The result is that of all ranks together."""
        plan, cursor, replicas = self.plan, self.cursor, self._replicas
        steps = equal_part(plan.batches, cursor.round, plan.rounds)
        workers.advance(own := Cursor(cursor.epoch, steps.start), steps.stop)
        reports = self.group.gather((own.totals, self._signals.received, self.checkpoint.is_due()))
        totals, signals, are_due = zip(*reports, strict=True)
        cursor.round, cursor.totals = cursor.round + 1, sum(totals, cursor.totals)
        is_last = cursor.round == plan.rounds or any(signals) or any(are_due)
        rate = plan.schedule.rate(cursor.epoch + cursor.round / plan.rounds)
        examples_in_visit = cursor.totals.examples / max(1, cursor.totals.tokens_trained)
        replicas.merge(None if is_last else cursor.round, rate, examples_in_visit)
        if (cursor.epoch + 1, cursor.round) == (plan.schedule.epochs, plan.rounds):
            logger.info("%d merges summed %d bytes from each rank", replicas.merges, replicas.bytes_sent)
        return max(signals), any(are_due)
