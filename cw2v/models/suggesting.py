"""The likeliest missing edges of some nodes, by their vectors and by the short paths that lead from them.

    score = cosine + PATHS * log(1 + paths / FEW_PATHS) + DEGREE * log(the candidate's edges)

`paths` is Adamic and Adar's sum over shared neighbours. The sides of a two-sided graph share none, so there it is the
sum over paths of three edges, each over the root of its inner nodes' degrees (Kovács et al. 2019).
"""

from typing import Any

import numpy as np

from cw2v._util.arrays import Array, Key, row_blocks
from cw2v.graph import Graph
from cw2v.graph.edges import sides
from cw2v.vectors.search import TopK, unit

PATHS, FEW_PATHS, DEGREE = 0.3, 0.3, 0.1


def opposite_sides(nodes: list[Key], links: Any) -> tuple[Array, Array] | None:
    """For a two-sided graph: each node's side, and the side to which it links."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    if names := sides(nodes):
        side = np.array([node.partition(":")[0] == min(names) for node in nodes])
        if (side[links.indices] != np.repeat(side, np.diff(links.indptr))).all():  # Not just doi: beside arxiv:.
            return side, ~side
    count = len(nodes)
    if links.nnz <= 2 * count:  # Such as a tree, whose lack of odd cycles shows nothing.
        return None
    # In two copies of the nodes, with each edge from one to the other, only an odd cycle joins a node's copies.
    parts = connected_components(sparse.block_array([[None, links], [links, None]]), directed=False)[1]
    return None if (parts[:count] == parts[count:]).any() else (parts[:count], parts[count:])


def suggest(graph: Graph, vectors: Array, queries: Array, count: int) -> tuple[Array, Array]:
    """(nodes, scores) for each query, best first, ending with -1 if there are too few."""
    from scipy import sparse

    adjacency, nodes = graph.adjacency, len(graph)
    ones = np.ones(len(adjacency.targets), dtype=np.float32)
    leaving = sparse.csr_array((ones, adjacency.targets, adjacency.offsets), (nodes, nodes))
    links = leaving.maximum(leaving.T).tocsr() if graph.directed else leaving
    degrees, two_sides = np.maximum(np.diff(links.indptr), 1).astype(np.float32), opposite_sides(graph.nodes, links)
    inner = degrees**-0.5 if two_sides else 1 / np.log(np.maximum(degrees, 2))
    onward, units, best = (links * inner[:, None]).tocsr(), unit(vectors), TopK(len(queries), min(count, nodes))
    bonuses = DEGREE * np.log(degrees)
    for block in row_blocks(len(queries), nodes, 1 << 22):
        asked = queries[block]
        paths = links[asked] @ onward
        paths = (paths @ onward if two_sides else paths).toarray()
        scores = units[asked] @ units.T + bonuses + PATHS * np.log1p(paths / FEW_PATHS)
        if two_sides:
            scores[two_sides[1][asked, None] != two_sides[0]] = -np.inf
        scores[leaving[asked].nonzero()] = scores[np.arange(len(asked)), asked] = -np.inf
        best.offer(scores, block)
    return best.ranked()
