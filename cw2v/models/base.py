"""What every model shares: settings, locking, counting, admitting, resuming, saving and loading."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypedDict, Unpack

import numpy as np

from cw2v._native.builds import chosen_kernel
from cw2v._util.arrays import Array, Key, PathLike
from cw2v._util.files import UTF8, Decoding
from cw2v._util.threads import thread_count
from cw2v.config import Config
from cw2v.corpus import CorpusLike
from cw2v.distributed.ranks import group_of
from cw2v.distributed.run import RankRun
from cw2v.errors import FormatError
from cw2v.formats.gensim_file import GensimFile, is_pickle, reading_gensim_file
from cw2v.formats.model_file import reading_model_file
from cw2v.models.gensim_file import read_gensim_model
from cw2v.models.recommending import RecommendationScore, Recommender
from cw2v.models.report import UpdateReport
from cw2v.plots import draw
from cw2v.plots.charts import loss_chart
from cw2v.training.batches import Batches
from cw2v.training.budget import check_fits
from cw2v.training.callbacks import Callbacks
from cw2v.training.checkpoint import Checkpoint
from cw2v.training.frequencies import sample_for
from cw2v.training.plan import Epoch, Schedule
from cw2v.training.run import Run
from cw2v.training.spelling import Spelling
from cw2v.training.state import State
from cw2v.vectors.companions import Companions
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary

KINDS: dict[str, type[Model]] = {}
"""Each kind of model, by its name in the model file."""


class Options(TypedDict, total=False):
    """What a constructor takes for all of a model's training, and `train` and `update` for one call."""

    callbacks: Iterable[Any]
    progress: bool | None
    checkpoint: PathLike | None
    checkpoint_every: float
    resume: bool
    """Given to a constructor, it applies to the first training. `Word2Vec.train` describes the options."""


class Call(NamedTuple):
    """The arguments that apply to one training alone."""

    epochs: int | None
    alpha: float | None
    min_alpha: float | None
    decoding: Decoding = UTF8
    is_new: bool = False
    """Whether the data adds to the counts."""
    freeze: Iterable[Key] = ()


class Dataset(Protocol):
    """A corpus or graph that has been read, in the model's own keys."""

    steps: tuple[Any, ...]
    """How its text was prepared."""
    numbers: dict[str, Any]
    """Figures that the model keeps about it."""
    is_events: bool
    """Whether its tokens are items, not words."""

    def count(self, known: Vocabulary, is_new: bool) -> Vocabulary:
        """`known` with this data's counts and keys, or an error. If it is not new, it may be counted already."""

    def amounts(self, vocabulary: Vocabulary) -> Array:
        """How much evidence it holds about each row."""

    def batches(self, vocabulary: Vocabulary) -> Batches:
        """Or an error, if there is nothing to learn."""


class Model(ABC):
    """The base of the trainable models. Each setting can be read and set as an attribute."""

    config_type: ClassVar[type[Config]] = Config
    _kind: ClassVar[str]
    _recommending: Recommender | None = None

    def __init_subclass__(cls) -> None:
        """A class with settings of its own is a kind of model. Any other subclass is saved as its base is."""
        if "config_type" in vars(cls) or Model in cls.__bases__:
            cls._kind = cls.__name__
            KINDS[cls._kind] = cls

    def __init__(self, comm: Any = None, **settings: Any) -> None:
        options = {name: settings.pop(name) for name in Options.__annotations__ if name in settings}
        self._lock = threading.Lock()
        self._running: Schedule | None = None
        self.callbacks = list(options.pop("callbacks", None) or ())
        self.progress: bool | None = options.pop("progress", None)
        self._saving, self._group = options, group_of(comm)
        with self._group.together():
            Callbacks(self.callbacks)
            saved = self._checkpoint(options, None).saved.get("config", {})
            if saved and settings.get("seed") is None:
                settings.pop("seed", None)
            config = self.config_type().changed(**saved | settings)
            self.config = config.changed(seed=self._group.gather(config.seed)[0])  # Each rank may have drawn its own.
        self._state = State.of(KeyedVectors(self.config.vector_size))

    @abstractmethod
    def _read(self, data: Any, decoding: Decoding, state: State, is_first_run: bool) -> Dataset: ...

    @abstractmethod
    def _defaults(self, vocabulary: Vocabulary, numbers: dict[str, Any], config: Config) -> tuple[int, float]:
        """The epochs and the first rate that suit the data, and any epochs that `config` gives."""

    def _tried(
        self, batches: Batches, vocabulary: Vocabulary, numbers: dict[str, Any], config: Config
    ) -> dict[str, int]:
        """More `numbers` for `_defaults`, which take a trial run to find. It is called only if no epochs are given."""
        return {}

    def _spelling(self, state: State, vocabulary: Vocabulary) -> Spelling | None:
        """The parts of the keys, if they have subwords. This changes nothing."""
        return None

    def _companions(self, old: Companions, dataset: Dataset, batches: Batches, config: Config) -> Companions:
        """With the pairs of new data, if it is of items."""
        return old

    def _settle(self) -> None:  # noqa: B027
        """Make any trial that is due for data which has been counted, but not yet trained on."""

    def _present_schedule(self) -> Schedule:
        if self._running:
            return self._running
        if self._group.size == 1:
            self._settle()
        return self._schedule(self.config, self.vocabulary, self._state.numbers)

    @property
    def comm(self) -> Any:
        """The mpi4py communicator whose ranks train this model together, or None. Set it on all of them."""
        return self._group.comm

    @comm.setter
    def comm(self, comm: Any) -> None:
        with self._alone():
            self._group = group_of(comm)

    @property
    def wv(self) -> KeyedVectors:
        """The vectors."""
        return self._state.wv

    @property
    def vocabulary(self) -> Vocabulary:
        """The keys that have vectors, with their counts."""
        return self.wv.vocabulary

    @property
    def history(self) -> list[Epoch]:
        """A record of each epoch that the model has had."""
        return self._state.history

    @property
    def alpha(self) -> float:
        """The first learning rate, given or chosen."""
        return self.config.alpha if self.config.alpha and not self._running else self._present_schedule().alpha

    @property
    def epochs(self) -> int:
        """The number of passes, given or chosen."""
        return self._present_schedule().epochs

    @property
    def sg(self) -> int | None:
        """1 for skip-gram and 0 for CBOW, given or chosen."""
        return self.config.for_data(is_events=False).sg

    @property
    def sample(self) -> float:
        """The threshold for thinning out frequent keys, given or chosen."""
        return sample_for(self.vocabulary.counts, self.config.sample)

    @property
    def workers(self) -> int:
        """The number of threads, given or chosen."""
        return thread_count(self.config.workers, self._group.cpus)

    def __getattr__(self, name: str) -> Any:
        if name in self.config_type.rules():
            return getattr(self.config, name)
        hint = f": use model.wv.{name}" if name[0] != "_" and hasattr(KeyedVectors, name) else ""
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}{hint}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("config", *self.config_type.rules()) or "_state" not in vars(self):
            return super().__setattr__(name, value)
        with self._alone():
            config = value if name == "config" else self.config.changed(**{name: value})
            for setting, rule in self.config_type.rules().items():
                is_fixed = rule.fixed == "made" or (rule.fixed == "counted" and self._state.is_counted)
                if is_fixed and getattr(config, setting) != getattr(self.config, setting):
                    raise AttributeError(f"{setting} is fixed once a model is {rule.fixed}: make a new model")
            if config.binding() != self.config.binding() and not self.history:
                self._state.numbers |= {"chosen_epochs": 0, "chosen_at": 0}
            super().__setattr__("config", config)

    def __getstate__(self) -> dict[str, Any]:
        self._present_schedule()  # The counted data does not go along, so a choice that needs it is made now.
        local = {"callbacks": [], "_saving": {}, "_group": group_of(None), "_lock": None, "_running": None}
        local["_recommending"] = None
        return vars(self) | local | {"vocabulary": self.vocabulary}  # `wv` leaves out the rare tokens.

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _lock=threading.Lock())
        self.wv.vocabulary, self.wv._matrix = vars(self).pop("vocabulary"), self._state.weights.inputs

    def __repr__(self) -> str:
        trained = f"{len(self.history)} epochs" if self.history else "untrained"
        return f"<{type(self).__name__}: {len(self.wv):,} keys of size {self.vector_size}, {trained}>"

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Every change to the model happens in this block, so none can come from a callback or a second thread."""
        if not self._lock.acquire(blocking=False):
            raise RuntimeError("this model is being trained, and cannot be changed until that ends")
        try:
            yield
        finally:
            self._running = self._recommending = None
            self._lock.release()

    def _checkpoint(self, options: dict[str, Any], data: object) -> Checkpoint:
        given = options.get("checkpoint")
        checkpoint = given if isinstance(given, Checkpoint) else Checkpoint(**options)
        checkpoint.attach(self._kind, self._group, data)
        return checkpoint

    def _schedule(self, config: Config, vocabulary: Vocabulary, numbers: dict[str, Any]) -> Schedule:
        epochs, alpha = self._defaults(vocabulary, numbers, config)
        return Schedule(config.alpha or alpha, config.min_alpha, config.epochs or epochs, len(self.history))

    def _fit(self, data: Any, call: Call, options: Options) -> tuple[int, int]:
        """Train, on all ranks or on none. Returns the tokens trained and read."""
        with self._group.together():
            with self._alone():
                if unknown := options.keys() - Options.__annotations__.keys():
                    raise TypeError(f"there is no argument {min(unknown)!r} here; settings are attributes of the model")
                rest: dict[str, Any] = self._saving | dict(options)
                callbacks = Callbacks(list(rest.pop("callbacks", None) or ()) or self.callbacks, self._group)
                progress = rest.pop("progress", self.progress)
                run = self._prepare(data, call, self._checkpoint(rest, data), callbacks.see_training)
                self._running = run.plan.schedule
                self._saving.pop("resume", None)
                if not callbacks.notify("on_train_begin", self):
                    run.train(lambda event: callbacks.notify(event, self), progress)
                done = self.history[run.plan.schedule.first_epoch :]
            callbacks.notify("on_train_end", self)
        return sum(epoch.tokens_trained for epoch in done), sum(epoch.tokens_read for epoch in done)

    def _prepare(self, data: Any, call: Call, checkpoint: Checkpoint, is_watched: bool) -> Run:
        """Resume, read, count and plan. The model changes only in the last lines, when nothing can refuse the call."""
        given = {name: value for name in ("epochs", "alpha", "min_alpha") if (value := getattr(call, name)) is not None}
        config, frozen = self.config.changed(**given), np.union1d(self._state.frozen, self.wv._rows(call.freeze))
        if not self._group.agree(config.binding()):
            raise ValueError("the ranks have different settings: make the same call on each")
        chosen_kernel()
        settings = checkpoint.completed(self.config)
        resumed = checkpoint.resumed_state(self._state, settings, given)
        state = resumed or self._state
        state.check(self.vector_size)
        earlier_epochs = checkpoint.plan.schedule.first_epoch if resumed else len(state.history)
        dataset, known = self._read(data, call.decoding, state, earlier_epochs == 0), state.wv.vocabulary
        settings, config = settings.for_data(dataset.is_events), config.for_data(dataset.is_events)
        vocabulary = known if resumed else dataset.count(known, call.is_new)
        numbers = state.numbers | ({} if vocabulary is known else dataset.numbers) | {"run_start": earlier_epochs}
        spelling, old_keys = self._spelling(state, vocabulary), len(known)
        check_fits(state, vocabulary.counts, config, self._group, is_watched, spelling)
        run_type = Run if self._group.size == 1 else RankRun
        run = run_type(state, settings, dataset.batches(vocabulary), checkpoint, self._group, spelling, is_watched)
        if config.epochs is None and not resumed:
            numbers |= self._tried(run.batches, vocabulary, numbers, config)
        schedule, evidence = self._schedule(config, vocabulary, numbers), state.starting_evidence
        if not resumed:
            is_new = call.is_new or not state.is_counted
            evidence = evidence.trained_on(dataset.amounts(vocabulary), is_new, earlier_epochs)
        tokens = schedule.epochs * sum(self._group.gather(run.batches.tokens))
        rates = state.rates(evidence, vocabulary.counts, tokens, config, spelling).frozen(frozen, len(vocabulary))
        run.prepare(schedule, rates, vocabulary.counts, self.workers)
        if not resumed and not (state.evidence.is_whole and evidence.start < earlier_epochs):
            state.companions = self._companions(state.companions, dataset, run.batches, config)
        state.admit(vocabulary, evidence, dataset.steps, numbers, self.seed)
        state.admit_ngrams(spelling, old_keys)
        vars(self).update(_state=state, config=settings)
        return run

    def _count(self, data: Any, decoding: Decoding, is_update: bool) -> Dataset:
        """Count data and give its keys random vectors, without training. Unless `is_update`, it replaces any other."""
        with self._group.together(), self._alone():
            if self.history and not is_update:
                raise ValueError("a new vocabulary would erase what the model has learnt: pass update=True")
            state = self._state if is_update else self._state.uncounted()
            state.check(self.vector_size)
            dataset = self._read(data, decoding, state, not state.history)
            vocabulary = dataset.count(state.wv.vocabulary, is_new=True)
            spelling, old_keys = self._spelling(state, vocabulary), len(state.wv)
            check_fits(state, vocabulary.counts, self.config, self._group, spelling=spelling)
            evidence = state.starting_evidence.added(dataset.amounts(vocabulary), len(state.history))
            state.admit(vocabulary, evidence, dataset.steps, dataset.numbers, self.seed)
            state.admit_ngrams(spelling, old_keys)
            vars(self).update(_state=state, config=self.config.for_data(dataset.is_events))
        return dataset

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
        before = np.array(self.wv.vectors)
        self._fit(data, Call(epochs, alpha, min_alpha, Decoding(encoding, unicode_errors), True, freeze), options)
        return UpdateReport.compare(before, self.wv)

    def freeze(self, keys: Iterable[Key]) -> None:
        """Keep these keys' vectors as they are in all later training. They still teach the others."""
        with self._alone():
            self._state.frozen = np.union1d(self._state.frozen, self.wv._rows(keys))

    def unfreeze(self, keys: Iterable[Key] | None = None) -> None:
        """Let these keys, or else all, move again."""
        with self._alone():
            frozen = self._state.frozen
            self._state.frozen = np.setdiff1d(frozen, frozen if keys is None else self.wv._rows(keys))

    def combined(self) -> KeyedVectors:
        """New vectors, each a key's input row plus its centred output row. This needs negative sampling.

        A key that training has not met, such as one that is only pretrained, keeps its vector.
        """
        if not self.config.negative:
            raise ValueError("combined vectors need the output rows of negative sampling, but the model has negative=0")
        state = self._state
        state.check(self.vector_size)
        return state.wv._derived(np.arange(len(state.wv)), state.weights.combined())

    @property
    def _recommender(self) -> Recommender:
        if self._recommending is None:
            self._recommending = Recommender(self._state, bool(self.config.negative))
        return self._recommending

    def recommend(
        self, items: Any, topn: int = 10, exclude: Iterable[Key] = (), among: Iterable[Key] | None = None
    ) -> list[tuple[Key, float]]:
        """The (key, score) pairs likeliest to go with these items, other than those and `exclude`.

        Only keys `among` some are offered, if those are given. Unknown keys are ignored everywhere. If the items have
        too few votes, or none is known, the most popular keys follow, with the score 0.
        """
        return self._recommender.one(items, topn, exclude, among)

    def recommend_batch(
        self, baskets: Any, topn: int = 10, exclude: Iterable[Key] = (), among: Iterable[Key] | None = None
    ) -> tuple[Array, Array]:
        """`recommend` for each of some lists of items, or each sentence of a `Corpus`.

        Returns an object array of keys and a float32 array of scores, as `most_similar_batch` does.
        """
        return self._recommender.many(baskets, topn, exclude, among)

    def evaluate_recommendations(
        self, held_out: CorpusLike, trained_on: CorpusLike | None = None, topn: int = 10
    ) -> RecommendationScore:
        """Hide an item of each basket, and see how often it is recommended.

        The result has `rest_of_basket` and `next_item` hit rates for the `model`, its `vectors` alone, `popularity`
        and, given the data that it was `trained_on`, a `cooccurrence` count. It also has the `coverage`.
        """
        return self._recommender.evaluate(held_out, trained_on, topn, self.seed)

    def get_latest_training_loss(self) -> float:
        """The loss summed over all examples since the latest training began. See `history` for means."""
        return sum(epoch.loss * epoch.examples for epoch in self.history[self._state.numbers.get("run_start", 0) :])

    def plot_loss(self, path: PathLike | None = None, *, interactive: bool = False) -> Any:
        """Draw the mean loss of each epoch, and return the figure, as `KeyedVectors.plot` does."""
        return draw(loss_chart([epoch.loss for epoch in self.history]), path, interactive)

    def save(self, path: PathLike) -> None:
        """Write all that queries and further training need to one file. An old file survives any failure.

        A name that stands for another format, such as .txt, .bin or .gz, is refused.
        """
        self._present_schedule()  # As for a pickle.
        self._state.save(path, {"kind": self._kind, "config": vars(self.config)})

    @classmethod
    def _from_gensim(cls, file: GensimFile) -> Self:
        classes = {kind: KINDS[kind] for kind in ("Word2Vec", "FastText")} if cls is Model else {cls._kind: cls}
        return read_gensim_model(classes, Model.__init__, file)

    @classmethod
    def load(cls, path: PathLike, mmap: str | None = None) -> Self:
        """Read a model that cw2v or gensim saved. With `mmap="r"` the weights stay on disk until training."""
        if is_pickle(path):
            with reading_gensim_file(path, mmap) as theirs:
                return cls._from_gensim(theirs)
        with reading_model_file(path, mmap) as file:
            kind = file.description["kind"]
            if kind not in (*KINDS, "KeyedVectors", "Phrases"):
                raise FormatError(f"{path} holds a {kind}, which this version does not know: upgrade cw2v")
            if kind not in KINDS or not (cls is Model or cls._kind == kind):
                raise FormatError(f"{path} holds a {kind}, not a {cls.__name__}: open it with {kind}.load")
            model: Any = object.__new__(KINDS[kind] if cls is Model else cls)
            if unknown := file.description["config"].keys() - model.config_type.rules().keys():
                raise FormatError(f"{path} has the setting {min(unknown)!r}, which this version lacks: upgrade cw2v")
            Model.__init__(model, **file.description["config"])
            model._state = State.from_file(file, model.vector_size)
        return model
