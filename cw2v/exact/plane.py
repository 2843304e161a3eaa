"""Puts unit vectors on a plane, so that those with a cosine near 1 lie together and few others do."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from cw2v._util.arrays import Array

TOGETHER = 0.25  # On a plane that runs from -1 to 1.
ALIKE, UNLIKE = 0.98, 0.7  # cosines


@dataclass(frozen=True)
class Plane:
    points: Array
    """Between -1 and 1."""
    behind: Array
    """In a projection, whether a word is on the far side of the plane."""

    @property
    def distances(self) -> Array:
        return distances(self.points)


def distances(points: Array) -> Array:
    return np.hypot(points[:, :1] - points[:, 0], points[:, 1:] - points[:, 1])


def framed(points: Array) -> Array:
    centred = points - (points.min(axis=0) + points.max(axis=0)) / 2
    # Filling the picture with words that all point one way would make them look unlike.
    return centred / max(np.abs(centred).max(), 0.75)


def unfold(points: Array, angles: Array) -> Array:
    """Move the points until their distances are near the angles, above all the small ones (SMACOF)."""
    weights = (angles + 0.05) ** -2.0
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(100):
        pulls = weights * angles / distances(points).clip(1e-6)
        points = inverse @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    return points


def false_pairs(plane: Plane, cosines: Array) -> Array:
    """Which pairs lie together without being alike."""
    return np.triu((plane.distances < TOGETHER) & (cosines < UNLIKE), 1)


def flatten(directions: Array) -> Plane:
    """A projection on the principal axes, or an unfolding of one if that is much truer.

    A projection never parts alike words, but lays the far side over the near. An unfolding does the opposite.
    """
    left, spread, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    points = np.pad(left * spread, [(0, 0), (0, 2)])[:, :3]
    points *= np.sign(points[np.abs(points).argmax(axis=0), range(3)])  # The same on any BLAS.
    best, cosines = Plane(framed(points[:, :2]), points[:, 2] < -1e-6), (directions @ directions.T).clip(-1, 1)
    to_beat = false_pairs(best, cosines).sum() / 2
    with threadpool_limits(1):
        for axes in ([0, 1], [0, 2], [1, 2]):
            if not to_beat:
                break
            plane = Plane(framed(unfold(points[:, axes], np.arccos(cosines))), np.zeros(len(points), dtype=bool))
            is_torn = (plane.distances[cosines > ALIKE] > TOGETHER).any()
            if not is_torn and (mistakes := false_pairs(plane, cosines).sum()) < to_beat:
                best, to_beat = plane, mistakes
    return best
