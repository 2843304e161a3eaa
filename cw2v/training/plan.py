"""What decides a run's result, and how far the run has come. With the model, this is all that resuming needs."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from cw2v._util.arrays import Array
from cw2v.training.history import Totals
from cw2v.training.schedule import Schedule
from cw2v.training.state import NO_ROWS
from cw2v.training.tuning import Tuning


@dataclass(frozen=True)
class Plan:
    schedule: Schedule
    batch_length: int
    rounds: int
    """In an epoch. One process has a round for each batch, and ranks merge their weights after each round."""
    ranks: int
    threads: int
    """On each rank, when the run began."""
    frozen: Array = field(default_factory=NO_ROWS.copy)
    """The rows that must not move in this run."""
    tuning: Tuning = field(default_factory=Tuning)
    """It is not saved, since a resumed run may have other threads."""


@dataclass
class Cursor:
    epoch: int = 0
    round: int = 0
    totals: Totals = field(default_factory=Totals)
    """Of the present epoch."""
    cut_short: list[tuple[int, int]] = field(default_factory=list)
    """Batches before `round` that a stop left half done, each with the number of its blocks that are done."""

    def is_at_end(self, plan: Plan) -> bool:
        return self.epoch >= plan.schedule.epochs

    def place(self, plan: Plan) -> str:
        return f"epoch {self.epoch + 1} of {plan.schedule.epochs}, {self.round / plan.rounds:.0%} through it"


SIZES = ("batch_length", "rounds", "ranks", "threads")


def to_json(plan: Plan, cursor: Cursor) -> dict[str, Any]:
    return {"schedule": asdict(plan.schedule)} | {name: getattr(plan, name) for name in SIZES} | asdict(cursor)


def from_json(run: dict[str, Any]) -> tuple[Plan, Cursor]:
    plan = Plan(Schedule(**run["schedule"]), *(run[name] for name in SIZES))
    cursor = Cursor(**{item.name: run[item.name] for item in fields(Cursor) if item.name in run})
    cursor.totals, cursor.cut_short = Totals(**run["totals"]), [(step, done) for step, done in cursor.cut_short]
    sizes = [plan.schedule.epochs, *(run[name] for name in SIZES)]
    places = [cursor.epoch, cursor.round, plan.schedule.first_epoch]
    if not all(isinstance(number, int) for number in sizes + places) or min(sizes) < 1 or min(places) < 0:
        raise ValueError("the position of its run is out of range")
    for step, blocks in cursor.cut_short:
        if not isinstance(step + blocks, int) or not (0 <= step < plan.rounds and 0 < blocks < 2**63):
            raise ValueError("an unfinished batch of its run is out of range")
    return plan, cursor
