"""A model's recommendations, in its own keys, and how often they find what held-out baskets had."""

import warnings
from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array, Key
from cw2v.corpus import Corpus, CorpusLike, as_corpus
from cw2v.training.state import State
from cw2v.vectors.companions import Companions
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.votes import Baskets, Votes

WIDTH = 50  # The fewest candidates that an item's vectors choose.
RECENT = 3  # Items from which the next is predicted.
KEPT_VOTES = 8  # Sets of them, each for its own candidates.
WATCHED = 512  # Values of the vectors, by which a change to them is noticed.


class HitRates(NamedTuple):
    """The share of baskets whose hidden item was recommended."""

    rest_of_basket: float
    """A random item is hidden, and the others are given."""
    next_item: float
    """The last item is hidden, and the three before it are given."""


class RecommendationScore(NamedTuple):
    model: HitRates
    vectors: HitRates
    """Without the counts of companions that the model keeps."""
    popularity: HitRates
    cooccurrence: HitRates | None
    """Of a count of the pairs up to five apart, at 1 / distance, in the training data if that was given."""
    coverage: float
    """Of the baskets with two or more items, the share with two or more known ones. Only those are scored."""
    baskets: int


class Test(NamedTuple):
    given: Baskets
    others: Baskets
    """All of each basket's items but the hidden one."""
    hidden: Array

    def hit_rate(self, votes: Votes, topn: int) -> float:
        found = votes.elect(self.given, topn, banned=self.others)[0]
        return float(np.mean((found == self.hidden[:, None]).any(axis=1)))


class Rows(dict[Key, int]):
    """Each key's row, or -1. As in training, 7 and "7" are the same."""

    def __init__(self, wv: KeyedVectors) -> None:
        self._wv = wv

    def __missing__(self, key: Key) -> int:
        wv = self._wv
        if (row := wv.key_to_index.get(key)) is None:
            is_whole = isinstance(key, float | np.floating) and float(key).is_integer()  # As in a column with a gap.
            row = -1 if (known := wv.key_for(str(int(key) if is_whole else key))) is None else wv.get_index(known)
        self[key] = row
        return row

    def listed(self, keys: Any) -> list[Key]:
        """One key, or any collection of them, as a list."""
        if hasattr(keys, "columns"):
            raise TypeError("expected keys, not a table: pass its column of ids")
        return keys if type(keys) is list else self._wv._several(keys)

    def known(self, keys: Any) -> Array:
        if (keys := self.listed(keys)) and isinstance(keys[0], list | set):
            raise TypeError(f"expected keys, not {keys[0]!r:.60}: for several baskets, use recommend_batch")
        rows = np.fromiter(map(self.__getitem__, keys), np.int32)
        return rows[rows >= 0]


class Recommender:
    """It keeps the votes that it has worked out, until the model changes."""

    def __init__(self, state: State, has_outputs: bool) -> None:
        self._state, self._has_outputs = state, has_outputs
        self._made: dict[tuple[Any, ...], Votes] = {}

    def _new_votes(self, companions: Companions, topn: int, among: Array | None = None) -> Votes:
        state = self._state
        if not state.history and not state.evidence.given.any():
            raise ValueError("the model has not been trained yet, so it has nothing to recommend")
        state.check(state.wv.vector_size)
        is_combined = self._has_outputs and "output_weights" in state.weights.outputs
        vectors = state.weights.combined() if is_combined else state.weights.inputs.array
        return Votes(vectors, state.wv.vocabulary.counts, companions, max(WIDTH, 2 * topn), among)

    def _votes(self, topn: int, among: Array | None) -> Votes:
        state, vectors = self._state, self._state.weights.inputs.array
        marks = vectors[:: 1 + len(vectors) // WATCHED, 0].tobytes(), len(vectors), len(state.history)
        wanted = *marks, max(WIDTH, 2 * topn), None if among is None else among.tobytes()
        if (votes := self._made.get(wanted)) is None:
            valid = [(key, each) for key, each in self._made.items() if key[: len(marks)] == marks]
            width = max(WIDTH, 2 * topn)
            votes = valid[0][1].like(width, among) if valid else self._new_votes(state.companions, topn, among)
            self._made = dict(valid[1 - KEPT_VOTES :]) | {wanted: votes}  # A new dict, since threads may be reading.
        return votes

    def rows(self, baskets: Baskets, topn: int, exclude: Any, among: Any, lookup: Rows) -> tuple[Array, Array]:
        if topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        candidates = None if among is None else np.unique(lookup.known(among)).astype(np.int64)
        if candidates is not None and not len(candidates):
            raise ValueError("none of the keys in among has a vector, so there is nothing to recommend")
        topn = min(topn, len(self._state.wv if candidates is None else candidates))
        return self._votes(topn, candidates).elect(baskets, topn, lookup.known(exclude))

    def one(self, items: Any, topn: int, exclude: Any, among: Any) -> list[tuple[Key, float]]:
        lookup, keys = Rows(self._state.wv), self._state.wv.index_to_key
        given = lookup.known(items)
        rows, scores = self.rows(Baskets(given, np.array([0, len(given)])), topn, exclude, among, lookup)
        return [(keys[row], score) for row, score in zip(rows[0].tolist(), scores[0].tolist(), strict=True) if row >= 0]

    def many(self, baskets: Any, topn: int, exclude: Any, among: Any) -> tuple[Array, Array]:
        wv = self._state.wv
        rows, basket_of, count = flattened(baskets, lookup := Rows(wv))
        if lookup and rows.max() < 0:
            problem = f"no basket has a key that the model knows, such as {wv.index_to_key[0]!r}"
            warnings.warn(f"{problem}, so all get the most popular; one has {next(iter(lookup))!r:.60}", stacklevel=3)
        found, scores = self.rows(
            Baskets.of(rows[rows >= 0], basket_of[rows >= 0], count), topn, exclude, among, lookup
        )
        return np.fromiter([*wv.index_to_key, None], dtype=object)[found], scores

    def evaluate(
        self, held_out: CorpusLike, trained_on: CorpusLike | None, topn: int, seed: int
    ) -> RecommendationScore:
        if topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        state, corpus = self._state, as_corpus(held_out)
        tests, coverage = hidden_items(corpus, Rows(state.wv), seed)
        counts, nothing = state.wv.vocabulary.counts, Companions.empty()

        def hit_rates(votes: Votes) -> HitRates:
            return HitRates(*(test.hit_rate(votes, min(topn, len(counts))) for test in tests))

        counted = None
        if trained_on is not None:
            stream = rows_of(training := as_corpus(trained_on), Rows(state.wv))
            companions = nothing.counted(stream[(stream >= 0) | (training.ids == BREAK)], len(counts))
            counted = hit_rates(Votes(None, counts, companions, 0))
        model, vectors = hit_rates(self._votes(topn, None)), hit_rates(self._new_votes(nothing, topn))
        popularity = hit_rates(Votes(None, counts, nothing, 0))
        return RecommendationScore(model, vectors, popularity, counted, coverage, len(tests[0].hidden))


def rows_of(corpus: Corpus, lookup: Rows) -> Array:
    """For each id of its stream, with -1 for a BREAK too."""
    return np.fromiter(chain(map(lookup.__getitem__, corpus.table.keys()), [-1]), np.int32)[corpus.ids]


def flattened(baskets: Any, lookup: Rows) -> tuple[Array, Array, int]:
    """Each item's row or -1, its basket's number, and the number of baskets."""
    if isinstance(baskets, Corpus) and baskets.is_plain:
        is_end = baskets.ids == BREAK
        return rows_of(baskets, lookup), np.cumsum(is_end) - is_end, len(baskets)
    if isinstance(baskets, Mapping):
        raise TypeError("the baskets are a mapping: pass its values")
    if isinstance(baskets, str | bytes) or hasattr(baskets, "columns"):
        raise TypeError("baskets are lists of keys: read a file or a table with Corpus.from_files or Corpus.from_table")
    listed = baskets.tolist() if isinstance(baskets, np.ndarray) else baskets
    lists = list(map(lookup.listed, listed))
    rows = np.fromiter(map(lookup.__getitem__, chain.from_iterable(lists)), np.int32)
    return rows, np.repeat(np.arange(len(lists)), list(map(len, lists))), len(lists)


def hidden_items(corpus: Corpus, lookup: Rows, seed: int) -> tuple[list[Test], float]:
    """The test of the rest of a basket, that of the next item, and their coverage."""
    rows, basket_of, count = flattened(corpus, lookup)
    firsts = np.sort(np.unique(basket_of * (len(corpus.table) + 1) + corpus.ids + 1, return_index=True)[1])
    firsts = firsts[corpus.ids[firsts] != BREAK]  # An item that comes again counts once.
    possible, known = np.count_nonzero(np.bincount(basket_of[firsts]) > 1), firsts[rows[firsts] >= 0]
    sizes = np.bincount(basket_of[known], minlength=count)
    rows, sizes = rows[known[sizes[basket_of[known]] > 1]], sizes[sizes > 1]
    if not len(sizes):
        raise ValueError(f"nothing to score: none of the {count:,} baskets has two items that the model knows")
    basket_of, ends = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes)
    from_end = ends[basket_of] - np.arange(len(rows)) - 1
    is_drawn = from_end == np.random.default_rng(seed).integers(sizes)[basket_of]

    def only(mask: Array) -> Baskets:
        return Baskets.of(rows[mask], basket_of[mask], len(sizes))

    rest = Test(only(~is_drawn), only(~is_drawn), rows[is_drawn])
    last = Test(only((from_end > 0) & (from_end <= RECENT)), only(from_end > 0), rows[from_end == 0])
    return [rest, last], len(sizes) / int(possible)
