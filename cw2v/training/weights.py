"""The one owner of a model's matrices, and of their layout during training."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cw2v._native.constants import LINE
from cw2v._util.arrays import Array, row_blocks
from cw2v._util.signals import HeldSignals, raising_stops
from cw2v._util.threads import for_each
from cw2v.config import Config
from cw2v.training.tree import Tree
from cw2v.vectors.matrix import Matrix

OWN_SCORE = 6  # The most that an input row scores against the output row that starts from it.


@dataclass
class Weights:
    inputs: Matrix
    """A row for each key. `model.wv.vectors` publishes it."""
    outputs: dict[str, Array] = field(default_factory=dict)
    """By name: "output_weights", with a row for each key, under negative sampling, and "node_weights", with one for
    each inner node of `tree`, under hierarchical softmax. New keys get their rows when they are first trained."""
    tree: Tree | None = None

    @property
    def size(self) -> int:
        return self.inputs.array.shape[1]

    def unpadded(self) -> dict[str, Array]:
        """Each matrix by its name in the model file."""
        return {"vectors": self.inputs.array} | {name: rows[:, : self.size] for name, rows in self.outputs.items()}

    def combined(self) -> Array:
        """A new matrix: each input row plus its output row, less the mean of the output rows.

        An output row that is still zero, or missing, was never trained. It adds nothing, and is not in the mean.
        """
        outputs = self.unpadded().get("output_weights", self.inputs.array[:0])
        is_trained = np.asarray(outputs.any(axis=1))
        if not is_trained.any():
            raise ValueError("combined vectors need output rows: train the model with negative sampling first")
        mean = (outputs.sum(axis=0, dtype=np.float64) / np.count_nonzero(is_trained)).astype(np.float32)
        vectors = np.array(self.inputs.array, order="C")
        for block in row_blocks(*outputs.shape):
            vectors[block] += (outputs[block] - mean) * is_trained[block, None]
        return vectors

    def add_random_rows(self, count: int, seed: int) -> None:
        """Uniform in [-1 / size, 1 / size)."""
        first_row, vectors = len(self.inputs.array), np.empty((count, self.size), dtype=np.float32)

        def fill(block: slice) -> None:
            np.random.default_rng([seed, first_row + block.start]).random(out=vectors[block], dtype=np.float32)
            vectors[block] -= 0.5
            vectors[block] *= 2 / self.size

        if count:
            for_each(fill, row_blocks(count, self.size))
            self.inputs.append(vectors)

    def start_outputs(self, rows: Array, counts: Array) -> None:
        """Of these rows, start each output row that is still zero as its centred input row.

        A word's two rows point much the same way. Small data could not teach an output layer all that from nothing.
        """
        outputs, rows = self.unpadded()["output_weights"], rows[counts[rows] > 0]
        vectors, blocks = self.inputs.array, row_blocks(len(rows), self.size)
        mean = sum(vectors[rows[block]].sum(axis=0, dtype=np.float64) for block in blocks) / max(1, len(rows))
        spread = sum(np.square(vectors[rows[block]] - mean).sum() for block in blocks) / max(1, len(rows))
        for block in blocks if spread else ():
            unused = rows[block][~outputs[rows[block]].any(axis=1)]
            outputs[unused] = (vectors[unused] - mean) * min(1, OWN_SCORE / spread)

    @contextmanager
    def in_kernel_layout(
        self, counts: Array, config: Config, inputs: AbstractContextManager[Array] | None = None
    ) -> Iterator[list[Any]]:
        """The input, output and node rows (or None), padded to cache lines. `inputs` may give other input rows."""
        size, outputs = self.size, self.outputs
        with inputs or self._padded_inputs(len(counts)) as input_rows:
            try:
                if config.negative:
                    outputs["output_weights"] = padded(outputs.get("output_weights"), len(counts), size)
                if config.hs:
                    self.tree = self.tree.grown(counts) if self.tree else Tree.huffman(counts)
                    outputs["node_weights"] = padded(outputs.get("node_weights"), len(counts) - 1, size)
                in_use = {"output_weights": config.negative, "node_weights": config.hs}
                yield [input_rows, *(outputs[name] if is_used else None for name, is_used in in_use.items())]
            finally:
                with HeldSignals(*raising_stops()):  # Rows that are half moved would be wrong.
                    self.outputs = {name: compacted(rows, size) for name, rows in outputs.items()}

    @contextmanager
    def _padded_inputs(self, keys: int) -> Iterator[Array]:
        """Meanwhile `inputs` has a view of them."""
        size = self.size
        inputs = padded(self.inputs.array, keys, size)
        self.inputs.set(view := inputs[:, :size], is_lent=False)
        try:
            yield inputs
        finally:
            with HeldSignals(*raising_stops()):
                if self.inputs.array is view:
                    self.inputs.make_contiguous(lambda: compacted(inputs, size))


def padded_size(size: int) -> int:
    return -(-size // LINE) * LINE


def padded(matrix: Array | None, rows: int, size: int) -> Array:
    """The matrix with each row on cache lines of its own, copied if need be, with zeros for the rows that it lacks."""
    stride = padded_size(size)
    is_aligned = matrix is not None and matrix.flags.carray and matrix.ctypes.data % (4 * LINE) == 0
    if matrix is not None and is_aligned and matrix.shape == (rows, stride):
        return matrix
    memory = np.zeros(rows * stride + LINE, dtype=np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % LINE
    result = memory[skip : skip + rows * stride].reshape(rows, stride)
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
