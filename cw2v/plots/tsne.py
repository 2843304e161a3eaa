"""t-SNE for thousands of points, where scikit-learn's takes minutes. A point is a complex number.

Each point attracts its nearest by cosine. All repel each other, which is a convolution, and is done on a grid by FFT.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import fft

from cw2v._util.arrays import Array
from cw2v.vectors.search import nearest_rows

NEIGHBOURS = 15
# Steps, the factor on attraction, momentum and the widest cell. Points clump on a coarse grid, and a fine one is slow.
PHASES = ((100, 12, 0.5, 1), (300, 1, 0.8, 1), (50, 1, 0.8, 0.3))
FEWEST_CELLS, MOST_CELLS = 64, 512  # Along a side.
LONGEST_STEP = 5


@lru_cache(maxsize=1)
def spectra(cells: int, width: float) -> tuple[Array, Array]:
    """Of the similarity and of the force between cells, on a grid twice as wide, so that nothing wraps around."""
    steps = fft.fftfreq(2 * cells, 1 / (2 * cells * width)).astype(np.float32)
    gaps = steps[:, None] + 1j * steps
    similarity = 1 / (1 + np.abs(gaps) ** 2)
    return fft.fft2(similarity).real, fft.fft2(gaps * similarity**2)


def repulsion(points: Array, widest: float) -> Array:
    places = np.stack([points.real - points.real.min(), points.imag - points.imag.min()])
    span = float(places.max()) + 1e-9
    cells = int(np.clip(16 * math.ceil((span / widest + 2) / 16), FEWEST_CELLS, MOST_CELLS))
    width = widest * 1.2 ** math.ceil(math.log(span / (cells - 2) / widest, 1.2))  # Rounded, for the cache.
    (x, y), (row, column) = np.modf(places / width)
    corners = (row * cells + column).astype(np.int64) + np.array([[0], [1], [cells], [cells + 1]])
    shares = np.stack([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
    density = np.bincount(corners.ravel(), shares.ravel(), cells**2).reshape(cells, cells).astype(np.float32)
    spectrum, (similarity, force) = fft.fft2(density, (2 * cells, 2 * cells)), spectra(cells, width)
    total = (np.abs(spectrum) ** 2 * similarity).mean()
    field = fft.ifft2(spectrum * force, overwrite_x=True)[:cells, :cells].ravel()
    return (field[corners] * shares).sum(axis=0) / total


def attraction(points: Array, near: Array, weights: Array) -> Array:
    gaps = points[near] - points[:, None]
    pulls = gaps * (weights / (1 + gaps.real**2 + gaps.imag**2))
    forces = pulls.sum(axis=1)
    np.subtract.at(forces, near.ravel(), pulls.ravel())
    return forces


def spread_out(vectors: Array, start: Array) -> Array:
    """A row of two coordinates for each vector. `start` has the first ones, close to 0."""
    rows = np.arange(len(vectors))
    near = nearest_rows(vectors, rows, rows, NEIGHBOURS)[0]
    weights = 1 / np.arange(2, NEIGHBOURS + 2, dtype=np.float32)
    weights /= 2 * len(rows) * weights.sum()
    coordinates = np.array(start, dtype=np.float32, order="C")
    points = coordinates.view(np.complex64)[:, 0]
    for steps, factor, momentum, widest in PHASES:
        speed, gains = np.zeros_like(coordinates), np.ones_like(coordinates)
        for _ in range(steps):
            forces = factor * attraction(points, near, weights) + repulsion(points, widest)
            forces = forces.astype(np.complex64).view(np.float32).reshape(-1, 2)
            gains = np.where(forces * speed > 0, gains + 0.2, gains * 0.8).clip(0.01)
            speed = (momentum * speed + len(rows) / factor * gains * forces).clip(-LONGEST_STEP, LONGEST_STEP)
            coordinates += speed
            coordinates -= coordinates.mean(axis=0)
    return coordinates.astype(np.float64)
