"""Approximate neighbours: the exact search's matrix products, but only with the clusters nearest to each query."""

import math
import warnings
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cw2v._util.arrays import Array, row_blocks
from cw2v._util.threads import ordered_map
from cw2v.vectors.search import TopK, nearest_rows, take, unit

FEWEST_PAIRS, FEWEST_QUERIES = 10**9, 10_000  # Below either, the exact search is done before the clusters would be.
CLUSTERS_BY_ROOT = 1.6  # Times the root of the number of candidates.
SAMPLE_EACH, ITERATIONS = 40, 8  # For k-means.
TESTED, FOUND = 1000, 0.96  # Queries that are searched exactly, and the share of their neighbours to be reached.
MOST_WORK = 0.4  # Of the exact search's pairs. Vectors that cluster no better get the exact search.


def is_worthwhile(queries: int, candidates: int) -> bool:
    return queries >= FEWEST_QUERIES and queries * candidates >= FEWEST_PAIRS


class Clusters:
    """It finds out, on a sample of the queries, how many clusters must be searched."""

    def __init__(self, vectors: Array, queries: Array, candidates: Array, count: int, extra: Array | None) -> None:
        from scipy.cluster.vq import kmeans2

        self._vectors, self._candidates, self._count, self._extra = vectors, candidates, count, extra
        self._queries = queries
        random, clusters = np.random.default_rng(0), math.ceil(CLUSTERS_BY_ROOT * len(candidates) ** 0.5)
        sample = np.sort(random.permutation(candidates)[: SAMPLE_EACH * clusters])
        with warnings.catch_warnings(action="ignore"):  # Of an empty cluster, which does no harm.
            self._centres = unit(kmeans2(unit(vectors[sample]), clusters, ITERATIONS, minit="points", rng=random)[0])
        blocks = row_blocks(len(candidates), clusters, 1 << 22)
        homes = np.concatenate([(vectors[candidates[block]] @ self._centres.T).argmax(axis=1) for block in blocks])
        order = np.argsort(homes, kind="stable")
        self._members, self._starts = candidates[order], np.searchsorted(homes[order], np.arange(clusters + 1))
        self._units = np.empty((len(candidates), vectors.shape[1]), dtype=np.float32)
        for block in row_blocks(*self._units.shape):
            self._units[block] = unit(vectors[self._members[block]])
        self._place_of = np.full(len(vectors) + 1, -1)  # The last is for unknown words.
        self._place_of[self._members] = np.arange(len(candidates))

        tested = random.choice(queries, TESTED)
        true = nearest_rows(vectors, tested, candidates, count, extra)[0]
        by_nearness = np.argsort(-(take(vectors, tested, extra) @ self._centres.T), axis=1)
        needed = np.take_along_axis(np.argsort(by_nearness, axis=1), homes[np.searchsorted(candidates, true)], 1)
        self._searched = int(np.quantile(needed, FOUND)) + 1
        pairs = np.diff(self._starts)[by_nearness[:, : self._searched]].sum(axis=1).mean()
        self._is_faster = pairs < MOST_WORK * len(candidates)

    def _exact(self, queries: Array) -> tuple[Array, Array]:
        return nearest_rows(self._vectors, queries, self._candidates, self._count, self._extra)

    def search(self, blocks: list[slice]) -> Iterator[tuple[Array, Array]]:
        """For each block of the queries, as `search.nearest_rows`. The cosines of the rows found are exact."""
        from threadpoolctl import threadpool_limits

        find = self._in_clusters if self._is_faster else self._exact
        with threadpool_limits(1, "blas"):  # The products are small, so a thread for each block is faster.
            yield from ordered_map(find, (self._queries[block] for block in blocks))

    def _in_clusters(self, queries: Array) -> tuple[Array, Array]:
        units, near = unit(take(self._vectors, queries, self._extra)), TopK(len(queries), self._searched)
        for block in row_blocks(len(queries), len(self._centres)):
            near.offer(units[block] @ self._centres.T, block)
        visits, best = np.argsort(near.rows, axis=None), TopK(len(queries), self._count)
        ends = np.searchsorted(near.rows.ravel()[visits], np.arange(len(self._starts)))
        own = self._place_of[np.minimum(queries, len(self._vectors))]
        for cluster, (first, stop) in enumerate(pairwise(self._starts.tolist())):
            visitors = visits[ends[cluster] : ends[cluster + 1]] // self._searched
            for block in row_blocks(len(visitors) if stop > first else 0, stop - first, 1 << 18):
                scores, places = units[visitors[block]] @ self._units[first:stop].T, own[visitors[block]]
                at_home = np.flatnonzero((places >= first) & (places < stop))
                scores[at_home, places[at_home] - first] = -np.inf
                best.offer(scores, visitors[block], first)
        places, scores = best.ranked()
        rows = self._members[places]
        if len(short := np.flatnonzero((places < 0).any(axis=1))):
            rows[short], scores[short] = self._exact(queries[short])
        return rows, scores
