"""Adjacency in compressed sparse rows."""

import warnings
from dataclasses import dataclass

import numpy as np

from cw2v._util.arrays import Array
from cw2v.errors import CorpusError


@dataclass(frozen=True)
class Adjacency:
    """Node i's edges are numbers offsets[i] to offsets[i + 1], in order of target."""

    offsets: Array
    targets: Array
    weights: Array | None
    directed: bool

    @classmethod
    def from_pairs(cls, nodes: int, pairs: Array, weights: Array | None, directed: bool) -> Adjacency:
        """Repeats of an edge make one edge, with the largest of their weights. Weight 0 is no edge."""
        if weights is not None:
            if len(bad := np.flatnonzero(~((weights >= 0) & (weights < np.inf)))):
                raise CorpusError(f"edge {bad[0] + 1} has the weight {weights[bad[0]]}, not a number from 0 up")
            if not weights.all():
                pairs, weights = pairs[weights > 0], weights[weights > 0]
        sides = [(0, 1)] if directed else [(0, 1), (1, 0)]
        codes: Array = np.empty((len(sides), len(pairs)), dtype=np.int64)
        for side, (source, target) in enumerate(sides):  # In place, since these arrays are the peak.
            codes[side] = pairs[:, source]
            codes[side] <<= 32
            codes[side] |= pairs[:, target]
        codes = codes.ravel()
        weights = None if weights is None or not len(weights) else weights.take(codes.argsort(), mode="wrap")
        codes.sort()
        is_first = np.ones(len(codes), dtype=bool)
        is_first[1:] = codes[1:] != codes[:-1]
        if weights is not None:
            if (~is_first[1:] & (weights[1:] != weights[:-1])).any():
                warnings.warn("some edges are listed with several weights: each keeps its largest", stacklevel=4)
                weights = np.maximum.reduceat(weights, np.flatnonzero(is_first))
            else:
                weights = weights[is_first]
        rows = np.searchsorted(codes, np.arange(nodes + 1, dtype=np.int64) << 32)
        offsets = rows - np.searchsorted(np.flatnonzero(~is_first), rows)
        codes = codes.astype(np.int32)
        return cls(offsets.astype(np.int64), codes[is_first], weights, directed)

    @property
    def nodes(self) -> int:
        return len(self.offsets) - 1

    def sources(self) -> Array:
        """The source of each edge."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), np.diff(self.offsets))

    def degrees(self) -> Array:
        """The edges at each node, in either direction."""
        leaving = np.diff(self.offsets)
        return leaving + np.bincount(self.targets, minlength=self.nodes) if self.directed else leaving

    def edges(self) -> tuple[Array, Array | None]:
        """(source, target) rows and their weights. An undirected edge comes once."""
        pairs = np.column_stack([self.sources(), self.targets])
        once = self.directed | (pairs[:, 0] <= pairs[:, 1])
        return pairs[once], None if self.weights is None else self.weights[once]

    def isolated(self) -> Array:
        """Whether each node lacks any edge to or from another node."""
        sources, alone = self.sources(), np.ones(self.nodes, dtype=bool)
        between = sources != self.targets
        alone[sources[between]] = alone[self.targets[between]] = False
        return alone

    def relative_weights(self) -> Array | None:
        """Each weight over the largest of its source's, or None if all are equal."""
        if self.weights is None or self.weights.min() == self.weights.max():
            return None
        degrees = np.diff(self.offsets)
        largest = np.maximum.reduceat(self.weights, self.offsets[:-1][degrees > 0])
        return self.weights / np.repeat(largest, degrees[degrees > 0])
