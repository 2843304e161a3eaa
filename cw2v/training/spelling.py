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
FITTED_WORDS, FITTING_STEPS, TINY = 100_000, 10, 1e-30
ROUNDING = 1e-4  # Of a vector's largest value. A greater difference from its parts is an edit.


class Spelling:
    """Key i's parts are row i and rows[starts[i]:starts[i + 1]]. Its vector is their sum over divisors[i]."""

    # Within `in_kernel_layout`: all the rows, the vectors that they make, and which of those may change.
    _matrix: Array
    _vectors: Array
    _moves: Array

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
        if len(vectors) and not len(subwords.vectors):
            self._fit_ngrams(vectors[:FITTED_WORDS])

    def _fit_ngrams(self, vectors: Array) -> None:
        """Make the mean of a word's n-grams about its vector. Training would not: the words' own rows suffice there.

        This is least squares by conjugate gradients, for all columns at once. Stopping early keeps it smooth.
        """
        from scipy import sparse

        starts, ngrams = self.starts[: len(vectors) + 1], self.subwords.vectors
        rows, shares = self.rows[: starts[-1]] - len(self.divisors), 1 / np.maximum(self.divisors - 1, 1)
        scales = np.bincount(rows, minlength=len(ngrams)).clip(1).astype(np.float32) ** -0.5  # A preconditioner.
        weights = np.repeat(shares[: len(vectors)], np.diff(starts)) * scales[rows]
        means = sparse.csr_array((weights, rows, starts), (len(vectors), len(ngrams)))
        residuals, direction, last = np.array(vectors), 0, 1
        for _ in range(FITTING_STEPS):
            gradient = means.T @ residuals
            squared = np.square(gradient).sum(axis=0) + TINY
            direction, last = gradient + squared / last * direction, squared
            change = means @ direction
            step = squared / (np.square(change).sum(axis=0) + squared * 1e-6)
            ngrams += step * direction
            residuals -= step * change
        ngrams *= scales[:, None]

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
        self._matrix, self._vectors, self._moves = matrix, wv._matrix.array, rates[:keys] > 0
        self.own_rows = matrix[:keys, :size]
        wv.subwords = self.subwords = replace(self.subwords, vectors=matrix[keys:, :size])
        try:
            yield matrix
        finally:
            with HeldSignals(*raising_stops()):
                self.publish()
                wv.subwords = self.subwords = replace(self.subwords, vectors=matrix[keys:, :size].copy())
                self.own_rows = None
                del self._matrix, self._vectors

    def _add_ngrams(self, out: Array, matrix: Array, keys: slice, by: float) -> None:
        add_rows(out, matrix, self.starts[keys.start : keys.stop + 1], self.rows, by)

    def _made(self, keys: slice) -> Array:
        """The vectors that these keys' parts make now."""
        self._add_ngrams(sums := self._matrix[keys, : self._vectors.shape[1]].copy(), self._matrix, keys, 1)
        return sums / self.divisors[keys, None]

    def publish(self) -> None:
        """A key whose rate is 0 keeps its vector, although its n-grams may have moved."""

        def one(keys: slice) -> None:
            np.copyto(self._vectors[keys], self._made(keys), where=self._moves[keys, None])

        for_each(one, row_blocks(*self._vectors.shape))

    def take_edits(self) -> None:
        """Change the own rows of the vectors that a callback has edited since `publish`."""
        for keys in row_blocks(*self._vectors.shape):
            edits, sizes = self._vectors[keys] - self._made(keys), np.abs(self._vectors[keys]).max(axis=1)
            is_edited = self._moves[keys] & (np.abs(edits).max(axis=1) > ROUNDING * sizes)
            self._matrix[keys, : edits.shape[1]] += edits * (self.divisors[keys] * is_edited)[:, None]
