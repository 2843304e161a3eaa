"""The arguments of one call that trains."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypedDict

from cw2v.arrays import PathLike
from cw2v.training.checkpoint import Checkpoint
from cw2v.training.state import State


class Options(TypedDict, total=False):
    """What a constructor takes for all of a model's training, and `train` and `update` for one call."""

    callbacks: Iterable[Any]
    """Functions of the model, or `CallbackAny2Vec` instances."""
    progress: bool | None
    """Forces the progress bar on or off."""
    checkpoint: PathLike | None
    """A file to save the run to: at intervals, on Ctrl-C, SIGTERM or SIGHUP, and at the end."""
    checkpoint_every: float
    """Seconds between those saves."""
    resume: bool
    """Go on from `checkpoint`, if it exists. Given to a constructor, it applies to the first training."""


@dataclass(frozen=True)
class Call:
    """Checked arguments, made before any long work."""

    schedule: dict[str, Any]
    """Those of epochs, alpha and min_alpha that were given."""
    hooks: dict[str, list[Any]]
    progress: bool | None
    checkpoint: Checkpoint
    resumed: State | None
    """The model as the checkpoint has it, if this call goes on from there."""

    @property
    def is_watched(self) -> bool:
        """Whether a callback may see the vectors while they are in the kernel's layout."""
        return bool(self.hooks["on_epoch_begin"] or self.hooks["on_epoch_end"])
