"""Finds a clear place for each label, for matplotlib and plotly alike."""

from collections.abc import Iterator

import numpy as np

from cw2v._util.arrays import Array

DIRECTIONS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)], dtype=float)
GAPS = np.array([5, 16, 30, 48, 70, 100])  # pixels between a point and its label
DOT = 8  # pixels


def place_labels(points: Array, sizes: Array, canvas: Array) -> tuple[Array, Array]:
    """Each label's centre as an offset from its point, and whether it is far enough to need a line to it.

    A label takes the nearest place that covers the least of the points, the other labels and the margin.
    """
    count = len(points)
    centres = np.concatenate([points, points])
    halves = np.concatenate([np.zeros((count, 2)), np.full((count, 2), DOT / 2)])
    gaps, directions = np.repeat(GAPS, len(DIRECTIONS)), np.tile(DIRECTIONS, (len(GAPS), 1))
    steps = directions * (gaps / np.linalg.norm(directions, axis=1))[:, None]
    far = np.zeros(count, dtype=bool)
    for label in [*range(count)] * 3:  # Later rounds move early labels out of the way.
        halves[label], half = 0, sizes[label] / 2 + 1
        places = points[label] + steps + directions * half
        low, high = (places - half)[:, None], (places + half)[:, None]
        overlaps = np.minimum(high, centres + halves) - np.maximum(low, centres - halves)
        covered = overlaps.clip(0).prod(axis=2).sum(axis=1)
        outside = ((-low).clip(0) + (high - canvas).clip(0)).sum(axis=(1, 2))
        best = np.argmin(5 * covered + 50 * outside + gaps)
        centres[label], halves[label], far[label] = places[best], half, gaps[best] > GAPS[0]
    return centres[:count] - points, far


def fit_labels(points: Array, sizes: Array, canvas: Array, taken: list[Array]) -> Iterator[tuple[int, Array]]:
    """The number and offset of each label that fits beside its point. A box in `taken` is its two corners."""
    boxes = np.reshape(taken, (-1, 2, 2))
    for label, (point, half) in enumerate(zip(points, sizes / 2 + 2, strict=True)):
        for offset in DIRECTIONS[[1, 3, 0, 2]] * (half + 4):
            low, high = point + offset - half, point + offset + half
            is_inside = (low >= 0).all() and (high <= canvas).all()
            if is_inside and not ((low < boxes[:, 1]) & (high > boxes[:, 0])).all(axis=1).any():
                boxes = np.concatenate([boxes, [[low, high]]])
                yield label, offset
                break
