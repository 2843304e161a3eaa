"""Everything that a model has learnt, and its place in the model file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cw2v._native.keytable import from_packed
from cw2v.arrays import Array, PathLike, first_bad_row
from cw2v.config import Config
from cw2v.formats.model_file import ModelFile, key_arrays, require, write_model_file
from cw2v.saving import check_writable
from cw2v.signals import HeldSignals, raising_stops
from cw2v.spool import contiguous
from cw2v.training.driver import Epoch
from cw2v.training.tree import Tree
from cw2v.training.weights import OutputLayer, compacted, initial_vectors, padded
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary

NUMBERS: dict[str, Any] = {"run_start": int, "corpus_count": int, "corpus_total_words": int, "mean_degree": float}


@dataclass
class State:
    wv: KeyedVectors
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    layer: OutputLayer = field(default_factory=OutputLayer)
    history: list[Epoch] = field(default_factory=list)
    frozen: Array = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """The rows whose vectors must not move."""
    run_start: int = 0
    """Where the latest training began in `history`."""
    corpus_count: int = 0
    corpus_total_words: int = 0
    mean_degree: float = 0.0

    def adopt_added_keys(self) -> None:
        """Bring keys that the user added to `wv` into the vocabulary, whose rows must match."""
        keys, known = self.wv.index_to_key, len(self.vocabulary)
        if keys[:known] != self.vocabulary.keys or len(self.wv.vectors) != len(keys):
            raise ValueError(
                "the keys or rows of model.wv were removed, renamed or reordered, and no longer match "
                "the model; model.wv.save still saves the vectors"
            )
        if len(keys) > known:
            self.vocabulary = self.vocabulary.extended(keys[known:])
            self.wv.counts = self.vocabulary.counts

    def grow(self, vocabulary: Vocabulary, seed: int) -> None:
        """Take a vocabulary that starts with the present keys, and give the others random vectors."""
        old, new = len(self.wv), len(vocabulary) - len(self.wv)
        if new:
            self.wv._append(vocabulary.keys[old:], initial_vectors(old, new, self.wv.vector_size, seed))
        self.vocabulary, self.wv.counts = vocabulary, vocabulary.counts

    @contextmanager
    def in_kernel_layout(self, config: Config, may_be_seen: bool) -> Iterator[Array]:
        """Pad every matrix while the kernel works, and give the input one. `wv` has a view without the padding.

        The padding is then removed in place, unless a callback may have seen that view and kept it.
        """
        size = config.vector_size
        inputs = padded(self.wv.vectors, len(self.wv), size)
        self.wv.vectors = view = inputs[:, :size]
        try:
            self.layer.prepare(self.vocabulary.counts, config)
            yield inputs
        finally:
            with HeldSignals(*raising_stops()):  # Rows that are half moved would be wrong.
                if self.wv.vectors is view:
                    self.wv.vectors = np.ascontiguousarray(view) if may_be_seen else compacted(inputs, size)
                self.layer.compact(size)

    def matrices(self) -> dict[str, Array]:
        matrices = {"output_weights": self.layer.output_weights, "node_weights": self.layer.node_weights}
        return {name: matrix[:, : self.wv.vector_size] for name, matrix in matrices.items() if matrix is not None}

    @property
    def nbytes(self) -> int:
        """Of the weights that are in memory."""
        return sum(m.nbytes for m in (self.wv.vectors, *self.matrices().values()) if not isinstance(m, np.memmap))

    def check_finite(self) -> None:
        if (row := first_bad_row(self.wv.vectors)) is not None:
            raise ValueError(f"the vector of {self.wv.index_to_key[row]!r} holds NaN or infinity: replace it")
        for name, matrix in self.matrices().items():
            if (row := first_bad_row(matrix)) is not None:
                raise ValueError(f"row {row} of the model's {name} holds NaN or infinity: train a new model")

    def to_file(self) -> tuple[dict[str, Any], dict[str, Array]]:
        self.adopt_added_keys()
        arrays = self.wv._arrays() | self.matrices() | key_arrays("seen", self.vocabulary.seen.packed())
        arrays |= {
            "seen.counts": self.vocabulary.seen_counts,
            "seen.members": self.vocabulary.members,
            "frozen": self.frozen,
        }
        if self.layer.tree:
            arrays |= {f"tree.{name}": links for name, links in vars(self.layer.tree).items()}
        numbers = {name: getattr(self, name) for name in NUMBERS}
        return {"history": [vars(epoch) for epoch in self.history], "numbers": numbers}, arrays

    def save(self, path: PathLike, description: dict[str, Any]) -> None:
        (own, arrays), folder = self.to_file(), check_writable(path).parent
        # While training runs the matrices are padded, and there may be no memory for a second copy.
        arrays |= {name: contiguous(array, folder) for name, array in arrays.items() if array.ndim == 2}
        write_model_file(path, description | own, arrays)

    @classmethod
    def from_file(cls, file: ModelFile, size: int) -> "State":
        wv = KeyedVectors._from_file(file)
        require(wv.vector_size == size, "its vectors are not of its vector_size")
        seen = from_packed(*file.packed_keys("seen"))
        counts = file.array("seen.counts", "I64", len(seen))
        require((counts >= 0).all() and counts.sum(dtype=np.float64) < 2.0**62, "a count is out of range")
        vocabulary = Vocabulary(seen, counts, file.array("seen.members", "I64", len(wv)))
        require(vocabulary.keys == wv.index_to_key, "its vocabulary does not match its vectors")
        layer = OutputLayer()
        if "output_weights" in file:
            layer.output_weights = file.array("output_weights", "F32", None, size)
            require(len(layer.output_weights) <= len(wv), "output_weights has too many rows")
        if "node_weights" in file:
            layer.node_weights = file.array("node_weights", "F32", None, size)
            nodes = len(layer.node_weights)
            leaf_links = file.array("tree.leaf_links", "I64", nodes + 1)
            layer.tree = Tree(leaf_links, file.array("tree.node_links", "I64", nodes))
            require(nodes < len(wv) and layer.tree.is_valid(), "its tree is not a tree over its keys")
        require(layer.tree or "tree.leaf_links" not in file, "its tree has no weights")
        history = [Epoch(**epoch) for epoch in file.description["history"]]
        figures = [figure for epoch in history for figure in vars(epoch).values()]
        require(all(isinstance(x, int | float) and not abs(x) >= 2**63 for x in figures), "its history is not numbers")
        numbers = {name: kind(file.description["numbers"][name]) for name, kind in NUMBERS.items()}
        require(all(0 <= number < 2**63 for number in numbers.values()), "a number is out of range")
        frozen = file.array("frozen", "I64", None)
        require(((frozen >= 0) & (frozen < len(wv))).all(), "a frozen row is out of range")
        return cls(wv, vocabulary, layer, history, frozen, **numbers)
