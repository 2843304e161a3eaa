"""The one owner of keys and their counts."""

import copy
import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from operator import countOf
from typing import NamedTuple

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, Key, no_rows

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
SPELLING_CANDIDATES = 200_000  # Near spellings are sought among the first keys, which are the most frequent.
ZIPF = 0.1  # About a word's frequency times its rank, in English.
RULE_DISCARD, RULE_KEEP = 1, 2

type TrimRule = Callable[[Key, int, int], int | None]
"""From a token, its count and `min_count` to RULE_DISCARD or RULE_KEEP, or anything else to go by `min_count`."""


class Census(NamedTuple):
    """Every token that has been counted, in order of first appearance."""

    table: KeyTable
    counts: Array
    members: Array
    """For each row of the vocabulary, its key's id in `table`."""


class Vocabulary:
    """The keys that have vectors, in the order of their rows, with their counts if those are known.

    It also remembers the counts of the tokens that were too rare, so that they can enter in an update.

    >>> from cw2v import Corpus
    >>> corpus = Corpus([["b", "a", "a", "c", "b", "a"]])
    >>> vocabulary = Vocabulary().counted(corpus.table, corpus.counts, min_count=2)
    >>> vocabulary.keys, vocabulary.counts.tolist(), vocabulary.index("b"), "c" in vocabulary
    (['a', 'b'], [3, 2], 1, False)
    """

    _summed: tuple[Array | None, int] = None, 0  # Some counts, and their sum.

    def __init__(self, keys: Iterable[Key] = (), counts: Array | None = None) -> None:
        self.keys: list[Key] = keys.tolist() if isinstance(keys, np.ndarray) else list(keys)
        self.known_counts = counts
        """None if nothing has been counted. Keys that were appended since have no entry."""
        self._rare = Census(KeyTable(), no_rows(), no_rows())  # 0 for a member.

    @classmethod
    def from_census(cls, census: Census) -> Vocabulary:
        vocabulary = cls(census.table.keys(census.members), census.counts[census.members])
        vocabulary._rare = census._replace(counts=census.counts.copy())
        vocabulary._rare.counts[census.members] = 0
        return vocabulary

    @property
    def counts(self) -> Array:
        """How often each of `keys` has been seen."""
        counts = no_rows() if self.known_counts is None else self.known_counts
        return counts if len(counts) >= len(self) else np.pad(counts, (0, len(self) - len(counts)))

    @property
    def total(self) -> int:
        """The tokens that have been counted, the rare ones too."""
        return int(self.counts.sum() + self._rare.counts.sum())

    def frequencies(self, rows: Array) -> Array:
        """The share of all the keys' counts that these rows have. Without counts, Zipf's law gives it from the rank."""
        counts, (summed, total) = self.known_counts, self._summed
        if counts is not summed:
            self._summed = _, total = counts, 0 if counts is None else int(np.sum(counts))
        if counts is None or not total:
            return ZIPF / (rows + 1)
        return np.take(counts, rows, mode="clip") * (rows < len(counts)) / total

    @cached_property
    def rows(self) -> dict[Key, int]:
        return dict(zip(self.keys, range(len(self)), strict=True))

    def index(self, key: Key) -> int:
        """The key's row."""
        return self.rows[key]

    def count(self, key: Key) -> int:
        """How often the key has been seen."""
        return int(self.counts[self.index(key)])

    def __len__(self) -> int:
        return len(self.keys)

    def __contains__(self, key: Key) -> bool:
        return key in self.rows

    def __iter__(self) -> Iterator[Key]:
        return iter(self.keys)

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self):,} keys, and {np.count_nonzero(self._rare.counts):,} rare tokens>"

    def append(self, keys: list[Key]) -> None:
        self.rows.update(zip(keys, range(len(self), len(self) + len(keys)), strict=True))
        self.keys += keys

    def check(self) -> None:
        """`keys` is a plain list, which a user may have edited."""
        table, _, members = self._rare
        if self.keys[: len(members)] != table.keys(members):
            raise ValueError("the keys of model.wv were renamed or reordered; model.wv.save still saves the vectors")

    def census(self) -> Census:
        """The keys and the rare tokens in one table, which must not be changed."""
        table, counts, members = self._rare
        if len(self) > len(members):
            table = copy.copy(table)
            members = np.concatenate([members, table.add_keys(self.keys[len(members) :])])
        counts = np.pad(counts, (0, len(table) - len(counts)))
        counts[members] += self.counts
        return Census(table, counts, members)

    def counted(
        self, table: KeyTable, counts: Array, min_count: int, limit: int | None = None, rule: TrimRule | None = None
    ) -> Vocabulary:
        """A copy with more counts, and with the keys that now reach `min_count` appended, up to `limit` in all.

        Rows never move. Equal counts keep their order of first appearance, so the result does not depend on spelling.
        """
        seen, total, members = self.census()
        if len(seen):
            ids = (seen := copy.copy(seen)).ids_of(table, add=True)
            total = np.pad(total, (0, len(seen) - len(total)))
            total[ids] += counts
        else:
            seen, total = table, counts
        is_eligible = total >= min_count
        if rule is not None:
            verdicts = np.array([rule(*each, min_count) for each in zip(seen.keys(), total.tolist(), strict=True)])
            is_eligible = (is_eligible | (verdicts == RULE_KEEP)) & (verdicts != RULE_DISCARD)
        is_eligible[members] = False
        new = np.flatnonzero(is_eligible)
        new = new[np.argsort(-total[new], kind="stable")]
        room = None if limit is None else max(0, limit - len(self))
        return Vocabulary.from_census(Census(seen, total, np.concatenate([members, new[:room]])))

    def rows_of(self, table: KeyTable) -> Array:
        """The row of each key of a corpus, or -1 where it has none."""
        seen, _, members = self._rare if len(self._rare.members) == len(self) else self.census()
        rows = np.full(len(seen) + 1, -1, dtype=np.int32)
        rows[members] = np.arange(len(self))
        return rows[:-1] if table is seen else rows[seen.ids_of(table)]

    def respelt(self, table: KeyTable) -> list[Key] | None:
        """A table's keys as they are spelt here, where 7 may be "7" or the reverse; or None if none changes.

        An id that is new takes the type that most keys have.
        """
        integers = countOf(map(type, self.keys), int)
        if not len(self) or not (integers or table.has_literals()):
            return None
        keys, is_changed = table.keys(), False
        for place in np.flatnonzero(self._rare.table.ids_of(table) < 0).tolist():
            key = keys[place]
            is_numeral = type(key) is str and INTEGER.fullmatch(key)
            twin = int(key) if is_numeral else str(key) if type(key) is int else key
            is_usual = (type(twin) is int) == (2 * integers > len(self))
            if twin is not key and key not in self and (twin in self or is_usual):
                keys[place], is_changed = twin, True
        return keys if is_changed else None


class UnknownKey:
    """The message for a missing key. It is worked out only if shown, so `except KeyError` stays cheap."""

    NO_VECTOR = "there is no vector for {}"
    NO_NGRAMS = "there is no vector for {}: it is not in the vocabulary, and none of its character n-grams is stored"
    NO_ROW = "{} is not in the vocabulary, and subwords cannot stand in for it here"

    def __init__(self, key: Key, known: list[Key], problem: str = NO_VECTOR) -> None:
        self._key, self._known, self._problem = key, known, problem

    def __str__(self) -> str:
        typed = str(self._key).casefold()[:100]
        letters = set(typed)
        similar: dict[str, Key] = {}
        for key in islice(self._known, SPELLING_CANDIDATES):
            text = str(key).casefold()
            if abs(len(text) - len(typed)) <= 2 and len(letters.symmetric_difference(text)) <= 3:
                similar.setdefault(text, key)
        near = [repr(similar[text]) for text in difflib.get_close_matches(typed, similar, 3, 0.7)]
        shown = text if len(text := repr(self._key)) <= 200 else text[:200] + "..."
        return self._problem.format(shown) + (f"; did you mean {' or '.join(near)}?" if near else "")

    __repr__ = __str__

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)
