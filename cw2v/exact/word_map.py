"""The page's map of the vectors' directions, laid out in pixels."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np

from cw2v._util.arrays import Array

LETTER, LINE = 7.4, 15  # pixels, in the map's monospaced font
LONGEST = 20  # letters of a label
MARGIN, DOT = 34, 4
TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(TURNS), np.sin(TURNS)])
REACHES = 6, 14, 24, 36, 50, 66, 84, 104


@dataclass(frozen=True)
class Plane:
    points: Array
    """Between -1 and 1."""
    behind: Array
    """Whether a word is on the far side of the plane."""
    kept: float
    """The plane's share of the variance."""


def flatten(directions: Array) -> Plane:
    """Unit vectors on their first two principal axes. A projection can bring words closer, but never part them."""
    left, spread, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    points = np.pad(left * spread, [(0, 0), (0, 2)])[:, :3]
    points *= np.sign(points[np.abs(points).argmax(axis=0), range(3)])  # The same on any BLAS.
    flat = points[:, :2] - (points[:, :2].min(axis=0) + points[:, :2].max(axis=0)) / 2
    variance = float((spread**2).sum())
    kept = float((spread[:2] ** 2).sum()) / variance if variance > 1e-12 else 1.0
    # Filling the picture with words that all point one way would make them look unlike.
    return Plane(flat / max(np.abs(flat).max(), 0.5), points[:, 2] < -1e-6, kept)


def false_neighbours(plane: Plane, cosines: Array) -> tuple[int, int] | None:
    """The least alike of the pairs that lie together, if they are not alike."""
    together = np.linalg.norm(plane.points[:, None] - plane.points, axis=2) < 0.25
    first, second = divmod(int(np.where(together, cosines, 1).argmin()), len(cosines))
    return (first, second) if first != second and together[first, second] and cosines[first, second] < 0.7 else None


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
    """One that fits a phone and, if that is crowded, the smallest larger one that names every word."""
    small = lay_out(plane, words, counts, 350)
    if len(small["labels"]) == len(words) <= 20:
        return [small]
    for side in (640, 960, 1400):
        if len((large := lay_out(plane, words, counts, side))["labels"]) == len(words):
            break
    return [small, large]
