"""The message for a key that has no vector."""

import difflib
from collections.abc import Hashable
from itertools import islice

from cw2v._util.arrays import Key

SPELLING_CANDIDATES = 200_000  # Near spellings are sought among the first keys, which are the most frequent.


class UnknownKey:
    """The message for a missing key. It is worked out only if shown, so `except KeyError` stays cheap."""

    def __init__(self, key: Hashable, known: list[Key]) -> None:
        self._key, self._known = key, known

    def __str__(self) -> str:
        typed = str(self._key).casefold()[:100]
        letters = set(typed)
        similar: dict[str, Key] = {}
        for key in islice(self._known, SPELLING_CANDIDATES):
            text = str(key).casefold()
            if abs(len(text) - len(typed)) <= 2 and len(letters.symmetric_difference(text)) <= 3:
                similar.setdefault(text, key)
        near = [repr(similar[text]) for text in difflib.get_close_matches(typed, similar, 3, 0.7)]
        return f"there is no vector for {self._key!r}" + (f"; did you mean {' or '.join(near)}?" if near else "")

    __repr__ = __str__

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)
