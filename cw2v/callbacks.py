"""Hooks into training."""

from collections.abc import Iterable
from typing import Any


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


def hooks_by_event(callbacks: Iterable[Any]) -> dict[str, list[Any]]:
    hooks: dict[str, list[Any]] = {event: [] for event in EVENTS}
    for callback in callbacks:
        methods = {event: getattr(callback, event) for event in EVENTS if hasattr(callback, event)}
        if isinstance(callback, type) or not (methods or callable(callback)):
            raise TypeError(f"a callback is a function or a CallbackAny2Vec instance, not {callback!r}")
        for event, hook in (methods or {"on_epoch_end": callback}).items():
            hooks[event].append(hook)
    return hooks
