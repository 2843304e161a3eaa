"""The figures of an epoch."""

from dataclasses import astuple, dataclass, replace
from typing import Any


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

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def record(self) -> Epoch:
        return Epoch(*astuple(replace(self, loss=self.loss / max(1, self.examples))))
