"""A graph with keys for nodes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, Unpack

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Key
from cw2v.config import WalkConfig
from cw2v.errors import CorpusError
from cw2v.graph.columns import Asked
from cw2v.graph.csr import Adjacency
from cw2v.graph.edge_list import read_adjacency_list, read_edges
from cw2v.graph.edges import Edges
from cw2v.graph.listed import has_multigraph_keys, listed_edges, numeric_edges
from cw2v.graph.walks import Walks
from cw2v.tables import Column, Layout, Request
from cw2v.tables.frames import is_frame


class Graph:
    """Nodes and edges, directed or not, weighted or not. Make one with a `from_` method.

    An edge that is listed several times (in either direction, if undirected) is one edge, with the
    largest of its weights. A weight of 0 is no edge, but its nodes are kept.

    >>> graph = Graph.from_edges([("a", "b"), ("b", "c")], directed=True)
    >>> sorted(graph.walks(num_walks=1))
    [['a', 'b', 'c'], ['b', 'c'], ['c']]
    """

    def __init__(self, edges: Edges, directed: bool) -> None:
        self.table = edges.table
        self.adjacency = Adjacency.from_pairs(len(edges.table), edges.pairs, edges.weights, bool(directed))

    @classmethod
    def from_edgelist(
        cls,
        path: Any,
        directed: bool = False,
        *,
        source: Column = None,
        target: Column = None,
        weight: Column = None,
        weighted: bool | None = None,
        two_sided: bool | None = None,
        **layout: Unpack[Layout],
    ) -> Self:
        """Read a table with an edge in each row, or a Matrix Market file. Nodes from text are strings.

        Columns go by name or number. With `two_sided`, sources and targets are different nodes, whose keys are
        `COLUMN:ID`. The layout is `header`, `delimiter`, `quoted`, `comments`, `encoding` and `unicode_errors`.
        """
        asked = Asked(source, target, weight, weighted)
        return cls(read_edges(path, asked, two_sided, Request(**layout), directed), directed)

    @classmethod
    def from_adjlist(cls, path: Any, directed: bool = False, **layout: Unpack[Layout]) -> Self:
        """Read `node neighbour neighbour ...` lines. Nodes are strings. The layout is as for `from_edgelist`."""
        return cls(read_adjacency_list(path, Request(**layout)), directed)

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        directed: bool = False,
        *,
        source: Column = None,
        target: Column = None,
        weight: Column = None,
        weighted: bool | None = None,
        two_sided: bool | None = None,
        weights: Any = None,
        nodes: Iterable[Key] = (),
    ) -> Self:
        """From (source, target) or (source, target, weight) rows, or from a data frame, which is read as its file is.

        `weights` gives a weight for each row, in place of a column. `nodes` adds nodes that may have no edge.
        """
        asked = Asked(source, target, weight, weighted if weights is None else False)
        if is_table(edges) or (source, target, weight) != (None, None, None):
            found = read_edges(edges, asked, two_sided, Request(), directed)
        else:
            is_numeric = isinstance(edges, np.ndarray) and edges.dtype.kind in "iuf"
            has_weights = asked.weighted is not False and not has_multigraph_keys(edges)
            found = numeric_edges(edges) if is_numeric else listed_edges(edges, has_weights)
            found = replace(found, weights=found.weights if has_weights else None)
            found = found.two_sided() if two_sided else found
        if weights is not None:
            found = replace(found, weights=np.asarray(weights, dtype=np.float64))
            if np.shape(weights) != (len(found.pairs),):
                raise CorpusError(f"there are {len(found.pairs)} edges but {np.size(weights)} weights")
        return cls(found.after(nodes), directed)

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight") -> Self:
        """From any NetworkX graph. `weight` names the edges' attribute, which is 1 where it is missing."""
        if weight not in (None, "weight"):
            present = {name for *_, attributes in graph.edges(data=True) for name in attributes}
            if graph.number_of_edges() and weight not in present:
                raise CorpusError(f"no edge has the attribute {weight!r}; they have {sorted(map(str, present))!r:.200}")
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
        return cls(Edges(table, np.column_stack([entries.row, entries.col]), entries.data), directed)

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

    def renamed(self, keys: list[Key]) -> Self:
        """A copy with these keys in place of `nodes`. Equal ones merge."""
        table, (pairs, weights) = KeyTable(), self.adjacency.edges()
        return type(self)(Edges(table, table.add_keys(keys)[pairs], weights), self.directed)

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


def is_table(edges: Any) -> bool:
    """Whether edges have columns with names, as opposed to positions."""
    has_fields = isinstance(edges, np.ndarray) and edges.dtype.names is not None
    has_dicts = isinstance(edges, list) and bool(edges) and isinstance(edges[0], Mapping)
    has_columns = isinstance(edges, dict) and all(isinstance(name, str) for name in edges) and bool(edges)
    return is_frame(edges) or has_fields or has_dicts or has_columns or isinstance(edges, str | os.PathLike)
