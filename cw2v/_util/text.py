"""Keys as text for people to read."""

import unicodedata
from collections.abc import Iterable


def printable(key: object) -> str:
    """With control characters spelt out, since a terminal would obey them and XML forbids them."""
    text = str(key)
    if text.isprintable():
        return text
    hidden = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(repr(letter)[1:-1] if unicodedata.category(letter) in hidden else letter for letter in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def aligned(rows: Iterable[Iterable[object]], align: str) -> str:
    """A table as text. `align` has a "<" or ">" for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(f"{c:{a}{w}}" for c, a, w in zip(row, align, widths, strict=True)) for row in cells)
    return "\n".join(map(str.rstrip, lines))
