"""Edge vectors, and link prediction on edges that training never saw."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cw2v._util.arrays import Array
from cw2v._util.extras import needs_extra
from cw2v.evaluation.classification import check_fraction, logistic_scores

if TYPE_CHECKING:
    from cw2v.graph import Graph

OPERATORS: dict[str, Callable[[Array, Array], Array]] = {
    "average": lambda a, b: (a + b) / 2,
    "hadamard": lambda a, b: a * b,
    "l1": lambda a, b: np.abs(a - b),
    "l2": lambda a, b: (a - b) ** 2,
}
MOST_EXAMPLES = 50_000  # of edges, and of non-edges, to fit or to test a classifier on


class LinkScore(NamedTuple):
    auc: dict[str, float]
    """The area under the ROC curve, for each edge operator."""
    held_out: int
    """The number of linked pairs of nodes that were hidden from training."""


class Split(NamedTuple):
    remaining: Graph
    held_out: int
    train: Array
    """Rows of node ids: remaining edges in the first half, and non-edges in the second."""
    test: Array
    """The same, with hidden edges and other non-edges."""


def edge_vectors(vectors: Array, pairs: Array, operator: str) -> Array:
    if operator.lower() not in OPERATORS:
        raise ValueError(f"operator must be one of {', '.join(OPERATORS)}, not {operator!r}")
    return np.asarray(OPERATORS[operator.lower()](vectors[pairs[:, 0]], vectors[pairs[:, 1]]))


def pair_codes(pairs: Array, nodes: int) -> Array:
    """One number for each pair of nodes, whichever comes first."""
    return pairs.min(axis=1).astype(np.int64) * nodes + pairs.max(axis=1)


def sample_non_edges(links: Array, candidates: Array, nodes: int, count: int, random: np.random.Generator) -> Array:
    """The codes of up to `count` distinct pairs of the candidates that are not among `links`."""
    possible = len(candidates) * (len(candidates) - 1) // 2
    if possible <= 4 * (len(links) + count):
        pairs = np.column_stack(np.triu_indices(len(candidates), 1))
    else:
        pairs = random.integers(len(candidates), size=(3 * count + 100, 2))
    codes = pair_codes(candidates[pairs[pairs[:, 0] != pairs[:, 1]]], nodes)
    return random.permutation(np.setdiff1d(codes, links))[:count]


def hold_out_edges(graph: Graph, fraction: float, seed: int) -> Split:
    """Hide a share of the links, in both directions. A random spanning forest stays, so no node is cut off."""
    from scipy import sparse

    from cw2v.graph import Graph
    from cw2v.graph.edges import Edges

    check_fraction("test_fraction", fraction)
    random, nodes = np.random.default_rng([seed, 3]), len(graph)
    pairs, weights = graph.adjacency.edges()
    codes = pair_codes(pairs, nodes)
    links = np.unique(codes[pairs[:, 0] != pairs[:, 1]])
    ends = tuple(end.astype(np.int32) for end in np.divmod(links, nodes))
    forest = sparse.csgraph.minimum_spanning_tree(
        sparse.csr_array((1 + random.random(len(links)), ends), (nodes, nodes))
    )
    spare = np.setdiff1d(links, pair_codes(np.column_stack(forest.nonzero()), nodes))
    hidden = random.permutation(spare)[: round(fraction * len(links))]
    shown = random.permutation(np.setdiff1d(links, hidden))[:MOST_EXAMPLES]
    tested = hidden[:MOST_EXAMPLES]
    linked = np.flatnonzero(~graph.adjacency.isolated())
    others = sample_non_edges(links, linked, nodes, len(shown) + len(tested), random)
    if not len(hidden) or len(others) < 2:
        raise ValueError("link prediction needs edges that lie on cycles, and pairs of nodes without an edge")

    def examples(edges: Array, non_edges: Array) -> Array:
        both = np.concatenate([edges[: len(non_edges)], non_edges[: len(edges)]])
        return np.column_stack(np.divmod(both, nodes))

    kept, cut = ~np.isin(codes, hidden), max(1, len(others) * len(tested) // (len(shown) + len(tested)))
    remaining = Graph(Edges(graph.table, pairs[kept], None if weights is None else weights[kept]), graph.directed)
    return Split(remaining, len(hidden), examples(shown, others[cut:]), examples(tested, others[:cut]))


def score_links(vectors: Array, split: Split) -> LinkScore:
    """`vectors` has a row for each node id."""
    with needs_extra("graph"):
        from sklearn.metrics import roc_auc_score
    train_truth, test_truth = (np.arange(len(part)) < len(part) / 2 for part in (split.train, split.test))
    auc = {}
    for name in OPERATORS:
        train, test = (edge_vectors(vectors, part, name) for part in (split.train, split.test))
        auc[name] = float(roc_auc_score(test_truth, logistic_scores(train, train_truth, test)))
    return LinkScore(auc, split.held_out)
