"""A run's plan, and how far it has got. With the model, this is all that resuming needs."""

from dataclasses import dataclass, field
from typing import Any

from cw2v.training.driver import Totals
from cw2v.training.schedule import Schedule


@dataclass
class Position:
    schedule: Schedule
    batch_length: int
    rounds: int
    """In an epoch. Several ranks merge their weights after each; with one rank, each batch is a round."""
    ranks: int
    threads: int
    """On each rank, when the run began."""
    data: int = 0
    """A checksum of the corpus or graph, in a checkpoint."""
    epoch: int = 0
    round: int = 0
    totals: Totals = field(default_factory=Totals)
    """Of the present epoch."""
    cut_short: list[tuple[int, int]] = field(default_factory=list)
    """Batches before `round` that a stop left half done, each with the number of its blocks that are done."""

    @property
    def is_finished(self) -> bool:
        return self.epoch >= self.schedule.epochs

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Position":
        position = cls(**fields)
        position.schedule, position.totals = Schedule(**fields["schedule"]), Totals(**fields["totals"])
        sizes = position.batch_length, position.rounds, position.ranks, position.threads, position.schedule.epochs
        places = position.epoch, position.round, position.schedule.first_epoch
        position.cut_short = [(step, blocks) for step, blocks in position.cut_short]
        if not all(isinstance(number, int) for number in sizes + places) or min(sizes) < 1 or min(places) < 0:
            raise ValueError("the position of its run is out of range")
        for step, blocks in position.cut_short:
            if not isinstance(step + blocks, int) or not (0 <= step < position.rounds and 0 < blocks < 2**63):
                raise ValueError("an unfinished batch of its run is out of range")
        return position

    def __str__(self) -> str:
        return f"epoch {self.epoch + 1} of {self.schedule.epochs}, {self.round / self.rounds:.0%} through it"
