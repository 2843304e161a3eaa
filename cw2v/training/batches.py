"""What a run trains on: anything that offers numbered batches of ids."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array, equal_part
from cw2v.config import Config

SHORT_BATCH, LONGEST_BATCH = 4096, 40_000
BATCHES_EACH = 100  # The fewest in a run for each thread.
PIECE = 10_000  # Tokens.
FEWEST_CONTEXTS = 5120  # In a batch, or its fixed costs would outweigh its work.


def batch_length(config: Config, tokens: int, epochs: int, threads: int) -> int:
    """The tokens in a batch.

    Long batches exchange hot rows less often, which is faster, but those rows grow stale. So the batches
    in flight make up a thousandth of the run, and each thread has several in an epoch. Only a run that is too small
    to keep each thread busy gets batches below SHORT_BATCH.
    """
    shortest = min(max(tokens * epochs // (threads * BATCHES_EACH), FEWEST_CONTEXTS // config.radius, 64), SHORT_BATCH)
    chosen = min(tokens * epochs // 1000, tokens // 16) // threads
    return min(max(config.batch_words or chosen, shortest), LONGEST_BATCH)


@dataclass
class Batches:
    """Equal slices of a stream. A cut may fall inside a sentence, since windows reach across it."""

    ids: Any
    rows: Array
    """For each id, its row in the model, or -1."""
    counts: Array
    """For each row, how often an epoch of all processes has it."""
    tokens: int
    """That this process reads in an epoch."""
    fingerprint: Callable[[], int]
    """Gives a checksum of the data."""

    def count(self, length: int) -> int:
        """How many batches of about this length make an epoch."""
        return max(1, -(-len(self.ids) // length))

    def known_rows(self, most: int | None = None) -> Array:
        """The stream as rows and BREAKs, without the tokens that have no row. Past `most`, pieces from all over it."""
        ids = self.ids
        if most is not None and len(ids) > most:
            starts = np.linspace(0, len(ids), most // PIECE, endpoint=False, dtype=np.int64)
            ids = np.concatenate([part for at in starts.tolist() for part in (ids[at : at + PIECE], [np.int32(BREAK)])])
        rows = np.append(self.rows, np.int32(BREAK))[ids]
        return rows[(rows >= 0) | (ids == BREAK)]

    def batch(self, epoch: int, number: int, count: int) -> tuple[Array, int, int]:
        """(ids, begin, end): ids[begin:end] are the centres, and their windows may reach beyond."""
        part = equal_part(len(self.ids), number, count)
        return self.ids, part.start, part.stop
