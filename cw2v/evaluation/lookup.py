"""Matches the words of a test set with keys."""

import unicodedata
from collections.abc import Callable

from cw2v.arrays import Key


def folding(case_insensitive: bool) -> Callable[[Key], str]:
    """How a key is spelt for comparison, however its accents were typed. Upper case is what gensim reports."""
    return lambda key: unicodedata.normalize("NFC", str(key).upper() if case_insensitive else str(key))


def first_rows(spellings: list[str]) -> dict[str, int]:
    """Of the keys that are spelt alike, the first, which is the most frequent, stands for all."""
    return dict(zip(reversed(spellings), reversed(range(len(spellings))), strict=True))
