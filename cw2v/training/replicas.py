"""Keeps the ranks' copies of the weights together.

Each rank trains its own copy for a round, and then the changes are merged. A row is sent once it has had enough
visits to matter: the hottest in every round, others in every second, fourth and so on, and all at an epoch's end.
"""

import os

import numpy as np

from cw2v._native.deltas import apply_deltas, take_deltas
from cw2v.arrays import Array, row_blocks
from cw2v.ranks import Ranks
from cw2v.training.sources import SHORTEST_BATCH

ROUNDS = int(os.environ.get("RR", 1000))  # In a whole run, unless that makes them too short or too long.
LONGEST_ROUND = 200_000  # Tokens for each thread.
VISITS = float(os.environ.get("VV", 100))  # By all ranks together, between two merges of a row.
MESSAGE = 1 << 18  # Values, few enough to stay in cache.


def round_count(tokens: int, epochs: int, threads: int) -> int:
    """The rounds in an epoch, given the tokens and threads of all ranks together."""
    length = min(max(tokens * epochs // ROUNDS // threads, SHORTEST_BATCH), LONGEST_ROUND)
    return -(-tokens // (length * threads))


class Replica:
    """One matrix, with a copy of each row as it was when the ranks last had the same."""

    def __init__(self, weights: Array, size: int, visits_in_round: Array) -> None:
        self.weights, self.base = weights, weights[:, :size].copy()
        self.patience = np.ceil(np.log2(VISITS / np.clip(visits_in_round, 1e-9, VISITS))).astype(np.int8)
        """Row i is merged after every 2 ** patience[i] rounds."""
        self._due: dict[int, Array] = {}

    def due(self, patience: int) -> Array:
        if patience not in self._due:
            self._due[patience] = np.flatnonzero(self.patience <= patience)
        return self._due[patience]


class Replicas:
    def __init__(self, ranks: Ranks, size: int, matrices: list[tuple[Array, Array]]) -> None:
        """`matrices` pairs each matrix with the visits of its rows in a round."""
        self._ranks, self._size = ranks, size
        self._replicas = [Replica(weights, size, visits) for weights, visits in matrices]
        self._message = np.empty((max(1, MESSAGE // size), size + 1), dtype=np.float32)
        self.bytes_sent = 0

    def merge(self, rounds_done: int | None) -> None:
        """Merge the rows that are due after this many rounds of an epoch, or with `None` all of them."""
        patience = 64 if rounds_done is None else (rounds_done & -rounds_done).bit_length() - 1
        for replica in self._replicas:
            rows = replica.due(patience)
            for block in row_blocks(len(rows), 1, len(self._message)):
                deltas = self._message[: len(rows[block])]
                take_deltas(replica.weights, replica.base, rows[block], deltas)
                self._ranks.add_up(deltas)
                apply_deltas(replica.weights, replica.base, rows[block], deltas)
                self.bytes_sent += deltas.nbytes
