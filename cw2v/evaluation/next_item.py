"""How often a sequence's last item is among the neighbours of the item before it."""

from typing import NamedTuple

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array, row_blocks
from cw2v.vectors.search import nearest_rows


class NextItemScore(NamedTuple):
    hit_rate: float
    mrr: float
    """The mean of 1 / rank, with 0 for a miss."""
    coverage: float
    """The share of the sequences whose two items have vectors. The others are left out."""


def last_steps(ids: Array) -> Array:
    """The last two different items of each sequence that has them. An item is not its own neighbour."""
    ids = ids[np.concatenate([[True], ids[1:] != ids[:-1]])[: len(ids)]]
    ends = np.flatnonzero(ids == BREAK)
    pairs = np.column_stack([ids[ends[ends >= 2] - back] for back in (2, 1)])
    return pairs[pairs.min(axis=1) != BREAK]


def evaluate_next_item(vectors: Array, ids: Array, rows: Array, topn: int) -> NextItemScore:
    """`rows` maps the stream's ids to rows of `vectors`, or to -1."""
    pairs = rows[last_steps(ids)]
    known = pairs[pairs.min(axis=1) >= 0]
    if topn < 1 or not len(known):
        raise ValueError(
            f"nothing to score: {len(known)} of {len(pairs)} sequences end with two known items, topn={topn}"
        )
    queries, query_of = np.unique(known[:, 0], return_inverse=True)
    blocks = row_blocks(len(queries), vectors.shape[1], 1 << 22)
    everything, count = np.arange(len(vectors)), min(topn, len(vectors))
    nearest = np.concatenate([nearest_rows(vectors, queries[block], everything, count)[0] for block in blocks])
    ranks = np.nonzero(nearest[query_of] == known[:, 1:])[1] + 1
    return NextItemScore(len(ranks) / len(known), float((1 / ranks).sum() / len(known)), len(known) / len(pairs))
