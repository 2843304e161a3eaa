"""Which keys get a vector, and how often each has been seen."""

import copy
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v.arrays import Array, Key


class Vocabulary:
    """The keys that have vectors, most frequent first, with their counts. It never changes in place.

    It also remembers the counts of the keys that were too rare, so that they can enter in an update.

    >>> from cw2v import Corpus
    >>> corpus = Corpus([["b", "a", "a", "c", "b", "a"]])
    >>> vocabulary = Vocabulary().counted(corpus.table, corpus.counts).admitted(min_count=2)
    >>> vocabulary.keys, vocabulary.counts.tolist(), vocabulary.index("b"), "c" in vocabulary
    (['a', 'b'], [3, 2], 1, False)
    """

    def __init__(
        self, seen: KeyTable | None = None, seen_counts: Array | None = None, members: Array | None = None
    ) -> None:
        self.seen = KeyTable() if seen is None else seen
        self.seen_counts = np.zeros(0, dtype=np.int64) if seen_counts is None else seen_counts
        self.members = np.zeros(0, dtype=np.int64) if members is None else members
        """For each row, its key's id in `seen`."""

    @cached_property
    def keys(self) -> list[Key]:
        """In the order of their rows."""
        return self.seen.keys(self.members)

    @property
    def counts(self) -> Array:
        """How often each of `keys` has been seen."""
        return self.seen_counts[self.members]

    @cached_property
    def _rows(self) -> dict[Key, int]:
        return dict(zip(self.keys, range(len(self)), strict=True))

    def index(self, key: Key) -> int:
        """The key's row."""
        return self._rows[key]

    def count(self, key: Key) -> int:
        """How often the key has been seen."""
        return int(self.seen_counts[self.members[self.index(key)]])

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[Key]:
        return iter(self.keys)

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self):,} keys, of {len(self.seen):,} seen>"

    def counted(self, table: KeyTable, counts: Array) -> "Vocabulary":
        """The same keys, with a corpus's counts added."""
        if not len(self.seen):
            return Vocabulary(table, counts)
        seen = copy.copy(self.seen)
        ids = seen.ids_of(table, add=True)
        total = np.pad(self.seen_counts, (0, len(seen) - len(self.seen)))
        total[ids] += counts
        return Vocabulary(seen, total, self.members)

    def admitted(self, min_count: int, limit: int | None = None) -> "Vocabulary":
        """With the keys that reach `min_count` appended, up to `limit` in all. Rows never move.

        Equal counts keep their order of first appearance, so the result does not depend on spelling.
        """
        eligible = self.seen_counts >= min_count
        eligible[self.members] = False
        new = np.flatnonzero(eligible)
        new = new[np.argsort(-self.seen_counts[new], kind="stable")]
        room = None if limit is None else max(0, limit - len(self))
        return Vocabulary(self.seen, self.seen_counts, np.concatenate([self.members, new[:room]]))

    def extended(self, keys: Iterable[Key]) -> "Vocabulary":
        """With these new keys appended, whatever their counts."""
        seen = copy.copy(self.seen)
        members = np.concatenate([self.members, seen.add_keys(keys)])
        return Vocabulary(seen, np.pad(self.seen_counts, (0, len(seen) - len(self.seen))), members)

    def rows_of(self, table: KeyTable) -> Array:
        """The row of each key of a corpus, or -1 where it has none."""
        rows = np.full(len(self.seen) + 1, -1, dtype=np.int32)
        rows[self.members] = np.arange(len(self))
        return rows[:-1] if table is self.seen else rows[self.seen.ids_of(table)]
