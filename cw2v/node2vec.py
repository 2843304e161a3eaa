"""node2vec: vectors from a graph."""

import os
import warnings
from typing import Any, Unpack

import numpy as np

from cw2v.arrays import Array, Key
from cw2v.config import Node2VecConfig
from cw2v.errors import CorpusError
from cw2v.evaluation.links import LinkScore, hold_out_edges, score_links
from cw2v.files import UTF8, Decoding
from cw2v.graph import Graph, Walks
from cw2v.model import Model
from cw2v.tables.frames import is_frame
from cw2v.training.call import Call, Options
from cw2v.training.schedule import default_graph_alpha, default_graph_epochs
from cw2v.training.sources import WalkSource


class Node2Vec(Model):
    """Skip-gram on biased random walks. Given a graph, it trains.

    The graph is a `Graph`, a NetworkX graph, a SciPy sparse matrix, or an undirected edge list: a path or a data frame.

    The settings are those of `cw2v.config.Node2VecConfig`: walk_length=80, num_walks=10, p=1, q=1,
    vector_size=128, window=10, and the rest of `Word2Vec`'s. Every epoch has fresh walks.

    >>> triangles = [("a", "b"), ("b", "c"), ("c", "a"), ("x", "y"), ("y", "z"), ("z", "x")]
    >>> model = Node2Vec(Graph.from_edges(triangles), p=0.5, q=2)
    >>> sorted(node for node, _ in model.wv.most_similar("a", topn=2))
    ['b', 'c']
    """

    config_type = Node2VecConfig
    config: Node2VecConfig

    def __init__(self, graph: Any = None, *, comm: Any = None, **settings: Any) -> None:
        super().__init__(comm, **settings)
        if graph is not None:
            self.train(graph)

    @property
    def untrained(self) -> list[Key]:
        """The nodes that have had no edge to or from another. Their vectors mean nothing."""
        return self.vocabulary.seen.keys(self.vocabulary.members[self.vocabulary.counts == 0])

    def _default_alpha(self, epochs: int) -> float:
        return default_graph_alpha(self._state.mean_degree)

    def _default_epochs(self) -> int:
        return default_graph_epochs(len(self.vocabulary), self._state.mean_degree, self.num_walks * self.walk_length)

    def train(
        self,
        graph: Any,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        **options: Unpack[Options],
    ) -> tuple[int, int]:
        """Give the graph's new nodes vectors, and train on its walks. Returns (steps trained, walked).

        The other arguments are those of `Word2Vec.train`.
        """
        with self._calling(graph, epochs, start_alpha, end_alpha, options) as call:
            return self._absorb(graph, UTF8, call)

    def _absorb(self, data: Any, decoding: Decoding, call: Call) -> tuple[int, int]:
        graph = as_graph(data, decoding)
        isolated = graph.adjacency.isolated()
        if isolated.all():
            raise CorpusError("there is nothing to learn: the graph has no edge between two different nodes")
        walks = Walks(graph.table, graph.adjacency, self.config)
        if self._ranks.size > 1 and not self._ranks.agree(walks.fingerprint()):
            raise CorpusError("the ranks have different graphs, but walks need the whole one: give each the same")
        visits = walks.visits(self.workers)
        steps = int(visits.sum())
        visits[isolated] = 0
        if not call.resumed:  # That has counted this graph already.
            self._admit(graph, visits, len(graph.adjacency.targets) / int((~isolated).sum()))
        rows = np.where(isolated, -1, (call.resumed or self._state).vocabulary.rows_of(graph.table))
        return self._fit(WalkSource(walks, steps, self._ranks), rows, call)

    def _admit(self, graph: Graph, visits: Array, mean_degree: float) -> None:
        self._state.adopt_added_keys()
        vocabulary = self.vocabulary.counted(graph.table, visits).admitted(self.min_count, self.max_final_vocab)
        if np.count_nonzero(vocabulary.counts) < 2:
            raise CorpusError(f"fewer than two nodes are visited min_count={self.min_count} times: lower it")
        self._grow(self._state, vocabulary)
        self._state.mean_degree = mean_degree
        if untrained := self.untrained:
            warnings.warn(
                f"{len(untrained):,} of {len(vocabulary):,} nodes, such as {untrained[0]!r}, have no edge to "
                "another node, so their vectors stay random; model.untrained lists them",
                stacklevel=5,
            )


def as_graph(source: Any, decoding: Decoding = UTF8) -> Graph:
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | os.PathLike) or is_frame(source):
        return Graph.from_edgelist(source, encoding=decoding.encoding, unicode_errors=decoding.errors or "strict")
    if hasattr(source, "is_directed"):
        return Graph.from_networkx(source)
    if hasattr(source, "tocsr"):
        return Graph.from_scipy(source)
    raise TypeError(f"expected a graph, not {source!r:.60}: make one with Graph.from_edges or Graph.from_scipy")


def evaluate_link_prediction(graph: Any, test_fraction: float = 0.2, **settings: Any) -> LinkScore:
    """Hide some edges, train `Node2Vec(**settings)` on the rest, and tell the hidden ones from non-edges."""
    model, graph = Node2Vec(**settings), as_graph(graph)
    split = hold_out_edges(graph, test_fraction, model.seed)
    model.train(split.remaining)
    return score_links(model.wv[graph.nodes], split)
