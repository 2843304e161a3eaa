"""Keeps the ranks' copies of the weights together.

Each rank trains its own copy for a round, and then the changes are merged. A row is sent once it has had enough
visits to matter: the hottest in every round, others in every second, fourth and so on, and all at an epoch's end.
"""

import math

import numpy as np

from cw2v._native.deltas import AXES, WIDTH, apply_deltas, take_deltas
from cw2v._util.arrays import Array, row_blocks
from cw2v.config import Config
from cw2v.distributed.ranks import Ranks

DRIFT = 4  # Between merges of a row: the rate times its examples on all ranks, times log2(ranks).
OWN_STEP = 0.7  # Added to a visit's examples, so that CBOW, which has just one, does not wait too long.
SAMPLE = 128  # Rows from which each rank estimates curvature.
SLOPE = 0.15  # About the mean slope of the sigmoid at a prediction.
STABLE = 8  # The rate times a row's squared length, past which steps against that row overshoot.
MESSAGE = 1 << 18  # Values, few enough to stay in cache.


class Replica:
    """One matrix, with a copy of each row as it was when the ranks last had the same."""

    def __init__(self, weights: Array, size: int, visits: Array, rates: Array | None, ranks: Ranks) -> None:
        """`visits` are those of all ranks in a round. For a row's drift, each counts as much as the row's rate."""
        self.weights, self.base = weights, weights[:, :size].copy()
        self.visits = visits if rates is None else visits * rates
        self.total_visits = visits.sum()
        self.merged_at = np.zeros(len(visits))
        quantiles = (np.arange(SAMPLE) + (ranks.rank + 0.5) / ranks.size) / SAMPLE
        self.typical_rows = np.searchsorted(np.cumsum(visits), quantiles * self.total_visits)
        # Row i is due when rate * examples in a visit * rounds since its last merge reaches 2 ** patience[i].
        self._patience = np.ceil(np.log2(DRIFT / np.maximum(self.visits * math.log2(ranks.size), 1e-9))).astype(np.int8)
        self._due: dict[int, Array] = {}

    def due(self, patience: int) -> Array:
        if patience not in self._due:
            self._due[patience] = np.flatnonzero(self._patience <= patience)
        return self._due[patience]


class Curvature:
    """Of the loss, for one visit to a row: the second moments of the rows that it is trained against."""

    def __init__(self, others: list[tuple[Replica, float]], size: int, in_step: float) -> None:
        """`others` pairs each of their matrices with how many of its rows a visit meets.

        `in_step` multiplies the curvature along the axes, where many rows make the same correction at once.
        """
        self._others, self._size, self._in_step = others, size, in_step
        self._used = slice(min(AXES, size)), slice(size)
        self.axes = np.zeros((AXES, others[0][0].base.shape[1]), dtype=np.float32)
        np.fill_diagonal(self.axes[self._used], 1)

    def follow(self, ranks: Ranks) -> Array:
        """Turn `axes` by a step of subspace iteration. Returns the curvature along each, and then across them.

        It turns fast: following it in every fourth merge alone cost eight ranks five points of analogies.
        """
        rows = np.concatenate([each.weights[each.typical_rows, : self._size] * met**0.5 for each, met in self._others])
        axes = self.axes[self._used]
        sums = np.concatenate([(axes @ rows.T @ rows).ravel(), [np.einsum("ij,ij", rows, rows)]], dtype=float)
        ranks.add_up(sums)
        sums *= SLOPE / (SAMPLE * ranks.size)
        turned, lengths = np.linalg.qr(sums[:-1].reshape(axes.shape).T)
        axes[:], along = turned.T, np.abs(lengths.diagonal())
        curvatures = np.full(AXES + 1, max(0, sums[-1] - along.sum()) / max(1, self._size - len(along)))
        curvatures[: len(along)] = along * self._in_step
        return curvatures


class Replicas:
    def __init__(
        self, ranks: Ranks, config: Config, matrices: list[tuple[Array, Array, Array | None]], tokens: float
    ) -> None:
        """`matrices` has each matrix, the input one first, with its rows' visits in a round, and their rates.

        `tokens` are those trained in a round. With subwords, each visits many input rows.
        """
        self._ranks, size = ranks, -(-config.vector_size // WIDTH) * WIDTH  # With some of the zeros that pad each row.
        inputs, *outputs = (Replica(weights, size, visits, rates, ranks) for weights, visits, rates in matrices)
        met = [(each, float(each.total_visits / tokens)) for each in outputs]
        # In CBOW all of a context's rows take the whole correction, and their sum is that many times as long.
        context = 1 if config.sg else min(config.radius + 1, 16)
        self._replicas = [(inputs, Curvature(met, config.vector_size, context))]
        self._replicas += [
            (each, Curvature([(inputs, 1)], config.vector_size, 1 if config.cbow_mean else context**2))
            for each in outputs
        ]
        self._message = np.empty((max(1, MESSAGE // size), size), dtype=np.float32)
        self._clock = 0.0  # The sum of the rounds' rates.
        self.merges = self.bytes_sent = 0

    def merge(self, rounds_done: int | None, rate: float, examples_in_visit: float) -> None:
        """Merge the rows that are due after this many rounds of an epoch, or with `None` all of them."""
        rate, waited = max(rate, 1e-12), 1 << 100 if rounds_done is None else rounds_done & -rounds_done
        patience = round(math.log2(waited * rate * (examples_in_visit + OWN_STEP)))
        self.merges += 1
        self._clock += rate
        for replica, curvature in self._replicas:
            due, curvatures = replica.due(patience), curvature.follow(self._ranks) * examples_in_visit
            for block in row_blocks(len(due), 1, len(self._message)):
                rows, deltas = due[block], self._message[: len(due[block])]
                take_deltas(replica.weights, replica.base, rows, deltas)
                self._ranks.add_up(deltas)
                steps = (self._clock - replica.merged_at[rows]) * replica.visits[rows]
                apply_deltas(
                    replica.weights,
                    replica.base,
                    rows,
                    deltas,
                    steps,
                    curvature.axes,
                    curvatures,
                    STABLE / rate,
                    self._ranks.size,
                )
                replica.merged_at[rows] = self._clock
                self.bytes_sent += deltas.nbytes
