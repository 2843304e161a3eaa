"""Rotating one set of vectors onto another."""

import warnings

import numpy as np

from cw2v._util.arrays import Array, row_blocks
from cw2v.vectors.search import unit


def best_rotation(source: Array, source_rows: Array, target: Array, target_rows: Array) -> Array:
    """The orthogonal matrix that brings the paired rows' directions closest (orthogonal Procrustes)."""
    size = source.shape[1]
    if size != target.shape[1]:
        raise ValueError(f"cannot align vectors of size {size} with vectors of size {target.shape[1]}")
    if not len(source_rows):
        raise ValueError("cannot align sets that share no key")
    if len(source_rows) < size:
        message = f"{len(source_rows)} shared keys fix only part of a rotation in {size} dimensions"
        warnings.warn(message, stacklevel=3)
    overlap = np.zeros((size, size))
    for block in row_blocks(len(source_rows), size):
        overlap += unit(source[source_rows[block]]).T @ unit(target[target_rows[block]])
    left, _, right = np.linalg.svd(overlap)
    return (left @ right).astype(np.float32)
