"""What decides a run's result, and how far the run has come. With the model, this is all that resuming needs."""

from dataclasses import asdict, astuple, dataclass, field, replace
from typing import Any

from cw2v.training.evidence import Rates
from cw2v.training.tuning import Tuning

SAVED = ("batch_length", "rounds", "ranks", "threads")


@dataclass(frozen=True)
class Schedule:
    """A learning rate that falls linearly over some epochs."""

    alpha: float
    min_alpha: float
    epochs: int
    first_epoch: int = 0
    """Epochs that the model has had already. Later ones get other random numbers."""

    def rate(self, epochs_done: float) -> float:
        last = min(self.min_alpha, self.alpha)
        return self.alpha + (last - self.alpha) * epochs_done / self.epochs


@dataclass(frozen=True)
class Plan:
    schedule: Schedule
    batch_length: int
    rounds: int
    """In an epoch. One process has a round for each batch, and ranks merge their weights after each round."""
    ranks: int
    threads: int
    """On each rank, when the run began."""
    rates: Rates = field(default_factory=Rates)
    batches: int = 0
    """Of this process in an epoch. This and `tuning` are not saved, since a resumed run may have other threads."""
    tuning: Tuning = field(default_factory=Tuning)


@dataclass(frozen=True)
class Epoch:
    """One entry of `model.history`. Fields can be read as attributes or by name."""

    loss: float = 0.0
    """The mean loss of an example: a (context, centre) pair in skip-gram, a centre in CBOW."""
    examples: int = 0
    tokens_read: int = 0
    tokens_trained: int = 0
    """The tokens left after `min_count` and subsampling."""
    seconds: float = 0.0

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


class Totals(Epoch):
    """The same figures as sums over a part of an epoch, the loss too."""

    def __add__(self, other: Totals) -> Totals:
        return Totals(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def record(self) -> Epoch:
        return Epoch(*astuple(replace(self, loss=self.loss / max(1, self.examples))))


@dataclass
class Cursor:
    epoch: int = 0
    round: int = 0
    totals: Totals = field(default_factory=Totals)
    """Of the present epoch."""
    cut_short: list[tuple[int, int]] = field(default_factory=list)
    """Batches before `round` that a stop left half done, each with the number of its centres that are done."""

    def is_at_end(self, plan: Plan) -> bool:
        return self.epoch >= plan.schedule.epochs

    def place(self, plan: Plan) -> str:
        return f"epoch {self.epoch + 1} of {plan.schedule.epochs}, {self.round / plan.rounds:.0%} through it"


def to_json(plan: Plan, cursor: Cursor) -> dict[str, Any]:
    return {"schedule": asdict(plan.schedule)} | {name: getattr(plan, name) for name in SAVED} | asdict(cursor)


def from_json(run: dict[str, Any]) -> tuple[Plan, Cursor]:
    plan = Plan(Schedule(**run["schedule"]), *(run[name] for name in SAVED))
    cursor = Cursor(run["epoch"], run["round"], Totals(**run["totals"]), list(map(tuple, run.get("cut_short", ()))))
    sizes = [plan.schedule.epochs, *(run[name] for name in SAVED)]
    places = [cursor.epoch, cursor.round, plan.schedule.first_epoch]
    if not all(isinstance(number, int) for number in sizes + places) or min(sizes) < 1 or min(places) < 0:
        raise ValueError("the position of its run is out of range")
    for step, done in cursor.cut_short:
        if not isinstance(step + done, int) or not (0 <= step < plan.rounds and 0 < done < 2**63):
            raise ValueError("an unfinished batch of its run is out of range")
    return plan, cursor
