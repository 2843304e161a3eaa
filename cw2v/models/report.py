"""What an update changed."""

from dataclasses import dataclass

import numpy as np

from cw2v._util.arrays import Array, Key, row_blocks
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.search import top_rows, unit

MOVED = 100


@dataclass(frozen=True)
class UpdateReport:
    new_keys: list[Key]
    """The keys that got a vector, most frequent first."""
    moved: list[tuple[Key, float]]
    """Up to 100 old keys that moved most, each with 1 - the cosine of its old and new vectors."""

    @classmethod
    def compare(cls, before: Array, wv: KeyedVectors) -> UpdateReport:
        distances = np.zeros(len(before), dtype=np.float32)
        for block in row_blocks(len(before), wv.vector_size):
            distances[block] = ((unit(before[block]) - unit(wv.vectors[block])) ** 2).sum(axis=1) / 2
        moved = [(wv.index_to_key[row], float(distances[row])) for row in top_rows(distances, MOVED) if distances[row]]
        return cls(wv.index_to_key[len(before) :], moved)

    def __repr__(self) -> str:
        return f"<UpdateReport: {len(self.new_keys):,} new keys; moved most: {[key for key, _ in self.moved[:5]]}>"
