"""Similarity queries. All of them use the cosine."""

import warnings
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from cw2v import search
from cw2v.arrays import Array, Key, row_blocks
from cw2v.errors import UnknownKeyError
from cw2v.search import unit
from cw2v.vectors.store import VectorStore

Ranking = list[tuple[Key, float]]


def is_vector(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind == "f" and item.ndim == 1


class Queries(VectorStore):
    """The queries of `KeyedVectors`. Where one takes a key, it mostly takes a NumPy vector too."""

    def _vector(self, item: Any, norm: bool) -> Array:
        """A key's vector, or a given vector as it is."""
        if not isinstance(item, np.ndarray):
            return self.get_vector(item, norm)
        if item.shape != (self.vector_size,):
            raise ValueError(f"expected a vector of size {self.vector_size}, not of shape {item.shape}")
        if not np.isfinite(item).all():
            raise ValueError("the query vector holds NaN or infinity")
        return item

    def _items(self, items: Any) -> list[Any]:
        """Nothing, one key, one vector, or several of either, as a list."""
        if isinstance(items, np.ndarray) and items.dtype.kind == "f":
            return list(np.atleast_2d(items))
        return [] if items is None else self._several(items)

    def _terms(self, items: Any, sign: float) -> list[tuple[Any, float]]:
        """Keys, vectors and (key or vector, weight) pairs, all as pairs."""

        def is_pair(item: Any) -> bool:
            return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], Real)

        return [tuple(i) if is_pair(i) and i not in self else (i, sign) for i in self._items(items)]

    def _known(self, keys: Iterable[Key]) -> list[Key]:
        """The keys that have vectors, with a warning about the rest."""
        keys = self._items(keys)
        known = [key for key in keys if is_vector(key) or key in self]
        if not known:
            raise UnknownKeyError(f"none of these keys has a vector: {keys!r:.200}")
        if len(known) < len(keys):
            missing = [key for key in keys if not is_vector(key) and key not in self]
            warnings.warn(f"ignoring keys that have no vector: {missing!r:.200}", stacklevel=3)
        return known

    def _ranking(self, scores: Array, topn: int | None, asked: Iterable[Any], first_row: int = 0) -> Any:
        if topn is None:
            return scores
        rows = [self.get_index(item) - first_row for item in asked if item in self]
        scores[[row for row in rows if 0 <= row < len(scores)]] = -np.inf
        return [(self.index_to_key[first_row + row], float(scores[row])) for row in search.top_rows(scores, topn)]

    def get_mean_vector(
        self,
        keys: Iterable[Key],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of the keys' vectors, each scaled to length 1 first if `pre_normalize`."""
        items = self._items(keys)
        weights = np.ones(len(items)) if weights is None else np.asarray(weights, dtype=float)
        if not items or weights.shape != (len(items),):
            raise ValueError(f"expected one or more keys and as many weights, not {len(items)} and {weights.size}")
        used = [i for i, item in enumerate(items) if not ignore_missing or is_vector(item) or item in self]
        vectors = np.reshape([self._vector(items[i], pre_normalize) for i in used], (-1, self.vector_size))
        mean = (weights[used] @ vectors / (np.abs(weights[used]).sum() or 1)).astype(np.float32)
        return unit(mean) if post_normalize else mean

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys."""
        return float(unit(self._vector(w1, False)) @ unit(self._vector(w2, False)))

    def distance(self, w1: Key, w2: Key) -> float:
        """1 - the cosine of two keys."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine of the means of two groups of keys."""
        first = self.get_mean_vector(self._known(ws1), pre_normalize=False)
        return self.similarity(first, self.get_mean_vector(self._known(ws2), pre_normalize=False))

    def distances(self, word_or_vector: Any, other_words: Iterable[Key] = ()) -> Array:
        """1 - cosine, to each of `other_words` or else to every key."""
        rows = self._rows(other_words)
        others = self.vectors[rows] if len(rows) else self.vectors
        return 1 - search.scan(others, unit(self._vector(word_or_vector, False)))

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are closer to `key1` than `key2` is."""
        distances, own = self.distances(key1), self.get_index(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)]).tolist()
        return [self.index_to_key[row] for row in rows if row != own]

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The (key, cosine) pairs nearest to the sum of `positive` minus that of `negative`, less those keys.

        Each side is a key or a vector, or a list of keys, vectors and (key, weight) pairs. `restrict_vocab`
        searches only that many first rows. `topn=None` gives the array of all cosines.
        """
        terms = self._terms(positive, 1) + self._terms(negative, -1)
        if not terms:
            raise ValueError("give at least one positive or negative key")
        items, weights = zip(*terms, strict=True)
        query = self.get_mean_vector(list(items), weights, post_normalize=True, ignore_missing=False)
        clip = slice(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        return self._ranking(search.scan(self.vectors[clip], query), topn, items, clip.indices(len(self))[0])

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """As `most_similar`, but multiplying and dividing the similarities (3CosMul, Levy and Goldberg)."""
        positive, negative = self._items(positive), self._items(negative)
        if not positive:
            raise ValueError("give at least one positive key")
        candidates = self.vectors[: restrict_vocab or None]

        def product(items: list[Any]) -> Array:
            total = np.ones(len(candidates), dtype=np.float32)
            for item in items:
                total *= (1 + search.scan(candidates, self._vector(item, True))) / 2
            return total

        return self._ranking(product(positive) / (product(negative) + 1e-6), topn, positive + negative)

    def similar_by_key(self, key: Key, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`most_similar` for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`most_similar` for one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`most_similar` for one vector."""
        return self.similar_by_key(np.asarray(vector, dtype=np.float32), topn, restrict_vocab)

    def analogy(self, a: Key, b: Key, c: Key, topn: int = 10, restrict_vocab: int | None = None) -> Ranking:
        """`a` is to `b` as `c` is to what?"""
        return self.most_similar([b, c], [a], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        """The one of `keys_list` that is nearest to `key1`."""
        return max(keys_list, key=lambda key: self.similarity(key1, key))

    def rank_by_centrality(self, words: Iterable[Key]) -> list[tuple[float, Key]]:
        """(cosine with the group's mean, key) pairs, most central first."""
        known = self._known(words)
        cosines = unit(self[known]) @ self.get_mean_vector(known, post_normalize=True)
        pairs = zip(cosines.tolist(), known, strict=True)
        return sorted(pairs, key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The key that is farthest from the group's mean."""
        return self.rank_by_centrality(self._known(words))[-1][1]

    def most_similar_batch(
        self, keys: Iterable[Key] | None = None, topn: int = 10, among: Iterable[Key] | None = None
    ) -> tuple[Array, Array]:
        """The exact nearest neighbours of many keys (by default all), among some keys (by default all).

        Returns an object array of keys and a float32 array of cosines, with a row for each query, best
        first. A key is not its own neighbour. `topn` shrinks to the most that any query can have; a query
        that has one fewer, being among the candidates itself, ends with None and -inf.
        """
        if topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        queries = np.arange(len(self)) if keys is None else self._rows(keys)
        candidates = np.arange(len(self)) if among is None else np.unique(self._rows(among))
        count = min(topn, len(candidates) - bool(len(queries) and np.isin(queries, candidates).all()))
        names = np.fromiter([*self.index_to_key, None], dtype=object)
        found = np.empty((len(queries), count), dtype=object)
        scores = np.empty(found.shape, dtype=np.float32)
        for block in row_blocks(len(queries), self.vector_size + 8 * count, 1 << 22):
            rows, scores[block] = search.nearest_rows(self.vectors, queries[block], candidates, count)
            found[block] = names[rows]
        return found, scores
