"""node2vec: vectors from a graph."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from cw2v._util.arrays import Array, Key, equal_part
from cw2v._util.files import UTF8, Decoding
from cw2v._util.group import Group
from cw2v.config import Config, Node2VecConfig
from cw2v.errors import CorpusError, UnknownKeyError
from cw2v.evaluation.links import LinkScore, hold_out_edges, score_links
from cw2v.graph import Graph, Walks
from cw2v.graph.edges import sides
from cw2v.models import defaults
from cw2v.models.base import Call, Model, Options
from cw2v.models.recommending import Rows
from cw2v.models.suggesting import suggest
from cw2v.tables.frames import is_frame
from cw2v.training.batches import Batches
from cw2v.training.state import State
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary


@dataclass
class WalkBatches(Batches):
    """Fresh walks, made by the thread that trains on them. `ids` are the numbers of this process's walks."""

    walks: Walks

    def count(self, length: int) -> int:
        return max(1, min(-(-self.tokens // length), len(self.ids)))

    def batch(self, epoch: int, number: int, count: int) -> tuple[Array, int, int]:
        numbers = self.ids[equal_part(len(self.ids), number, count)]
        ids = self.walks.stream(slice(numbers.start, numbers.stop), epoch)
        return ids, 0, len(ids)


class WalkedGraph:
    """A graph as a `Dataset`. A node's count is how often an epoch's walks visit it."""

    steps: tuple[Any, ...] = ()
    is_events = True

    def __init__(self, graph: Graph, config: Node2VecConfig, group: Group, workers: int) -> None:
        self._config, self._group, self._is_isolated = config, group, graph.adjacency.isolated()
        if self._is_isolated.all():
            raise CorpusError("there is nothing to learn: the graph has no edge between two different nodes")
        self._walks = Walks(graph.table, graph.adjacency, config)
        if group.size > 1 and not group.agree(self._walks.fingerprint()):
            raise CorpusError("the ranks have different graphs, but walks need the whole one: give each the same")
        self._visits, self._degrees = self._walks.visits(workers), graph.adjacency.degrees()
        mean_degree = len(graph.adjacency.targets) / int((~self._is_isolated).sum())
        self.numbers = {"mean_degree": mean_degree}

    def count(self, known: Vocabulary, is_new: bool) -> Vocabulary:
        table, (seen, counts, _) = self._walks.table, known.census()
        is_skipped = self._is_isolated if is_new else self._is_isolated | (np.append(counts, 0)[seen.ids_of(table)] > 0)
        min_count, limit = self._config.min_count, self._config.max_final_vocab
        vocabulary = known.counted(table, np.where(is_skipped, 0, self._visits), min_count, limit)
        if np.count_nonzero(vocabulary.counts) < 2:
            raise CorpusError(f"fewer than two nodes are visited min_count={min_count} times: lower it")
        if untrained := unvisited(vocabulary):
            warnings.warn(
                f"{len(untrained):,} of {len(vocabulary):,} nodes, such as {untrained[0]!r}, have no edge to "
                "another node, so their vectors stay random; model.untrained lists them",
                stacklevel=5,
            )
        return vocabulary

    def _rows(self, vocabulary: Vocabulary) -> Array:
        return np.where(self._is_isolated, -1, vocabulary.rows_of(self._walks.table))

    def _by_row(self, values: Array, vocabulary: Vocabulary) -> Array:
        result = np.zeros(len(vocabulary) + 1, dtype=np.int64)  # The last is for nodes without a row.
        result[self._rows(vocabulary)] = values
        return result[:-1]

    def amounts(self, vocabulary: Vocabulary) -> Array:
        """A node's edges. Its visits would not do, since a node with one edge starts as many walks as any."""
        return self._by_row(self._degrees, vocabulary)

    def batches(self, vocabulary: Vocabulary) -> Batches:
        walks, group, visits = self._walks, self._group, self._by_row(self._visits, vocabulary)
        ours = range(len(walks))[equal_part(len(walks), group.rank, group.size)]
        tokens = int(self._visits.sum()) // group.size
        return WalkBatches(ours, self._rows(vocabulary), visits, tokens, walks.fingerprint, walks)


def unvisited(vocabulary: Vocabulary) -> list[Key]:
    return [vocabulary.keys[row] for row in np.flatnonzero(vocabulary.counts == 0)]


class Node2Vec(Model):
    """Skip-gram on biased random walks. Given a graph, it trains.

    The graph is a `Graph`, a NetworkX graph, a SciPy sparse matrix, or an undirected edge list: a path or a data frame.

    The settings are those of `cw2v.config.Node2VecConfig`: `walk_length`, `num_walks`, `p` and `q`, and `Word2Vec`'s
    for training. Every epoch has fresh walks.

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
        return unvisited(self.vocabulary)

    @property
    def directed(self) -> bool:
        """Whether it has had a directed graph. Then an edge list for an update is read as directed too."""
        return bool(self._state.numbers.get("directed"))

    def _defaults(self, vocabulary: Vocabulary, numbers: dict[str, Any], config: Config) -> tuple[int, float]:
        return defaults.for_walks(len(vocabulary) * self.num_walks * self.walk_length, numbers.get("mean_degree", 0))

    def _read(self, data: Any, decoding: Decoding, state: State, is_first_run: bool) -> WalkedGraph:
        graph = as_graph(data, decoding, self.directed)
        check_sides(state.wv.index_to_key, graph)
        if keys := state.wv.vocabulary.respelt(graph.table):
            graph = graph.renamed(keys)
        walked = WalkedGraph(graph, self.config, self._group, self.workers)
        walked.numbers["directed"] = int(self.directed or graph.directed)
        return walked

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
        return self._fit(graph, Call(epochs, start_alpha, end_alpha), options)

    def suggest_links(self, graph: Any, nodes: Iterable[Key], topn: int = 10) -> dict[Key, list[tuple[Key, float]]]:
        """For each of these nodes, the (node, score) pairs that it is likeliest to gain an edge to.

        None has that edge in `graph` already, and in a two-sided graph all are on the other side. The score blends
        the cosine with shared neighbours, so it also serves nodes that the model has not met.
        """
        if topn < 1:
            raise ValueError(f"topn must be 1 or more, not {topn}")
        graph, lookup = as_graph(graph, UTF8, self.directed), Rows(self.wv)
        check_sides(self.wv.index_to_key, graph)
        keys, rows = graph.nodes, np.fromiter(map(lookup.__getitem__, graph.nodes), np.int64)
        has_vector = np.append(self.vocabulary.counts, 0)[rows] > 0
        if not (self.history and has_vector.any()):
            raise ValueError(f"the model has been trained on none of the graph's nodes, such as {keys[0]!r}")
        in_graph = Rows(KeyedVectors.from_arrays(keys, np.empty((len(keys), 0))))
        asked = in_graph.listed(nodes)
        if missing := [node for node in asked if in_graph[node] < 0]:
            raise UnknownKeyError(f"the graph has no node {missing[0]!r}")
        queries = np.array([in_graph[node] for node in asked], dtype=np.int64)
        found, scores = suggest(graph, self.wv.vectors[rows] * has_vector[:, None], queries, topn)
        return {
            node: [(keys[other], score) for other, score in zip(*each, strict=True) if other >= 0]
            for node, *each in zip(asked, found.tolist(), scores.tolist(), strict=True)
        }


def as_graph(source: Any, decoding: Decoding = UTF8, directed: bool = False) -> Graph:
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | os.PathLike) or is_frame(source):
        errors = decoding.errors or "strict"
        return Graph.from_edgelist(source, directed, encoding=decoding.encoding, unicode_errors=errors)
    if hasattr(source, "is_directed"):
        return Graph.from_networkx(source)
    if hasattr(source, "tocsr"):
        return Graph.from_scipy(source)
    raise TypeError(f"expected a graph, not {source!r:.60}: make one with Graph.from_edges or Graph.from_scipy")


def check_sides(known: list[Key], graph: Graph) -> None:
    """Edges that were read without a two-sided model's names would meet none of its nodes."""
    if not (names := sides(known)):
        return
    strangers = [node for node in graph.nodes if str(node).partition(":")[0] not in names]
    if strangers and (len(strangers) == len(graph) or sides(graph.nodes)):
        raise CorpusError(
            f"the model's nodes are {' and '.join(f'{name}:ID' for name in sorted(names))}, but the new ones are like "
            f"{strangers[0]!r}: read the edges with two_sided=True (--two-sided), and the same names of columns"
        )


def evaluate_link_prediction(graph: Any, test_fraction: float = 0.2, **settings: Any) -> LinkScore:
    """Hide some edges, train `Node2Vec(**settings)` on the rest, and tell the hidden ones from non-edges."""
    model, graph = Node2Vec(**settings), as_graph(graph)
    split = hold_out_edges(graph, test_fraction, model.seed)
    model.train(split.remaining)
    return score_links(model.wv[graph.nodes], split)
