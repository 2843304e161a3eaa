"""A model's matrices, and their layout during training."""

from dataclasses import dataclass

import numpy as np

from cw2v.arrays import Array, is_padded, padded_zeros, row_blocks
from cw2v.config import Config
from cw2v.threads import for_each
from cw2v.training.tree import Tree


def initial_vectors(first_row: int, rows: int, size: int, seed: int) -> Array:
    """Uniform in [-1 / size, 1 / size)."""
    vectors = np.empty((rows, size), dtype=np.float32)

    def fill(block: slice) -> None:
        np.random.default_rng([seed, first_row + block.start]).random(out=vectors[block], dtype=np.float32)
        vectors[block] -= 0.5
        vectors[block] *= 2 / size

    for_each(fill, row_blocks(rows, size))
    return vectors


def padded(matrix: Array | None, rows: int, size: int) -> Array:
    """The matrix in the kernel's layout, copied if need be, with zeros for the rows that it lacks."""
    if matrix is not None and len(matrix) == rows and is_padded(matrix):
        return matrix
    result = padded_zeros(rows, size)
    if matrix is not None:
        for_each(lambda block: np.copyto(result[block, :size], matrix[block, :size]), row_blocks(len(matrix), size))
    return result


def compacted(matrix: Array, size: int) -> Array:
    """A padded matrix without its padding, in the same memory. This scrambles other views of it."""
    if matrix.shape[1] == size:
        return matrix
    result = matrix.reshape(-1)[: len(matrix) * size].reshape(-1, size)
    for block in row_blocks(len(matrix), size):
        result[block] = matrix[block, :size]  # NumPy buffers a copy that overlaps.
    return result


@dataclass
class OutputLayer:
    """What training needs beside the vectors. Rows are padded while it runs; new keys get theirs then."""

    output_weights: Array | None = None
    """A row for each key, under negative sampling."""
    node_weights: Array | None = None
    """A row for each inner node of `tree`, under hierarchical softmax."""
    tree: Tree | None = None

    def prepare(self, counts: Array, config: Config) -> None:
        """Put what these settings train into the kernel's layout, with a row for every key."""
        if config.negative:
            self.output_weights = padded(self.output_weights, len(counts), config.vector_size)
        if config.hs:
            self.tree = self.tree.grown(counts) if self.tree else Tree.huffman(counts)
            self.node_weights = padded(self.node_weights, len(counts) - 1, config.vector_size)

    def in_use(self, config: Config) -> tuple[Array | None, Array | None]:
        """The output and the node weights, if these settings train them."""
        return self.output_weights if config.negative else None, self.node_weights if config.hs else None

    def compact(self, size: int) -> None:
        for name in ("output_weights", "node_weights"):
            if (matrix := getattr(self, name)) is not None:
                setattr(self, name, compacted(matrix, size))
