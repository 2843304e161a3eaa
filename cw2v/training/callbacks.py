"""Hooks into training."""

from collections.abc import Iterable
from typing import Any

from cw2v._util.group import Group


class StopTraining(Exception):
    """Raise it in a callback to end training early, without an error."""


class CallbackAny2Vec:
    """Override any of these. They run on the caller's thread, while no worker is running.

    A plain function of the model serves as a callback too, and runs at the end of each epoch.

    >>> import cw2v
    >>> def three_are_enough(model):
    ...     if len(model.history) == 3:
    ...         raise cw2v.StopTraining
    >>> model = cw2v.Word2Vec([["a", "b"]] * 9, epochs=50, callbacks=[three_are_enough])
    >>> len(model.history)
    3
    """

    def on_train_begin(self, model: Any) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """After each epoch, whose record is then in `model.history`."""

    def on_train_end(self, model: Any) -> None:
        """After the last epoch, or after `StopTraining`."""


EVENTS = [name for name in vars(CallbackAny2Vec) if name.startswith("on_")]


class Callbacks:
    """A call's callbacks, by event."""

    def __init__(self, callbacks: Iterable[Any], group: Group | None = None) -> None:
        self._group, self._hooks = group or Group(), {event: list[Any]() for event in EVENTS}
        for callback in callbacks:
            methods = {event: getattr(callback, event) for event in EVENTS if hasattr(callback, event)}
            if isinstance(callback, type) or not (methods or callable(callback)):
                raise TypeError(f"a callback is a function or a CallbackAny2Vec instance, not {callback!r}")
            for event, hook in (methods or {"on_epoch_end": callback}).items():
                self._hooks[event].append(hook)

    @property
    def see_training(self) -> bool:
        """Whether one may see the vectors while they are in the kernel's layout."""
        return bool(self._hooks["on_epoch_begin"] or self._hooks["on_epoch_end"])

    def notify(self, event: str, model: Any) -> bool:
        """Run those for an event. Returns whether one of them, on any rank, raised `StopTraining`."""
        vectors, stop = model.wv._matrix.array, False
        try:
            for hook in self._hooks[event]:
                hook(model)
        except StopTraining:
            stop = True
        if event != "on_train_end" and model.wv._matrix.array is not vectors:
            raise RuntimeError("a callback replaced or resized wv.vectors: only edit them in place")
        return any(self._group.gather(stop))
