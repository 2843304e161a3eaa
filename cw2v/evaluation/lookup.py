"""Matches the words of a test set with keys."""

import unicodedata
from collections.abc import Callable
from itertools import combinations

import numpy as np

from cw2v._util.arrays import Array, Key

FromNgrams = Callable[[list[str]], Array]
"""The vectors that subwords give to some words, with zeros where they give none."""


def composed(text: str) -> str:
    """One spelling, however the accents were typed."""
    return unicodedata.normalize("NFC", text)


def folded(word: str) -> str:
    """Without case. `casefold` alone would make one word of Maße and Masse."""
    return composed("ß".join(part.casefold() for part in word.lower().split("ß")))


def turkish_folded(word: str) -> str:
    """In Turkish, I is the capital of ı, and İ that of i."""
    return folded(word.replace("I", "ı")).replace("i\u0307", "i")


def outline(word: str) -> str:
    """What all the spellings that could be one word have in common."""
    return word.upper() if word.isascii() else composed(word.lower().upper()).replace("İ", "I")


def differ_only_in_case(a: str, b: str) -> bool:
    return folded(a) == folded(b) or turkish_folded(a) == turkish_folded(b) or a.upper() == b or b.upper() == a


class Lookup:
    """Of the keys that spell one word, the first, which is the most frequent, stands for all.

    >>> lookup = Lookup(["sınır", "sinir", "athens", "straße"], case_insensitive=True)
    >>> [lookup.row(word) for word in ("Sınır", "Sinir", "Athens", "STRASSE", "strasse")]
    [0, 1, 2, 3, -1]
    """

    def __init__(self, keys: list[Key], case_insensitive: bool) -> None:
        self._words = [composed(str(key)) for key in keys]
        self._case_insensitive = case_insensitive
        self._outline = outline if case_insensitive else lambda word: word
        self._groups: dict[str, list[int]] = {}
        for row, word in enumerate(self._words):
            self._groups.setdefault(self._outline(word), []).append(row)

    def row(self, word: str) -> int:
        """The row that stands for a word, or -1."""
        word = composed(word)
        group = self._groups.get(self._outline(word), [])
        match = next((row for row in group if folded(self._words[row]) == folded(word)), None)
        if match is None:
            match = next((row for row in group if differ_only_in_case(self._words[row], word)), None)
        return -1 if match is None else self._standing_for(group)[match]

    def filled(self, words: list[str], rows: Array, first_row: int, from_ngrams: FromNgrams) -> tuple[Array, Array]:
        """`rows` with a new row, from `first_row` on, for each -1 that subwords can fill; and the new vectors."""
        unknown, filled = np.flatnonzero(rows.ravel() < 0), rows.copy()
        places: dict[str, int] = {}
        texts = [composed(words[at].lower() if self._case_insensitive else words[at]) for at in unknown.tolist()]
        new = np.array([places.setdefault(text, len(places)) for text in texts], dtype=np.int64)
        extra = from_ngrams(list(places))
        filled.flat[unknown] = np.where(extra[new].any(axis=1), first_row + new, -1)
        return filled, extra

    def same_as(self) -> list[int]:
        """For each row, the row that stands for it."""
        rows = list(range(len(self._words)))
        for group in self._groups.values():
            if len(group) > 1:
                for row, first in self._standing_for(group).items():
                    rows[row] = first
        return rows

    def _standing_for(self, group: list[int]) -> dict[int, int]:
        words = [self._words[row] for row in group]
        if all(map(str.isascii, words)) or all(differ_only_in_case(*pair) for pair in combinations(words, 2)):
            return dict.fromkeys(group, group[0])
        # The group holds several words, which a key such as SINIR must not join.
        first: dict[str, int] = {}
        return {row: first.setdefault(folded(word), row) for row, word in zip(group, words, strict=True)}
