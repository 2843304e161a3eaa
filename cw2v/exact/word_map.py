"""The page's map and its labels, laid out in pixels."""

import unicodedata
from typing import Any

import numpy as np

from cw2v._util.arrays import Array
from cw2v.exact.plane import Plane

LETTER, LINE = 7.4, 15  # pixels, in the map's monospaced font
LONGEST = 20  # letters of a label
MARGIN, DOT = 34, 4
TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(TURNS), np.sin(TURNS)])
REACHES = 6, 14, 24, 36, 50, 66, 84, 104, 126, 150


def clear_place(point: Array, half: Array, taken: Array, side: int, reaches: tuple[int, ...]) -> Array | None:
    """The nearest centre for a label that touches none of the `taken` boxes: rows of x, y, half width, half height."""
    to_edge = (half / np.abs(DIRECTIONS).clip(1e-9)).min(axis=1)
    for reach in reaches:
        places = point + DIRECTIONS * (to_edge + reach)[:, None]
        touches = (np.abs(places[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(axis=2).any(axis=1)
        clear = ~touches & ((places >= half) & (places <= side - half)).all(axis=1)
        if clear.any():
            return places[clear.argmax()]
    return None


def lay_out(plane: Plane, words: list[str], counts: Array, side: int) -> dict[str, Any]:
    """Dots, and a label for each word that has room for one. Frequent words choose first."""
    points = side / 2 + plane.points * (1, -1) * (side / 2 - MARGIN)
    taken, labels = np.column_stack([points, np.full_like(points, DOT)]), []
    reaches = tuple(reach for reach in REACHES if reach < side / 6)
    for word in np.argsort(-counts, kind="stable"):
        text = words[word] if len(words[word]) <= LONGEST else words[word][: LONGEST - 1] + "…"
        letters = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
        half = np.array([letters * LETTER + 6, LINE]) / 2
        if (centre := clear_place(points[word], half, taken, side, reaches)) is not None:
            taken = np.vstack([taken, [*centre, *half]])
            edge = points[word].clip(centre - half, centre + half)
            labels.append({"text": text, "at": centre.round(1), "line": [*points[word].round(1), *edge.round(1)]})
    return {"side": side, "labels": labels, "dots": list(zip(words, points.round(1), plane.behind, strict=True))}


def maps(plane: Plane, words: list[str], counts: Array) -> list[dict[str, Any]]:
    """One that fits a phone and, if that is crowded, a larger one, which grows up to a limit to name every word."""
    small = lay_out(plane, words, counts, 350)
    if len(small["labels"]) == len(words) <= 20:
        return [small]
    for side in (640, 960, 1400):
        if len((large := lay_out(plane, words, counts, side))["labels"]) == len(words):
            break
    return [small, large]
