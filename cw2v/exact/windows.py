"""A corpus laid out so that every window is a plain slice."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from cw2v._native.cooccurrence import count_neighbours, positions_by_word
from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, row_blocks
from cw2v._util.threads import ordered_map
from cw2v.errors import CorpusError

MOST_CELLS = 1_000_000_000


def check_cells(cells: int, what: str, limit: int = MOST_CELLS) -> None:
    if cells > limit:
        raise ValueError(
            f"{what} would need {cells:,} cells, and the limit is {limit:,}: "
            "raise min_count, use less text or a smaller window, or train cw2v.Word2Vec instead"
        )


class Windows:
    """Sentences of word numbers, with `window` cells of padding on both sides of each.

    Padding holds the sentence's other end under "wrap", and otherwise the number `words`, for "outside".
    """

    def __init__(self, tokens: Array, lengths: Array, words: int, window: int, boundary: str) -> None:
        self.words = words
        self.offsets = [offset for offset in range(-window, window + 1) if offset]
        check_cells(len(tokens) + 2 * window * len(lengths), "the padded text")

        def spans(margins: Array) -> Array:
            """Whether each cell is at least its sentence's margin away from both ends of the padding."""
            runs = np.column_stack([margins, lengths + 2 * (window - margins), margins]).ravel()
            return np.repeat(np.tile([False, True, False], len(lengths)), runs)

        self.is_centre = spans(np.full(len(lengths), window))
        self.ids = np.full(len(self.is_centre), words, dtype=np.int32)
        self.ids[self.is_centre] = tokens
        if boundary == "wrap":
            sizes, steps = lengths[:, None], np.arange(window)
            beyond = np.hstack([(steps - window) % sizes, steps % sizes])
            self.ids[~self.is_centre] = tokens[(np.cumsum(lengths) - lengths)[:, None] + beyond].ravel()
        if boundary == "drop":
            self.is_centre &= spans(np.minimum(2 * window, window + lengths // 2)) & np.repeat(
                lengths > 2 * window, lengths + 2 * window
            )
        self._starts, self._positions = positions_by_word(self.ids, self.is_centre.view(np.uint8), words)
        if not len(self._positions):
            raise CorpusError(f"no word has a full context: boundary='drop' needs a sentence of {2 * window + 1} words")

    @property
    def centre_counts(self) -> Array:
        """How often each word is the centre of a window."""
        return np.diff(self._starts)

    def count(self, offsets: list[int]) -> tuple[Any, Array]:
        """How often each word has each other at these offsets, and how often it has the outside there."""

        def count_rows(rows: tuple[int, int]) -> tuple[Any, Array]:
            starts = self._starts[rows[0] : rows[1] + 1]
            counts, columns, ends = count_neighbours(self.ids, starts, self._positions, steps, self.words + 1)
            block = sparse.csr_array((counts, columns, ends.astype(np.int32)), (len(starts) - 1, self.words + 1))
            return block[:, : self.words], block[:, self.words :].toarray().ravel()

        steps, work = np.array(offsets, dtype=np.int64), len(self._positions) * len(offsets)
        shares = np.linspace(0, len(self._positions), work // 2_000_000 + 2)[1:-1]
        cuts = np.unique([0, *np.searchsorted(self._starts, shares), self.words]).tolist()
        blocks, outside = zip(*ordered_map(count_rows, pairwise(cuts)), strict=True)
        return sparse.vstack(blocks, format="csr"), np.concatenate(outside)

    def tally(self) -> tuple[Array, Any]:
        """The distinct contexts, in order of first appearance, and how often each surrounds each word."""
        centres, table, width = np.flatnonzero(self.is_centre), KeyTable(), len(self.offsets)
        check_cells(len(centres) * width, "the tally of contexts")
        blocks = row_blocks(len(centres), width)
        rows = np.concatenate([table.add_rows(self.ids[centres[block, None] + self.offsets]) for block in blocks])
        counts = sparse.csr_array((np.ones(len(rows)), (rows, self.ids[centres])), (len(table), self.words))
        return table.packed()[0].view(np.int32).reshape(-1, width), counts
