"""The settings of the count tables and the exact network."""

from dataclasses import dataclass

from cw2v.config import Seeded, Settings, choice, setting


@dataclass(frozen=True)
class CountConfig(Settings):
    window: int = setting(2, int, "context words on each side of the centre", 1, 1000)
    boundary: str = choice("what stands beyond a sentence's ends", "blank", "wrap", "drop", "uniform", "unigram")
    positional: int = setting(0, bool, "1 to keep each offset apart; skip-gram then has a softmax for each")
    min_count: int = setting(1, int, "drop words that occur fewer times than this")


@dataclass(frozen=True)
class SoftmaxConfig(CountConfig, Seeded):
    vector_size: int = setting(3, int, "units in the hidden layer", 1, 10_000)
    sg: int = setting(1, bool, "1 for skip-gram, 0 for CBOW")
    cbow_mean: int = setting(1, bool, "1 to average the context in CBOW, 0 to sum it")
    loss: str = choice("measured against the observed frequencies", "cross_entropy", "squared_error")
    batch: str = choice("a step for the whole text, or for each window", "full", "one")
    alpha: float | None = setting(None, float, "a fixed learning rate (default: it adapts)", 1e-12)
    epochs: int | None = setting(None, int, "passes over the text (default: until the loss settles)")
    tolerance: float = setting(3e-5, float, "the loss has settled once 20 epochs change it by less than this share")
