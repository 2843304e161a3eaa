"""How much data each row has learnt from, and so how fast new data may move it.

A row's rate is new / (new + inertia * old * max(1, passes over the new data / passes over the old)), where new and
old are its amounts in each: occurrences in a corpus, or edges in a graph. A first training has no old data.
Data that had under five passes is only half learnt, and holds less.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cw2v._util.arrays import Array, no_rows
from cw2v.formats.model_file import ModelFile, require
from cw2v.training.spelling import Spelling
from cw2v.training.tree import Tree
from cw2v.training.weights import Weights

# Vectors from elsewhere are taken to have had gensim's usual training, whose rarest key occurred min_count times.
USUAL_EPOCHS, GIVEN_MIN_COUNT = 5, 5
ZIPF_EXPONENT = 1.3  # Counts fall as 1 / rank among common words, and as about 1 / rank² among rare ones.
AMOUNTS = ("given", "earlier", "latest")


class Rates(NamedTuple):
    """For each row of a matrix, the part of the learning rate at which it moves. None stands for all ones."""

    inputs: Array | None = None
    outputs: Array | None = None
    nodes: Array | None = None

    def frozen(self, rows: Array, keys: int) -> Rates:
        """With 0 for these input rows."""
        if not len(rows):
            return self
        inputs = np.ones(keys, dtype=np.float32) if self.inputs is None else self.inputs.copy()
        inputs[rows] = 0
        return self._replace(inputs=inputs)

    def to_file(self) -> dict[str, Array]:
        return {f"run.rates.{name}": rates for name, rates in self._asdict().items() if rates is not None}

    @classmethod
    def from_file(cls, file: ModelFile, keys: int, ngrams: int) -> Rates:
        lengths = {"run.rates.inputs": keys + ngrams, "run.rates.outputs": keys, "run.rates.nodes": keys - 1}
        require(not ngrams or "run.rates.inputs" in file, "its n-grams have no rates")
        rates = cls(*(file.array(name, "F32", rows) if name in file else None for name, rows in lengths.items()))
        require(all(((each >= 0) & (each <= 1)).all() for each in rates if each is not None), "a rate is out of range")
        return rates


@dataclass(frozen=True)
class Evidence:
    """Each array has an amount for each of the first rows. Later rows have none."""

    given: Array = field(default_factory=no_rows)
    """Behind vectors that came from elsewhere, without output rows."""
    earlier: Array = field(default_factory=no_rows)
    """In the data that the model trained on before the latest."""
    latest: Array = field(default_factory=no_rows)
    start: int = 0
    """Where the latest data begins in the model's history."""
    is_whole: bool = False
    """Whether one call has trained on all of the latest data. Until then, other data is taken for a part of it."""

    def with_guesses(self, counts: Array) -> Evidence:
        """Keys that have a vector but no count get one from their rank, by Zipf's law."""
        given = extended(self.given, len(counts))
        if not len(rows := np.flatnonzero((counts == 0) & (given == 0))):
            return self
        given[rows] = GIVEN_MIN_COUNT * (len(counts) / (rows + 1)) ** ZIPF_EXPONENT
        return replace(self, given=given)

    def added(self, amounts: Array, epochs_done: int) -> Evidence:
        """With more data. If the latest data has not been trained on yet, the two are one."""
        if epochs_done == self.start:
            return replace(self, latest=extended(self.latest, len(amounts)) + amounts, is_whole=False)
        earlier = extended(self.earlier, len(self.latest)) + self.latest
        return Evidence(self.given, earlier, amounts, epochs_done)

    def trained_on(self, amounts: Array, is_new: bool, epochs_done: int) -> Evidence:
        """The same data again is more epochs. Other data is new evidence, even if it was not counted."""
        latest = extended(self.latest, len(amounts))
        if is_new or (self.is_whole and not np.array_equal(latest, amounts)):
            result = self.added(amounts, epochs_done)
        else:
            result = replace(self, latest=np.maximum(latest, amounts))
        return replace(result, is_whole=np.array_equal(result.latest, amounts))

    def rates(
        self, inertia: float, tokens_read: list[int], weights: Weights, tree: Tree | None, spelling: Spelling | None
    ) -> Rates:
        """`tokens_read` is the model's history, with the coming run last. `tree` is the one that the run will use."""
        if not inertia or not (old_total := self.earlier.sum() + self.given.sum()):
            return Rates()
        old_passes = (sum(tokens_read[: self.start]) + USUAL_EPOCHS * self.given.sum()) / old_total
        new_passes = sum(tokens_read[self.start :]) / max(1, self.latest.sum())
        hold = inertia * max(1, new_passes / max(old_passes, USUAL_EPOCHS)) * min(1, old_passes / USUAL_EPOCHS) ** 2
        new, earlier = self.latest, extended(self.earlier, len(self.latest))
        inputs = [new, earlier + extended(self.given, len(new))]
        inputs = list(map(spelling.totals, inputs)) if spelling else inputs

        def in_proportion(new: Array, old: Array, trained_rows: int) -> Array | None:
            """Rows past `trained_rows` start from nothing."""
            rates, rows = np.ones(len(new), dtype=np.float32), np.flatnonzero(hold * old[:trained_rows])
            rates[rows] = new[rows] / (new[rows] + hold * old[rows])
            return rates if len(rows) else None

        outputs, nodes = (len(weights.outputs.get(name, ())) for name in ("output_weights", "node_weights"))
        nodes = min(nodes, max(0, len(self.earlier) - 1))  # A node that was made for a new key is new too.
        return Rates(
            in_proportion(inputs[0], inputs[1], len(inputs[0])),
            in_proportion(new, earlier, outputs),
            in_proportion(tree.node_totals(new), tree.node_totals(earlier), nodes) if tree else None,
        )

    def to_file(self, counts: Array) -> tuple[dict[str, int], dict[str, Array]]:
        """After one training on a corpus, the counts say it all."""
        arrays = {name: amounts for name in AMOUNTS if len(amounts := getattr(self, name))}
        if np.array_equal(self.latest, counts):
            arrays.pop("latest", None)
        numbers = {"latest_start": self.start, "latest_is_whole": int(self.is_whole)}
        return numbers, {f"evidence.{name}": amounts for name, amounts in arrays.items()}

    @classmethod
    def from_counts(cls, counts: Array, mean_degree: float | None, epochs_done: int) -> Evidence:
        """For a file of version 0.1.0. A node's visits go by its edges, and a word with no count was pretrained."""
        if mean_degree is None or not counts.any():
            return cls(latest=counts, is_whole=epochs_done > 0).with_guesses(counts)
        return cls(latest=np.ceil(counts * min(1, mean_degree / counts.mean())).astype(np.int64), is_whole=True)

    @classmethod
    def from_file(cls, file: ModelFile, counts: Array, numbers: dict[str, float], epochs_done: int) -> Evidence:
        if "latest_start" not in numbers:
            return cls.from_counts(counts, numbers.get("mean_degree"), epochs_done)
        arrays = {name: file.array(f"evidence.{name}", "I64", None) for name in AMOUNTS if f"evidence.{name}" in file}
        start, is_whole = numbers["latest_start"], numbers["latest_is_whole"]
        evidence = cls(**{"latest": counts} | arrays, start=int(start), is_whole=bool(is_whole))
        for amounts in arrays.values():
            is_sane = (amounts >= 0).all() and amounts.sum(dtype=np.float64) < 2.0**61
            require(is_sane and len(amounts) <= len(counts), "its evidence is out of range")
        require(start <= epochs_done and len(evidence.earlier) <= len(evidence.latest), "its evidence is out of range")
        return evidence


def extended(amounts: Array, rows: int) -> Array:
    """A copy, with zeros up to that many rows."""
    result = np.zeros(rows, dtype=np.int64)
    result[: len(amounts)] = amounts
    return result
