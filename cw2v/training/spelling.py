"""The rows that a model with subwords trains: one of its own for each key, and after those the n-grams'."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from cw2v._native.ngrams import add_rows
from cw2v._util.arrays import Array, Key, row_blocks
from cw2v._util.signals import HeldSignals, raising_stops
from cw2v._util.threads import for_each
from cw2v.training.weights import padded
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.subwords import Subwords, spelt

# The share of the trained tokens past which an n-gram is slowed, lest it drown the others. In CBOW, where a token has
# one step and not one for each context, skip-gram's share cost Czech four points of analogies.
FULL_RATE_SHARES = {"skip-gram": 0.001, "CBOW": 0.02}


class Spelling:
    """Key i's parts are row i and rows[starts[i]:starts[i + 1]]. Its vector is their sum over divisors[i]."""

    def __init__(self, subwords: Subwords, keys: list[Key], vectors: Array) -> None:
        """`subwords` gains the buckets that these keys need. `vectors` are those that the first keys have already."""
        words = spelt(keys)
        self.subwords = subwords.grown(subwords.missing(words))
        starts, rows = self.subwords.rows(words)
        self.divisors = np.diff(starts).astype(np.float32) + 1
        self.starts = np.pad(np.cumsum(rows >= 0), (1, 0))[starts]
        self.rows = rows[rows >= 0] + np.int32(len(keys))
        self.row_count = len(keys) + len(self.subwords.vectors)
        self.own_rows: Array | None = None
        """While a run goes on."""
        if len(vectors) and len(self.subwords.vectors) > len(subwords.vectors):
            self._start_new(len(subwords.vectors), vectors)

    def _start_new(self, first: int, vectors: Array) -> None:
        """A new n-gram starts as the mean of the old words that have it. They fit, and would teach it little."""
        words = np.repeat(np.arange(len(vectors), dtype=np.int32), np.diff(self.starts[: len(vectors) + 1]))
        ngrams, new = self.rows[: len(words)] - (len(self.divisors) + first), self.subwords.vectors[first:]
        words, ngrams = words[ngrams >= 0], ngrams[ngrams >= 0]
        counts = np.bincount(ngrams, minlength=len(new))
        order = np.argsort(ngrams, kind="stable")
        add_rows(new, np.ascontiguousarray(vectors), np.pad(np.cumsum(counts), (1, 0)), words[order], 1)
        new /= np.maximum(counts, 1)[:, None]

    def totals(self, values: Array) -> Array:
        """For each row, the sum of the values of the keys that have it as a part."""
        totals = np.bincount(self.rows, np.repeat(values, np.diff(self.starts)), self.row_count)
        totals[: len(values)] = values
        return totals

    def slowed(self, rates: Array | None, trained: Array, is_skip_gram: bool) -> Array:
        """The input rows' rates, with the commonest n-grams' lowered. `trained` has each key's tokens."""
        share = FULL_RATE_SHARES["skip-gram" if is_skip_gram else "CBOW"]
        factors = np.sqrt(share / np.maximum(self.totals(trained) / trained.sum(), share))
        factors[: len(trained)] = 1
        return (factors if rates is None else factors * rates).astype(np.float32)

    @contextmanager
    def in_kernel_layout(self, wv: KeyedVectors, rates: Array | None, own_rows: Array | None) -> Iterator[Array]:
        """All the rows, padded. `publish` and the end of the block bring `wv` up to date.

        `own_rows` are a checkpoint's. Otherwise they follow from the vectors, but for rounding.
        """
        assert rates is not None
        keys, size = len(wv), wv.vector_size
        matrix = padded(None, self.row_count, size)
        matrix[keys:, :size] = self.subwords.vectors
        if own_rows is None:
            np.multiply(wv._matrix.array, self.divisors[:, None], out=matrix[:keys, :size])
            for_each(lambda block: self._add_ngrams(matrix[block], matrix, block, -1), row_blocks(keys, size))
        else:
            matrix[:keys, :size] = own_rows
        if not wv._matrix.array.flags.writeable:
            wv._matrix.set(np.array(wv._matrix.array))
        self._matrix, self._wv, self._moves, self.own_rows = matrix, wv, rates[:keys] > 0, matrix[:keys, :size]
        wv.subwords = self.subwords = replace(self.subwords, vectors=matrix[keys:, :size])
        try:
            yield matrix
        finally:
            with HeldSignals(*raising_stops()):
                self.publish()
                wv.subwords = self.subwords = replace(self.subwords, vectors=matrix[keys:, :size].copy())
                self.own_rows = None
                del self._matrix

    def _add_ngrams(self, out: Array, matrix: Array, keys: slice, by: float) -> None:
        add_rows(out, matrix, self.starts[keys.start : keys.stop + 1], self.rows, by)

    def publish(self) -> None:
        """A key whose rate is 0 keeps its vector, although its n-grams may have moved."""
        if (own_rows := self.own_rows) is None:
            return

        def one(block: slice) -> None:
            self._add_ngrams(sums := own_rows[block].copy(), self._matrix, block, 1)
            np.divide(
                sums, self.divisors[block, None], out=self._wv._matrix.array[block], where=self._moves[block, None]
            )

        for_each(one, row_blocks(*own_rows.shape))
