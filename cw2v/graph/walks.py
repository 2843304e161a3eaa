"""Random walks, made on demand."""

from collections.abc import Iterator

import numpy as np

from cw2v._native.encode import tally
from cw2v._native.keytable import KeyTable
from cw2v._native.walker import Walker
from cw2v._util.arrays import Array, Key, PathLike, checksum, row_blocks
from cw2v._util.threads import ordered_map
from cw2v.config import WalkConfig
from cw2v.corpus.stream import sentences_of, write_sentences
from cw2v.graph.csr import Adjacency


class Walks:
    """The walks of `Graph.walks`. Iterating gives lists of node keys, the same ones each time.

    They come in rounds, each of which starts once at every node, in a random order.
    """

    def __init__(self, table: KeyTable, adjacency: Adjacency, config: WalkConfig) -> None:
        self.table, self.config, self._adjacency = table, config, adjacency
        weights = adjacency.relative_weights()
        self._walker = Walker(adjacency.offsets, adjacency.targets, weights, adjacency.directed, config.p, config.q)
        random = np.random.default_rng([config.seed, 2])
        self._starts = random.permutation(len(table)).astype(np.int32)
        self._seed = int(random.integers(1 << 62))

    def __len__(self) -> int:
        return len(self._starts) * self.config.num_walks

    def fingerprint(self) -> int:
        """A checksum of the graph."""
        edges = self._adjacency.offsets, self._adjacency.targets, self._adjacency.weights
        return checksum([*self.table.packed(), *(array for array in edges if array is not None)])

    def stream(self, walks: slice, epoch: int = 0) -> Array:
        """Some of the walks, as ids with BREAK after each. Each epoch has walks of its own."""
        starts = self._starts[np.arange(walks.start, walks.stop) % len(self._starts)]
        return self._walker.walk(starts, self.config.walk_length, self._seed + epoch, walks.start)

    def _streams(self, count: int, workers: int | None = None) -> Iterator[Array]:
        return ordered_map(self.stream, row_blocks(count, self.config.walk_length, 1 << 18), workers)

    def __iter__(self) -> Iterator[list[Key]]:
        return sentences_of(self._streams(len(self), 1), self.table.keys())

    def visits(self, workers: int | None) -> Array:
        """How often an epoch visits each node. A large one is estimated from a fifth of its rounds."""
        rounds = self.config.num_walks
        sampled = rounds if len(self) * self.config.walk_length < 10**6 else -(-rounds // 5)
        counts = np.zeros(len(self._starts), dtype=np.int64)
        for ids in self._streams(sampled * len(counts), workers):
            tally(ids, counts)
        return counts * rounds // sampled

    def save(self, path: PathLike, *, replace_spaces: str | None = None) -> None:
        """Write a walk on each line, with spaces between its nodes: a corpus for any word2vec."""
        write_sentences(path, self._streams(len(self)), self.table.keys(), replace_spaces)
