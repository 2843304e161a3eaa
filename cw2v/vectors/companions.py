"""For each item, a short list of those that stand near it most often. Vectors blur such plain facts."""

from dataclasses import dataclass

import numpy as np

from cw2v._native.best import keep_companions
from cw2v._native.constants import BREAK
from cw2v._native.cooccurrence import positions_by_word
from cw2v._util.arrays import Array, row_blocks
from cw2v._util.threads import for_each
from cw2v.formats.model_file import ModelFile, require
from cw2v.vectors.search import TopK

KEPT = 50
REACH, UNORDERED_REACH = 5, 30
MOST_TOKENS = 20_000_000  # That are counted in one corpus.


@dataclass(frozen=True, eq=False)
class Companions:
    """Two items at a distance d add 1 / d to each other's weight. Only the first keys may have lists."""

    rows: Array
    weights: Array
    """Of `rows`, and 0 where a list has ended."""
    totals: Array
    """Of all of an item's weights, kept or not."""

    @classmethod
    def empty(cls) -> Companions:
        return cls(np.zeros((0, KEPT), dtype=np.int32), np.zeros((0, KEPT), dtype=np.float32), np.zeros(0, np.float32))

    def counted(self, stream: Array, keys: int, reach: int = REACH) -> Companions:
        """With the pairs in a stream of rows added."""
        stream = np.pad(stream.astype(np.int32, copy=False), 1, constant_values=BREAK)
        starts, positions = positions_by_word(stream, (stream != BREAK).view(np.uint8), keys)
        rows, weights = np.empty((keys, KEPT), dtype=np.int32), np.empty((keys, KEPT), dtype=np.float32)
        totals = np.pad(self.totals, (0, keys - len(self.totals)))

        def count(block: slice) -> None:
            best, old = TopK(block.stop - block.start, KEPT), (self.rows[block], self.weights[block])
            places = starts[block.start : block.stop + 1], positions
            keep_companions(stream, *places, keys, reach, *old, totals[block], best.scores, best.rows)
            rows[block], weights[block] = np.maximum(best.rows, 0), np.maximum(best.scores, 0)

        for_each(count, row_blocks(keys, 1, max(256, keys // 64)))
        return Companions(rows, weights, totals)

    def of(self, items: Array) -> tuple[Array, Array, Array]:
        """The lists and totals of these rows, which are empty for those that have none."""
        if not len(self.totals):
            return np.zeros((len(items), 0), np.int32), np.zeros((len(items), 0), np.float32), np.zeros(len(items))
        has_list, places = items < len(self.totals), np.minimum(items, len(self.totals) - 1)
        return self.rows[places], self.weights[places] * has_list[:, None], self.totals[places] * has_list

    def to_file(self) -> dict[str, Array]:
        if not len(self.totals):
            return {}
        return {
            "companions.rows": self.rows.astype(np.int64),
            "companions.weights": self.weights,
            "companions.totals": self.totals,
        }

    @classmethod
    def from_file(cls, file: ModelFile, keys: int) -> Companions:
        if "companions.totals" not in file:
            return cls.empty()
        totals = np.array(file.array("companions.totals", "F32", None))
        rows = file.array("companions.rows", "I64", len(totals), None)
        weights = file.array("companions.weights", "F32", *rows.shape)
        are_sums = all(((each >= 0) & (each < 1e30)).all() for each in (totals, weights))
        require(are_sums and len(totals) <= keys and ((rows >= 0) & (rows < keys)).all(), "a companion is out of range")
        return cls(rows.astype(np.int32), weights, totals)
