"""A graph with keys for nodes."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v.arrays import Array, Key, PathLike
from cw2v.config import WalkConfig
from cw2v.errors import CorpusError
from cw2v.graph.csr import Adjacency
from cw2v.graph.edge_list import read_edge_list
from cw2v.graph.walks import Walks


class Graph:
    """Nodes and edges, directed or not, weighted or not. Make one with a `from_` method.

    An edge that is listed several times (in either direction, if undirected) is one edge, with the
    largest of its weights. A weight of 0 is no edge, but its nodes are kept.

    >>> graph = Graph.from_edges([("a", "b"), ("b", "c")], directed=True)
    >>> sorted(graph.walks(num_walks=1))
    [['a', 'b', 'c'], ['b', 'c'], ['c']]
    """

    def __init__(self, table: KeyTable, pairs: Array, weights: Array | None, directed: bool) -> None:
        self.table = table
        self.adjacency = Adjacency.from_pairs(len(table), pairs, weights, bool(directed))

    @classmethod
    def from_edgelist(
        cls,
        path: PathLike,
        directed: bool = False,
        *,
        weighted: bool | None = None,
        header: bool | None = None,
        delimiter: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Read `source target [weight]` lines. Nodes are strings. Options left None are told from the file."""
        return cls(*read_edge_list(path, weighted, header, delimiter, encoding), directed)

    @classmethod
    def from_edges(cls, edges: Any, directed: bool = False, *, weights: Any = None, nodes: Iterable[Key] = ()) -> Self:
        """From (source, target) or (source, target, weight) rows: an iterable, an array or a data frame.

        `nodes` adds nodes that may have no edge.
        """
        table = KeyTable()
        table.add_keys(nodes)
        rows = np.asarray(edges) if hasattr(edges, "columns") else edges
        if isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf":
            pairs, own_weights = numeric_edges(rows, table)
        else:
            pairs, own_weights = listed_edges(rows, table)
        weights = own_weights if weights is None else np.asarray(weights, dtype=np.float64)
        if weights is not None and weights.shape != (len(pairs),):
            raise CorpusError(f"there are {len(pairs)} edges but {weights.size} weights")
        return cls(table, pairs, weights, directed)

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight") -> Self:
        """From any NetworkX graph. `weight` names the edges' attribute, which is 1 where it is missing."""
        edges = graph.edges() if weight is None else graph.edges(data=weight, default=1)
        return cls.from_edges(edges, graph.is_directed(), nodes=graph.nodes)

    @classmethod
    def from_scipy(cls, matrix: Any, directed: bool | None = None, *, nodes: Iterable[Key] | None = None) -> Self:
        """From a square matrix of weights, sparse or dense. It is directed unless it is symmetric.

        The nodes are its row numbers, or else `nodes`.
        """
        from scipy import sparse

        matrix = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        table = KeyTable()
        table.add_keys(range(matrix.shape[0]) if nodes is None else nodes)
        if matrix.shape != (len(table), len(table)):
            raise CorpusError(f"{len(table)} distinct nodes need a square matrix of that size, not {matrix.shape}")
        entries = matrix.tocoo()
        directed = bool((matrix != matrix.T).nnz) if directed is None else directed
        return cls(table, np.column_stack([entries.row, entries.col]), entries.data, directed)

    @cached_property
    def nodes(self) -> list[Key]:
        """The keys, in order of first appearance."""
        return self.table.keys()

    @property
    def directed(self) -> bool:
        """Whether edges lead one way only."""
        return self.adjacency.directed

    @property
    def weighted(self) -> bool:
        """Whether edges have weights."""
        return self.adjacency.weights is not None

    @cached_property
    def edge_count(self) -> int:
        """The number of distinct edges."""
        return len(self.adjacency.edges()[0])

    def edges(self) -> list[tuple[Key, Key, float]]:
        """(source, target, weight) for each edge."""
        pairs, weights = self.adjacency.edges()
        values = [1.0] * len(pairs) if weights is None else weights.tolist()
        return [(self.nodes[a], self.nodes[b], value) for (a, b), value in zip(pairs.tolist(), values, strict=True)]

    def walks(
        self,
        walk_length: int = WalkConfig.walk_length,
        num_walks: int = WalkConfig.num_walks,
        p: float = WalkConfig.p,
        q: float = WalkConfig.q,
        seed: int = WalkConfig.seed,
    ) -> Walks:
        """`num_walks` walks from each node, of up to `walk_length` nodes. They are made as they are used."""
        settings = WalkConfig(walk_length=walk_length, num_walks=num_walks, p=p, q=q, seed=seed)
        return Walks(self.table, self.adjacency, settings)

    def __len__(self) -> int:
        """The number of nodes."""
        return len(self.table)

    def __repr__(self) -> str:
        kind = ("directed" if self.directed else "undirected") + (", weighted" if self.weighted else "")
        return f"<Graph: {len(self):,} nodes, {self.edge_count:,} edges, {kind}>"


def numeric_edges(rows: Array, table: KeyTable) -> tuple[Array, Array | None]:
    if rows.ndim != 2 or rows.shape[1] not in (2, 3):
        raise CorpusError(f"an array of edges has a row for each, and 2 or 3 columns, not the shape {rows.shape}")
    ends = rows[:, :2]
    # Beside a column of weights the ids become floats, which are exact only up to a point.
    limit = 2 ** (np.finfo(rows.dtype).nmant + 1) if rows.dtype.kind == "f" else 2**63 - 1
    if len(bad := np.flatnonzero(~((np.abs(ends) < limit) & (np.round(ends) == ends)).all(axis=1))):
        raise CorpusError(
            f"edge {bad[0] + 1} is {ends[bad[0]].tolist()}, but an array of {rows.dtype} can only hold nodes "
            f"that are whole numbers below {limit:,}: pass a list of tuples"
        )
    pairs = table.add_integers(ends.astype(np.int64).ravel()).reshape(-1, 2)
    return pairs, rows[:, 2].astype(np.float64) if rows.shape[1] == 3 else None


def listed_edges(rows: Iterable[Any], table: KeyTable) -> tuple[Array, Array | None]:
    ids: dict[Key, int] = {key: number for number, key in enumerate(table.keys())}
    ends: list[int] = []
    weights: list[float] = []
    for number, row in enumerate(rows, 1):
        try:
            if isinstance(row, str | bytes):
                raise ValueError("split it first")
            source, target, *rest = row
            (weight,) = rest or [1]
            weights.append(float(weight))
            for key in (source, target):
                if key not in ids:
                    if key is None or key != key:
                        raise ValueError("a node is missing")
                    ids[key] = int(table.add_keys([key])[0])
                ends.append(ids[key])
        except (TypeError, ValueError) as error:
            expected = "(source, target) or (source, target, weight)"
            raise CorpusError(f"edge {number} is {row!r:.80}, but must be {expected}: {error}") from None
    weighted = any(weight != 1 for weight in weights)
    return np.array(ends, dtype=np.int32).reshape(-1, 2), np.array(weights) if weighted else None
