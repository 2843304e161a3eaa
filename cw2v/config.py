"""Training settings, with their defaults, checks and descriptions, from which the CLI is generated."""

import difflib
import math
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Self

import numpy as np

WIDEST = 1_000_000_000
USUAL_SAMPLE = 1e-3
CHECKPOINT_EVERY = 600.0  # seconds
LONGEST_NGRAM, MOST_BUCKETS = 32, 1_000_000_000
RENAMED = {"size": "vector_size", "iter": "epochs", "dimensions": "vector_size"}

# gensim settings that have no effect at these values, and what to do in place of any other value.
GENSIM_ONLY: dict[str, tuple[Any, str]] = {
    "max_vocab_size": (None, "counts are always exact; limit the vocabulary with max_final_vocab"),
    "sorted_vocab": (1, "the vocabulary is always sorted by count"),
    "hashfxn": (hash, "the initial vectors depend on seed alone"),
    "null_word": (0, "there is no padding word"),
    "word_ngrams": (1, "for no character n-grams, set max_n=0"),
    "comment": (None, "keep notes beside the model file"),
}


@dataclass(frozen=True)
class Rule:
    """What one setting accepts."""

    kind: type
    help: str
    low: float = 0
    high: float = math.inf
    special: tuple[Any, ...] = ()  # Values allowed outside the range.
    fixed: str = ""  # It cannot change once a model is "made", or "counted".

    def check(self, name: str, value: Any) -> Any:
        """The value as a plain Python one."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, Real | str | None) and value in self.special:
            return value
        if self.kind is str:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, self.special))}, not {value!r}")
        if self.kind is bool:
            if isinstance(value, Real) and value in (0, 1):
                return int(bool(value))
            raise ValueError(f"{name} must be 0 or 1, not {value!r}")
        valid = isinstance(value, int | float) and abs(value) < math.inf and self.low <= value <= self.high
        if valid and (self.kind is float or value == int(value)):
            return self.kind(value)
        wanted = "a whole number" if self.kind is int else "a number"
        wanted += f" from {self.low:,}" + (" up" if self.high == math.inf else f" to {self.high:,}")
        wanted += "".join(f", or {other!r}" for other in self.special if other is not None)
        raise ValueError(f"{name} must be {wanted}, not {value!r}")


def setting(default: Any, kind: type, help: str, *bounds: Any, special: tuple[Any, ...] = (), fixed: str = "") -> Any:
    rule = Rule(kind, help, *bounds)
    rule = replace(rule, special=(*special, None) if default is None else special, fixed=fixed)
    return field(default=default, metadata={"rule": rule})


def choice(help: str, *words: str) -> Any:
    """A setting that is one of some words, by default the first."""
    return setting(words[0], str, help, special=words)


def redefault(name: str, default: Any) -> Any:
    """One of `Config`'s settings, with another default."""
    return field(default=default, metadata={"rule": Config.rules()[name]})


@dataclass(frozen=True)
class Settings:
    """A frozen set of checked settings."""

    def __post_init__(self) -> None:
        for name, rule in self.rules().items():
            object.__setattr__(self, name, rule.check(name, getattr(self, name)))

    @classmethod
    def rules(cls) -> dict[str, Rule]:
        return {item.name: item.metadata["rule"] for item in fields(cls)}

    def changed(self, **changes: Any) -> Self:
        """A copy with other values. A name that is not a setting gets an error that suggests one."""
        rules = self.rules()
        for name in changes.keys() - rules.keys():
            if name not in GENSIM_ONLY:
                near = [RENAMED[name]] if name in RENAMED else difflib.get_close_matches(name, rules, 1)
                raise TypeError(f"there is no setting {name!r}" + (f": use {near[0]!r}" if near else ""))
            inert, advice = GENSIM_ONLY[name]
            if changes.pop(name) != inert:
                raise TypeError(f"there is no setting {name!r}: {advice}")
        return replace(self, **changes)


@dataclass(frozen=True)
class Seeded(Settings):
    seed: int = setting(1, int, "the seed of all random choices")

    def __post_init__(self) -> None:
        if self.seed is None:  # A fresh seed, kept so that the run can be repeated.
            object.__setattr__(self, "seed", int(np.random.default_rng().integers(1 << 31)))
        super().__post_init__()


@dataclass(frozen=True)
class Config(Seeded):
    """The settings of all training. `None` means that the value is chosen for you."""

    vector_size: int = setting(100, int, "numbers in each vector", 1, 65_536, fixed="made")
    window: int | str = setting(
        5, int, "the farthest that a context word is from the centre; 'all' for baskets", 1, WIDEST, special=("all",)
    )
    min_count: int = setting(5, int, "drop keys that occur fewer times than this")
    max_final_vocab: int | None = setting(None, int, "keep at most this many keys, the most frequent", 2)
    sample: float | None = setting(
        None, float, "thin out keys well above this frequency (or count, if 1 or more); 0: off (default: chosen)"
    )
    sg: int | None = setting(None, bool, "1 for skip-gram, 0 for CBOW (default: 1 for events and baskets, else 0)")
    hs: int = setting(0, bool, "1 for hierarchical softmax; with negative above 0, both are trained")
    negative: int = setting(5, int, "negative samples for each example; 0 turns them off", 0, 100_000)
    ns_exponent: float = setting(0.75, float, "draw negatives in proportion to count to this power", -100, 100)
    cbow_mean: int = setting(1, bool, "1 to average the context in CBOW, 0 to sum it")
    shrink_windows: int = setting(1, bool, "1 to draw each window's radius from 1 to window")
    alpha: float | None = setting(None, float, "the first learning rate (default: chosen from the data)", 1e-12)
    min_alpha: float = setting(1e-4, float, "the last learning rate")
    epochs: int | None = setting(None, int, "passes over the data (default: chosen from the data)", 1)
    inertia: float = setting(1.0, float, "how firmly old data holds a key against new; 0: not at all", 0, 1_000_000)
    workers: int | None = setting(None, int, "threads (default: all usable CPUs)", 1, 4096, special=(-1,))
    batch_words: int | None = setting(None, int, "tokens in a batch, held to about 4,000-40,000 (default: chosen)", 1)
    compute_loss: int = setting(1, bool, "accepted from gensim; the loss is always computed")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.negative and not self.hs:
            raise ValueError("negative=0 with hs=0 leaves nothing to train: set negative above 0, or hs=1")

    def for_data(self, is_events: bool) -> Self:
        """With `sg` decided. CBOW averages a context, which blurs a basket's or a session's unrelated items."""
        return self.changed(sg=is_events or self.window == "all") if self.sg is None else self

    def binding(self) -> dict[str, Any]:
        """Those that decide what is learnt, and not only how the work is done."""
        free = ("workers", "batch_words", "compute_loss")
        return {name: value for name, value in vars(self).items() if name not in free}

    @property
    def radius(self) -> int:
        return WIDEST if isinstance(self.window, str) else self.window


@dataclass(frozen=True)
class PhraseConfig(Settings):
    """The settings of `Phrases`."""

    min_count: int = setting(5, int, "ignore pairs that occur fewer times than this", 1)
    threshold: float = setting(10.0, float, "a phrase must score above this; npmi runs from -1 to 1", -1)
    scoring: str = choice("Mikolov's score, or normalised pointwise mutual information", "default", "npmi")
    passes: int = setting(1, int, "each pass can join the last one's phrases", 1, 10)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold > 1 if self.scoring == "npmi" else self.threshold <= 0:
            raise ValueError("threshold must be from -1 to 1 with scoring='npmi', and otherwise above 0")


@dataclass(frozen=True)
class Word2VecConfig(Config):
    """The settings of `Word2Vec`."""

    tokenize: int = setting(0, bool, "split raw text into words, dropping punctuation", fixed="counted")
    lowercase: int = setting(0, bool, "put all text in lower case", fixed="counted")
    phrases: int = setting(0, int, "find phrases and join them, in this many passes", 0, 10, fixed="counted")
    phrase_threshold: float = setting(PhraseConfig.threshold, float, "higher: fewer phrases", 1e-9, fixed="counted")


@dataclass(frozen=True)
class FastTextConfig(Word2VecConfig):
    """The settings of `FastText`."""

    min_n: int = setting(3, int, "characters in the shortest n-gram", 0, LONGEST_NGRAM, fixed="counted")
    max_n: int = setting(6, int, "characters in the longest n-gram; 0: no n-grams", 0, LONGEST_NGRAM, fixed="counted")
    bucket: int = setting(2_000_000, int, "n-grams are hashed into this many buckets", 0, MOST_BUCKETS, fixed="counted")


@dataclass(frozen=True)
class WalkConfig(Seeded):
    """The settings of `Graph.walks`."""

    walk_length: int = setting(80, int, "nodes in a walk", 2, 1_000_000)
    num_walks: int = setting(10, int, "walks from each node", 1)
    p: float = setting(1.0, float, "a step back is 1/p times as likely", 1e-9, 1_000_000_000)
    q: float = setting(1.0, float, "a step away from the last node is 1/q times as likely", 1e-9, 1_000_000_000)


@dataclass(frozen=True)
class Node2VecConfig(Config, WalkConfig):
    """The settings of `Node2Vec`."""

    vector_size: int = redefault("vector_size", 128)
    window: int | str = redefault("window", 10)
    min_count: int = redefault("min_count", 0)
    sample: float | None = redefault("sample", USUAL_SAMPLE)
    sg: int = redefault("sg", 1)
