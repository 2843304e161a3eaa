"""The rows of character n-grams, from which any word gets a vector.

As in fastText, a known word's vector is the mean of its own row and its n-grams' rows, and an unknown word's is the
mean of its n-grams' rows. A bucket that is not stored is a row of zeros. A known word's own row is not stored either,
since it follows from the word's vector.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cw2v._native.keytable import pack_keys
from cw2v._native.ngrams import add_rows, hash_ngrams
from cw2v._util.arrays import Array, Key, row_blocks
from cw2v._util.threads import for_each

NGRAM_SETTINGS = ("min_n", "max_n", "bucket")
FEWEST_WORDS = 3  # That must use a bucket for it to be stored. With fewer it would only repeat their own rows.
SMALL_VOCABULARY = 1000  # Such a one stores them all, since few of its words share any.
BLOCK = 1 << 14  # Words that are hashed at once.

Packed = tuple[Array, Array]
"""Words as their bytes, end to end, and the offsets between them."""


def spelt(keys: list[Key]) -> Packed:
    return pack_keys([key if type(key) is str else str(key) for key in keys])


@dataclass(frozen=True, eq=False)
class Subwords:
    min_n: int
    max_n: int
    bucket: int
    """The number of buckets into which n-grams are hashed."""
    vectors: Array
    """A float32 row for each stored bucket."""
    stored: Array | None = None
    """The bucket of each row, or None if all are stored, in order."""

    @cached_property
    def _row_of_bucket(self) -> tuple[Array, Array]:
        assert self.stored is not None
        order = np.argsort(self.stored).astype(np.int32)
        return np.append(self.stored[order], self.bucket), np.append(order, np.int32(-1))

    def _rows_of(self, buckets: Array) -> Array:
        if self.stored is None:
            return buckets
        ordered, rows = self._row_of_bucket
        if self.bucket < 16 * len(buckets):  # Then a whole table is the faster.
            table = np.full(self.bucket + 1, -1, dtype=np.int32)
            table[ordered] = rows
            return table[buckets]
        places = np.searchsorted(ordered, buckets)
        return np.where(ordered[places] == buckets, rows[places], np.int32(-1))

    def rows(self, words: Packed) -> tuple[Array, Array]:
        """(starts, rows): word i's n-grams have rows[starts[i]:starts[i + 1]], with -1 for one that is not stored."""
        starts, buckets = hash_ngrams(*words, self.min_n, self.max_n, self.bucket)
        return starts, self._rows_of(buckets)

    def _in_blocks(self, words: Packed, change: Callable[[slice, Array, Array], None]) -> None:
        text, offsets = words

        def one(block: slice) -> None:
            change(block, *self.rows((text, offsets[block.start : block.stop + 1])))

        for_each(one, row_blocks(len(offsets) - 1, 1, BLOCK))

    def unknown(self, keys: list[Key]) -> Array:
        """The vector that each has as an unknown word: zeros, if none of its n-grams is stored."""
        vectors = np.zeros((len(keys), self.vectors.shape[1]), dtype=np.float32)
        self.to_vectors(vectors, spelt(keys), own_rows=0)
        return vectors

    def to_vectors(self, matrix: Array, words: Packed, own_rows: int = 1) -> None:
        """Turn the words' own rows into their vectors, in place."""

        def change(block: slice, starts: Array, rows: Array) -> None:
            add_rows(matrix[block], self.vectors, starts, rows, 1)
            matrix[block] /= np.maximum(np.diff(starts) + own_rows, 1).astype(np.float32)[:, None]

        self._in_blocks(words, change)

    def to_own_rows(self, matrix: Array, words: Packed) -> None:
        """Turn the words' vectors into their own rows, in place."""

        def change(block: slice, starts: Array, rows: Array) -> None:
            matrix[block] *= (np.diff(starts) + 1).astype(np.float32)[:, None]
            add_rows(matrix[block], self.vectors, starts, rows, -1)

        self._in_blocks(words, change)

    def all_rows(self) -> Array:
        """A new matrix, with a row for every bucket."""
        rows = np.zeros((self.bucket, self.vectors.shape[1]), dtype=np.float32)
        rows[slice(None) if self.stored is None else self.stored] = self.vectors
        return rows

    def missing(self, words: Packed) -> Array:
        """The buckets that enough of these words use, but that are not stored."""
        if self.stored is None:
            return np.zeros(0, dtype=np.int64)
        buckets, uses = np.unique(hash_ngrams(*words, self.min_n, self.max_n, self.bucket)[1], return_counts=True)
        common = buckets[uses >= FEWEST_WORDS] if len(words[1]) > SMALL_VOCABULARY else buckets
        return common[self._rows_of(common) < 0].astype(np.int64)

    def grown(self, buckets: Array) -> Subwords:
        """With rows of zeros for these buckets, for training to fill."""
        if self.stored is None or not len(buckets):
            return self
        vectors = np.zeros((len(self.vectors) + len(buckets), self.vectors.shape[1]), dtype=np.float32)
        vectors[: len(self.vectors)] = self.vectors
        return replace(self, vectors=vectors, stored=np.concatenate([self.stored, buckets]))
