"""The processes that work on one model."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from cw2v._util.threads import available_cpus


class Group:
    """One process alone, which has nobody to agree with. `distributed.ranks.Ranks` is a group of several."""

    comm: Any = None
    rank, size, on_this_machine = 0, 1, 1

    @property
    def cpus(self) -> int:
        """This process's part of the CPUs that it may use."""
        return available_cpus()

    def gather[Value](self, value: Value) -> list[Value]:
        """Every process's value."""
        return [value]

    def agree(self, value: object) -> bool:
        """Whether every process has the same value."""
        return all(other == value for other in self.gather(value))

    def together(self) -> AbstractContextManager[None]:
        """A block that fails in every process if it fails in one. Blocks may nest."""
        return nullcontext()


def told(error: BaseException) -> BaseException:
    """Mark an error as one that all processes know of, so that it is not sent again."""
    vars(error)["told_to_ranks"] = True
    return error
