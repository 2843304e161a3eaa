"""A score for vectors that needs no labels: how well a key's nearest neighbours predict its held-out contexts.

For a held-out pair of a key a and its context b, the lift is P(b | n) / P(b) in the training part, averaged over a's
neighbours n. It is 1 by chance. Vectors that have memorised the training part's accidents have worse neighbours.

The held-out loss would not do, nor the cosine of a and b: on prose both are best long before the vectors are.
"""

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array
from cw2v.vectors.search import nearest_rows

HELD_OUT = 0.1
LONGEST_PIECE = 200  # Tokens of a sentence that are held out together.
REACH = 3  # From a key to its contexts, unless the window is narrower.
MOST_KEYS = 30_000  # The commonest, among which neighbours are sought.
MOST_TOKENS = 500_000  # Of the training part, whose contexts are counted.
TOKENS_FOR_A_QUERY, FEWEST_QUERIES, MOST_QUERIES = 300, 100, 1500
MOST_CONTEXTS = 40  # Of a query, on average.
NEIGHBOURS = 10  # At most a tenth of the keys.
TOO_FEW_QUERIES = 10


def split(stream: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The part to train on, and the held-out one."""
    starts = np.roll(stream == BREAK, 1)
    starts[::LONGEST_PIECE] = True
    pieces = np.cumsum(starts, dtype=np.int32)
    is_held = (random.random(pieces[-1] + 1) < HELD_OUT)[pieces]
    return np.append(stream[~is_held], np.int32(BREAK)), stream[is_held]


def context_pairs(stream: Array, keep: Array, reach: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Each token and each of its contexts, after subsampling."""
    stream = stream[random.random(len(stream)) < np.append(keep, 1)[stream]]
    sentences, left, right = np.cumsum(stream == BREAK), [], []
    for gap in range(1, reach + 1):
        first, second = stream[:-gap], stream[gap:]
        is_pair = (first != BREAK) & (first != second) & (sentences[:-gap] == sentences[gap:])
        left.append(first[is_pair])
        right.append(second[is_pair])
    return np.concatenate(left + right), np.concatenate(right + left)


class HeldOutScore:
    def __init__(self, trained: Array, held: Array, keep: Array, radius: int, random: np.random.Generator) -> None:
        """The streams' ids go from the commonest key to the rarest, and `keep` has each one's chance in subsampling."""
        keep, reach = np.where(np.arange(len(keep)) < MOST_KEYS, keep, 0), min(radius, REACH)
        parts = np.array_split(trained, 100)  # Spread out, since a corpus may be sorted.
        sample = np.concatenate([part[: MOST_TOKENS // 100] for part in parts])
        keys, contexts = context_pairs(sample, keep, reach, random)
        self._totals = np.bincount(keys, minlength=MOST_KEYS)
        self._candidates = np.flatnonzero(self._totals)
        self._pairs, counts = np.unique(keys * np.int32(MOST_KEYS) + contexts, return_counts=True)
        self._counts, chances = np.append(counts, 0), (self._totals + 1) / max(1, len(keys))

        keys, contexts = context_pairs(held, keep, reach, random)
        seen = np.bincount(keys, minlength=MOST_KEYS)
        # Drawn in proportion to the root of their counts, so that neither common nor rare keys decide alone.
        wanted = min(max(len(trained) // TOKENS_FOR_A_QUERY, FEWEST_QUERIES), MOST_QUERIES, np.count_nonzero(seen))
        self._queries = np.sort(np.argsort(-np.sqrt(seen) / random.exponential(size=MOST_KEYS))[:wanted])
        is_used = np.isin(keys, self._queries) & (random.random(len(keys)) * seen[keys] < MOST_CONTEXTS)
        self._query_of, self._contexts = np.searchsorted(self._queries, keys[is_used]), contexts[is_used]
        self._weights = 1 / (chances[self._contexts] * np.bincount(self._query_of)[self._query_of])
        self._neighbours = min(NEIGHBOURS, len(self._candidates) // 10)

    @property
    def is_possible(self) -> bool:
        return self._neighbours > 0 and len(self._queries) > TOO_FEW_QUERIES

    def gains(self, vectors: Array) -> Array:
        """Each query's mean lift, less 1."""
        neighbours = nearest_rows(vectors, self._queries, self._candidates, self._neighbours)[0][self._query_of]
        wanted = (neighbours * MOST_KEYS + self._contexts[:, None]).astype(np.int32).ravel()
        order = np.argsort(wanted)  # Searching in order is several times as fast.
        places, counts = np.searchsorted(self._pairs, wanted[order]), np.empty(len(wanted))
        counts[order] = self._counts[places] * (self._pairs.take(places, mode="clip") == wanted[order])
        lifts = (counts.reshape(neighbours.shape) / self._totals[neighbours]).mean(axis=1) * self._weights
        return np.bincount(self._query_of, lifts, len(self._queries)) - 1
