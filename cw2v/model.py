"""What every trained model shares: its settings, weights, history and training loop."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, Self, Unpack

import numpy as np

from cw2v.arrays import Array, Key, PathLike
from cw2v.callbacks import StopTraining, hooks_by_event
from cw2v.config import Config
from cw2v.errors import FormatError
from cw2v.files import Decoding
from cw2v.formats.model_file import reading_model_file
from cw2v.plots import draw
from cw2v.plots.charts import loss_chart
from cw2v.ranks import Ranks
from cw2v.threads import thread_count
from cw2v.training.budget import check_fits
from cw2v.training.call import Call, Options
from cw2v.training.checkpoint import Checkpoint, binding_settings
from cw2v.training.driver import Epoch
from cw2v.training.replicas import MOST_RANKS
from cw2v.training.report import UpdateReport
from cw2v.training.run import Run, plan
from cw2v.training.schedule import Schedule
from cw2v.training.sources import Source
from cw2v.training.state import State
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary


class Model(ABC):
    """The base of the trainable models. Each setting can be read and set as an attribute."""

    config_type: ClassVar[type[Config]] = Config

    def __init__(self, comm: Any = None, **settings: Any) -> None:
        options = {name: settings.pop(name) for name in Options.__annotations__ if name in settings}
        self.callbacks = list(options.pop("callbacks", None) or ())
        self.progress: bool | None = options.pop("progress", None)
        self._saving = options
        self._training = False
        self.comm = comm
        with self._ranks.together():
            hooks_by_event(self.callbacks)
            saved = self._checkpoint(self._saving).settings
            if saved and settings.get("seed") is None:
                settings.pop("seed", None)
            self.config = self.config_type().changed(**saved | settings)
            self.seed = self._ranks.gather(self.config.seed)[0]  # With seed=None, each rank has drawn its own.
        self._state = State(KeyedVectors(self.config.vector_size))

    @property
    def comm(self) -> Any:
        """The mpi4py communicator whose ranks train this model together, or None. Set it on all of them."""
        return self._ranks.comm

    @comm.setter
    def comm(self, comm: Any) -> None:
        if (ranks := Ranks(comm)).size > MOST_RANKS:
            raise ValueError(
                f"at most {MOST_RANKS} ranks can train one model without losing quality, not {ranks.size}: "
                "start one on each machine, and let it use threads"
            )
        self._ranks = ranks

    @property
    def wv(self) -> KeyedVectors:
        """The vectors."""
        return self._state.wv

    @property
    def vocabulary(self) -> Vocabulary:
        """The keys that have vectors, with their counts."""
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
        """The number of threads, given or chosen."""
        return thread_count(self.config.workers, self._ranks.cpus)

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
        return vars(self) | {"callbacks": [], "_training": False, "_saving": {}, "_ranks": Ranks()}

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
    def _absorb(self, data: Any, decoding: Decoding, call: Call) -> object:
        """Count new data, and train on it."""

    def update(
        self,
        data: Any,
        epochs: int | None = None,
        alpha: float | None = None,
        min_alpha: float | None = None,
        *,
        freeze: Iterable[Key] = (),
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        **options: Unpack[Options],
    ) -> UpdateReport:
        """Add a corpus's or graph's counts to the old ones, admit new keys, and train on it.

        The arguments apply to this call alone. Returns the new keys, and the old ones that moved most.
        """
        with self._calling(data, epochs, alpha, min_alpha, options) as call:
            before, frozen = np.array(self.wv.vectors), self._state.frozen
            try:
                self.freeze(freeze)
                self._absorb(data, Decoding(encoding, unicode_errors), call)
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
        """Write all that queries and further training need to one file. An old file survives any failure.

        A name that stands for another format, such as .txt, .bin or .gz, is refused.
        """
        self._check_vector_size()
        self._state.save(path, self._description())

    @classmethod
    def load(cls, path: PathLike, mmap: str | None = None) -> Self:
        """Read a saved model. With `mmap="r"` the weights stay on disk until training copies them."""
        kinds = {kind.__name__: kind for kind in Model.__subclasses__()}
        with reading_model_file(path, mmap) as file:
            kind = file.description["kind"]
            if kind in kinds and (cls is Model or issubclass(cls, kinds[kind])):
                model: Any = object.__new__(kinds[kind] if cls is Model else cls)
                Model.__init__(model, **vars(model.config_type().changed(**file.description["config"])))
                model._state = State.from_file(file, model.vector_size)
                return model
        raise FormatError(f"{path} holds a {kind}, not a {cls.__name__}: open it with {kind}.load")

    @classmethod
    def _kind(cls) -> str:
        return next(base.__name__ for base in cls.__mro__ if Model in base.__bases__)

    def _description(self) -> dict[str, Any]:
        return {"kind": self._kind(), "config": vars(self.config)}

    def _checkpoint(self, options: dict[str, Any]) -> Checkpoint:
        given = options.get("checkpoint")
        checkpoint = given if isinstance(given, Checkpoint) else Checkpoint(**options)
        checkpoint.check_kind(self._kind())
        if not self._ranks.agree((checkpoint.path is None, checkpoint.position)):
            raise ValueError(f"the ranks do not see the same checkpoint, {checkpoint.path}: put it on a shared disk")
        return checkpoint

    def _check_idle(self) -> None:
        if self._training:
            raise RuntimeError("this model is being trained already")

    @contextmanager
    def _calling(
        self, data: Any, epochs: int | None, alpha: float | None, min_alpha: float | None, options: Options
    ) -> Iterator[Call]:
        """Check a call's arguments before any long work, and do that work on all ranks or on none."""
        with self._ranks.together():
            self._check_idle()
            if unknown := options.keys() - Options.__annotations__.keys():
                raise TypeError(f"there is no argument {min(unknown)!r} here; settings are attributes of the model")
            named = {"epochs": epochs, "alpha": alpha, "min_alpha": min_alpha}
            config = self.config.changed(**{name: value for name, value in named.items() if value is not None})
            given = {name: getattr(config, name) for name, value in named.items() if value is not None}
            if not self._ranks.agree(binding_settings(config)):
                raise ValueError("the ranks have different settings: make the same call on each")
            rest: dict[str, Any] = self._saving | dict(options)
            hooks = hooks_by_event(list(rest.pop("callbacks", None) or ()) or self.callbacks)
            progress, checkpoint = rest.pop("progress", self.progress), self._checkpoint(rest)
            checkpoint.check_apart(data)
            yield Call(given, hooks, progress, checkpoint, checkpoint.resumed_state(self._state, self.config, given))

    def _grow(self, state: State, vocabulary: Vocabulary) -> None:
        check_fits(state, vocabulary.counts, self.config, self._ranks)
        state.grow(vocabulary, self.seed)

    def _fit(self, source: Source, rows: Array, call: Call) -> tuple[int, int]:
        """Train on a source whose ids `rows` maps to rows. Returns the tokens trained and read."""
        config = self.config.changed(**call.schedule)
        epochs = config.epochs or self.epochs
        schedule = Schedule(config.alpha or self._default_alpha(epochs), config.min_alpha, epochs, len(self.history))
        planned = plan(source, schedule, config, self.workers, self._ranks)
        position = call.checkpoint.start(planned, self._ranks, source.fingerprint)
        self._state = call.resumed or self._state
        self._saving.pop("resume", None)
        self._state.run_start = position.schedule.first_epoch
        notify = partial(self._notify, call)
        self._training = True
        try:
            if not notify("on_train_begin"):
                self._check_vector_size()
                self._state.check_finite()
                check_fits(self._state, self.vocabulary.counts, self.config, self._ranks, call.is_watched)
                run = Run(
                    self._state, self.config, position, self.workers, self._ranks, call, self._description(), notify
                )
                run.train(source, rows)
        finally:
            self._training = False
        notify("on_train_end")
        done = self.history[self._state.run_start :]
        return sum(epoch.tokens_trained for epoch in done), sum(epoch.tokens_read for epoch in done)

    def _notify(self, call: Call, event: str) -> bool:
        """Run the callbacks for an event. Returns whether one of them, on any rank, raised `StopTraining`."""
        vectors, stop = self.wv.vectors, False
        try:
            for hook in call.hooks[event]:
                hook(self)
        except StopTraining:
            stop = True
        if self._training and self.wv.vectors is not vectors:
            raise RuntimeError("a callback replaced or resized wv.vectors: only edit them in place")
        return any(self._ranks.gather(stop))

    def _check_vector_size(self) -> None:
        if self.wv.vector_size != self.vector_size:
            raise ValueError(f"wv.vectors are now of size {self.wv.vector_size}, but the model's is {self.vector_size}")
