"""Recommending: each item of a basket votes for its likely companions, and the votes are added up.

The cosine to a basket's mean would blur its items. An item's vectors give it a softmax v over the candidates, of
cosine / TEMPERATURE + POPULARITY * log(count). Its counts of companions c, where there are any, take over as they grow:

    vote = ((c + PRIOR * v) / (sum of c + PRIOR)) ** SHARPNESS

The constants were picked on a shop's baskets and its customers' histories.
"""

from typing import NamedTuple

import numpy as np

from cw2v._native.best import keep_elected
from cw2v._util.arrays import Array, no_rows, row_blocks
from cw2v._util.threads import for_each
from cw2v.vectors.companions import Companions
from cw2v.vectors.search import TopK, unit

TEMPERATURE, POPULARITY, PRIOR, SHARPNESS = 0.1, 0.4, 30, 1.3
ALL_AT_ONCE = 8192  # Keys. So few get their votes together, which is faster than a basket at a time.
NO_ROWS = np.zeros(0, dtype=np.int32)


class Baskets(NamedTuple):
    """Basket i has rows[ends[i]:ends[i + 1]]."""

    rows: Array
    ends: Array

    @classmethod
    def of(cls, rows: Array, basket_of: Array, count: int) -> Baskets:
        """`basket_of` is sorted."""
        return cls(rows.astype(np.int32), np.searchsorted(basket_of, np.arange(count + 1)))


class Votes:
    """Each item's votes, worked out when it first votes. Without vectors, they are plain shares of the counts."""

    def __init__(
        self, vectors: Array | None, counts: Array, companions: Companions, width: int, among: Array | None = None
    ) -> None:
        """An item's vectors choose `width` candidates, among these sorted rows or else all."""
        self._vectors, self._counts, self._companions, keys = vectors, counts, companions, len(counts)
        self._is_all_at_once = keys <= ALL_AT_ONCE and among is None
        self._candidates = np.arange(keys) if among is None else among
        self._bonuses = (TEMPERATURE * POPULARITY * np.log(np.maximum(counts, 1))).astype(np.float32)
        self._popular = self._candidates[np.argsort(-counts[self._candidates], kind="stable")]
        self._width = 0 if vectors is None else min(width, len(self._candidates))
        shape = keys, self._width + companions.of(no_rows())[0].shape[1]
        self._choices, self._votes = np.zeros(shape, np.int32), np.zeros(shape, np.float32)  # Pages come when used.
        self._is_made = np.zeros(keys, dtype=bool)

    def like(self, width: int, among: Array | None) -> Votes:
        """From the same vectors and counts."""
        return Votes(self._vectors, self._counts, self._companions, width, among)

    def _softmax(self, items: Array, vectors: Array) -> tuple[Array, Array]:
        best, queries = TopK(len(items), self._width), unit(vectors[items])
        for block in row_blocks(len(self._candidates), len(items), 1 << 21):
            rows = self._candidates[block]
            scores = queries @ unit(vectors[rows]).T
            scores += self._bonuses[rows]
            places = np.searchsorted(rows, items).clip(max=len(rows) - 1)
            is_own = rows[places] == items
            scores[is_own, places[is_own]] = -np.inf
            best.offer(scores, first_row=block.start)
        odds = np.exp(best.scores / TEMPERATURE)
        return self._candidates[best.rows], odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-30)

    def _make(self, items: Array) -> None:
        rows, weights, totals = self._companions.of(items)
        weights *= np.isin(rows, self._candidates) if len(self._candidates) < len(self._is_made) else 1
        if self._vectors is None:
            self._choices[items], self._votes[items] = rows, weights / np.maximum(totals, 1e-30)[:, None]
            return
        chosen, shares = self._softmax(items, self._vectors)
        shares *= PRIOR
        item, companion, place = np.nonzero((rows[:, :, None] == chosen[:, None, :]) & (weights > 0)[:, :, None])
        shares[item, place] += weights[item, companion]
        weights[item, companion] = 0
        self._choices[items] = np.hstack([chosen, rows])
        self._votes[items] = (np.hstack([shares, weights]) / (totals + PRIOR)[:, None]) ** SHARPNESS

    def elect(
        self, baskets: Baskets, count: int, excluded: Array = NO_ROWS, banned: Baskets | None = None
    ) -> tuple[Array, Array]:
        """(rows, scores) for each basket, best first. A row that is there for its popularity alone has the score 0.

        No basket gets its own rows, its `banned` ones or the `excluded`. If too few are left, it ends with -1 and -inf.
        """
        if len(new := baskets.rows[~self._is_made[baskets.rows]]):
            new = np.arange(len(self._is_made)) if self._is_all_at_once else np.unique(new)
            for block in row_blocks(len(new), self._width + 1, 1 << 16):
                self._make(new[block])
            self._is_made[new] = True
        best, banned = TopK(len(baskets.ends) - 1, count), banned or Baskets(NO_ROWS, np.zeros_like(baskets.ends))

        def one(block: slice) -> None:
            ends, tables = slice(block.start, block.stop + 1), (self._choices, self._votes, self._popular)
            lists = baskets.rows, baskets.ends[ends], banned.rows, banned.ends[ends], excluded
            keep_elected(*lists, *tables, best.scores[block], best.rows[block])

        if best.scores.size:
            for_each(one, row_blocks(len(best.scores), 1, 4096))
        rows, scores = best.ranked()
        return rows, np.where(rows < 0, scores, np.maximum(scores, 0))
