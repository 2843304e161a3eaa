"""What every trained model shares: its settings, weights, history and training loop."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any, ClassVar, Self

import numpy as np

from cw2v.arrays import Array, Key, PathLike, first_bad_row
from cw2v.callbacks import StopTraining, hooks_by_event
from cw2v.config import Config
from cw2v.formats.model_file import reading_model_file, write_model_file
from cw2v.plots import draw
from cw2v.plots.charts import loss_chart
from cw2v.threads import thread_count
from cw2v.training.driver import Driver, Epoch, diverged
from cw2v.training.progress import Progress
from cw2v.training.report import UpdateReport
from cw2v.training.schedule import Schedule
from cw2v.training.sharing import choose_sharing
from cw2v.training.sources import Source
from cw2v.training.state import State
from cw2v.training.step import make_kernel
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary

logger = logging.getLogger("cw2v")


class Model(ABC):
    """The base of the trainable models. Each setting can be read and set as an attribute."""

    config_type: ClassVar[type[Config]] = Config

    def __init__(self, callbacks: Iterable[Any], progress: bool | None, settings: dict[str, Any]) -> None:
        self.config = self.config_type().changed(**settings)
        self.callbacks = list(callbacks or ())
        self.progress = progress
        self._state = State(KeyedVectors(self.config.vector_size))
        self._training = False
        hooks_by_event(self.callbacks)

    @property
    def wv(self) -> KeyedVectors:
        """The vectors."""
        return self._state.wv

    @property
    def vocabulary(self) -> Vocabulary:
        return self._state.vocabulary

    @property
    def history(self) -> list[Epoch]:
        """A record of each epoch that the model has had."""
        return self._state.history

    @property
    def alpha(self) -> float:
        """The first learning rate, given or chosen."""
        return self.config.alpha or self._default_alpha(self.epochs)

    @property
    def epochs(self) -> int:
        """The number of passes, given or chosen."""
        return self.config.epochs or self._default_epochs()

    @property
    def workers(self) -> int:
        return thread_count(self.config.workers)

    def __getattr__(self, name: str) -> Any:
        if name in self.config_type.rules():
            return getattr(self.config, name)
        hint = f": use model.wv.{name}" if name[0] != "_" and hasattr(KeyedVectors, name) else ""
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}{hint}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vector_size" and value != self.vector_size:
            raise AttributeError("vector_size is fixed when a model is made")
        if name in self.config_type.rules():
            name, value = "config", self.config.changed(**{name: value})
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"callbacks": [], "_training": False}

    def __repr__(self) -> str:
        trained = f"{len(self.history)} epochs" if self.history else "untrained"
        return f"<{type(self).__name__}: {len(self.wv):,} keys of size {self.vector_size}, {trained}>"

    @abstractmethod
    def _default_alpha(self, epochs: int) -> float: ...

    @abstractmethod
    def _default_epochs(self) -> int: ...

    @abstractmethod
    def train(self, *args: Any, **kwargs: Any) -> Any:
        """Train the keys that the model has."""

    @abstractmethod
    def _absorb(self, data: Any, schedule: tuple[Any, Any, Any], callbacks: Iterable[Any]) -> None:
        """Count new data, and train on it."""

    def update(
        self,
        data: Any,
        epochs: int | None = None,
        alpha: float | None = None,
        min_alpha: float | None = None,
        *,
        freeze: Iterable[Key] = (),
        callbacks: Iterable[Any] = (),
    ) -> UpdateReport:
        """Add a corpus's or graph's counts to the old ones, admit new keys, and train on it.

        The arguments apply to this call alone. Returns the new keys, and the old ones that moved most.
        """
        self._check_idle()
        self._schedule(epochs, alpha, min_alpha)
        before, frozen = np.array(self.wv.vectors), self._state.frozen
        try:
            self.freeze(freeze)
            self._absorb(data, (epochs, alpha, min_alpha), callbacks)
        finally:
            self._state.frozen = frozen
        return UpdateReport.compare(before, self.wv)

    def freeze(self, keys: Iterable[Key]) -> None:
        """Keep these keys' vectors as they are in all later training. They still teach the others."""
        self._state.frozen = np.union1d(self._state.frozen, self.wv._rows(keys))

    def unfreeze(self, keys: Iterable[Key] | None = None) -> None:
        """Let these keys, or else all, move again."""
        frozen = self._state.frozen
        self._state.frozen = np.setdiff1d(frozen, frozen if keys is None else self.wv._rows(keys))

    def get_latest_training_loss(self) -> float:
        """The loss summed over all examples since the latest training began. See `history` for means."""
        return sum(epoch.loss * epoch.examples for epoch in self.history[self._state.run_start :])

    def plot_loss(self, path: PathLike | None = None, *, interactive: bool = False) -> Any:
        """Draw the mean loss of each epoch, and return the figure, as `KeyedVectors.plot` does."""
        return draw(loss_chart([epoch.loss for epoch in self.history]), path, interactive)

    def save(self, path: PathLike) -> None:
        """Write all that queries and further training need to one file. An old file survives any failure."""
        self._check_vector_size()
        description, arrays = self._state.to_file()
        write_model_file(path, {"kind": self._kind(), "config": vars(self.config)} | description, arrays)

    @classmethod
    def load(cls, path: PathLike, mmap: str | None = None) -> Self:
        """Read a saved model. With `mmap="r"` the weights stay on disk until training copies them."""
        kinds = {kind.__name__: kind for kind in Model.__subclasses__()}
        with reading_model_file(path, mmap) as file:
            kind = file.description["kind"]
            if kind in kinds and (cls is Model or issubclass(cls, kinds[kind])):
                model: Any = object.__new__(kinds[kind] if cls is Model else cls)
                Model.__init__(model, (), None, file.description["config"])
                model._state = State.from_file(file, model.vector_size)
                return model
        raise ValueError(f"{path} holds a {kind}, not a {cls.__name__}: open it with {kind}.load")

    @classmethod
    def _kind(cls) -> str:
        return next(base.__name__ for base in cls.__mro__ if Model in base.__bases__)

    def _check_idle(self) -> None:
        if self._training:
            raise RuntimeError("this model is being trained already")

    def _schedule(self, epochs: int | None, alpha: float | None, min_alpha: float | None) -> Schedule:
        """The schedule of one call, whose arguments override the settings for that call alone."""
        given = {"epochs": epochs, "alpha": alpha, "min_alpha": min_alpha}
        config = self.config.changed(**{name: value for name, value in given.items() if value is not None})
        epochs = config.epochs or self.epochs
        alpha = config.alpha or self._default_alpha(epochs)
        return Schedule(alpha, config.min_alpha, epochs, len(self.history))

    def _fit(self, source: Source, rows: Array, schedule: Schedule, callbacks: Iterable[Any]) -> tuple[int, int]:
        """Train on a source whose ids `rows` maps to rows. Returns the tokens trained and read."""
        self._check_idle()
        hooks = hooks_by_event(list(callbacks or ()) or self.callbacks)
        self._state.run_start = len(self.history)
        self._training = True
        try:
            with suppress(StopTraining):
                self._call(hooks["on_train_begin"])
                self._run_epochs(source, rows, schedule, hooks["on_epoch_begin"], hooks["on_epoch_end"])
        finally:
            self._training = False
        with suppress(StopTraining):
            for hook in hooks["on_train_end"]:
                hook(self)
        run = self.history[self._state.run_start :]
        return sum(epoch.tokens_trained for epoch in run), sum(epoch.tokens_read for epoch in run)

    def _call(self, hooks: list[Any]) -> None:
        vectors = self.wv.vectors
        for hook in hooks:
            hook(self)
        if self.wv.vectors is not vectors:
            raise RuntimeError("a callback replaced or resized wv.vectors: only edit them in place")

    def _run_epochs(self, source: Source, rows: Array, schedule: Schedule, before: list[Any], after: list[Any]) -> None:
        state, config, counts = self._state, self.config, self.vocabulary.counts
        self._check_vector_size()
        state.check_finite()
        sharing = choose_sharing(source, rows, counts, config, schedule.epochs, self.workers)
        logger.info("training %d keys for %d epochs from alpha %g", len(counts), schedule.epochs, schedule.alpha)
        with (
            state.in_kernel_layout(config, may_be_seen=bool(before or after)) as inputs,
            closing(Progress(schedule, source.tokens, self.progress)) as progress,
        ):
            kernel = make_kernel(config, inputs, state.layer, counts, rows, sharing, state.frozen)
            with Driver(kernel, source, schedule, config.seed, self.workers) as driver:
                for epoch in range(schedule.epochs):
                    self._call(before)
                    self.history.append(record := driver.run_epoch(epoch, progress.report))
                    logger.info("epoch %d: loss %.4f, %.2f s", epoch + 1, record.loss, record.seconds)
                    progress.end_epoch(record.loss)
                    self._call(after)
        if first_bad_row(state.wv.vectors) is not None:
            raise diverged(schedule.alpha)

    def _check_vector_size(self) -> None:
        if self.wv.vector_size != self.vector_size:
            raise ValueError(f"wv.vectors are now of size {self.wv.vector_size}, but the model's is {self.vector_size}")
