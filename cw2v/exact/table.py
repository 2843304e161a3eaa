"""A sparse table of counts with named rows and columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, Key
from cw2v._util.text import aligned
from cw2v.errors import UnknownKeyError
from cw2v.exact.windows import check_cells

PRINTED = 30, 14  # rows, columns


class Contexts(Sequence[Any]):
    """Tuples of words, made on demand from rows of word numbers. None stands for the outside."""

    def __init__(self, ids: Array, keys: list[Key]) -> None:
        self.ids, self._keys = ids, [*keys, None]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[i] for i in range(len(self))[row]]
        return tuple(self._keys[word] for word in self.ids[row])

    def index(self, value: Any, *_: Any) -> int:
        numbers = [self._keys.index(key) for key in value]
        if len(numbers) != self.ids.shape[1] or not len(matches := np.flatnonzero((self.ids == numbers).all(axis=1))):
            raise ValueError(value)
        return int(matches[0])


def label(name: Any) -> str:
    """A word, or a context with "_" where its centre goes and "·" for the outside."""
    if not isinstance(name, tuple):
        return str(name)
    words = ["·" if word is None else str(word) for word in name]
    return " ".join([*words[: len(words) // 2], "_", *words[len(words) // 2 :]])


def place(names: Sequence[Any], name: Any) -> int:
    try:
        return names.index(name)
    except ValueError, TypeError:
        raise UnknownKeyError(f"the table has no {name!r}") from None


class CountTable:
    """`table[row, column]` is a count, and `table.row(name)` a dict of one row's. `sparse` is SciPy's CSR."""

    def __init__(self, rows: Sequence[Any], columns: list[Key], sparse: Any) -> None:
        self.rows, self.columns, self.sparse = rows, columns, sparse

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def sum(self) -> float:
        return float(self.sparse.sum())

    def row(self, name: Any) -> dict[Key, float]:
        """The counts that are not 0, largest first."""
        found = self.sparse[[place(self.rows, name)]]
        order = np.lexsort((found.indices, -found.data))
        return {self.columns[found.indices[i]]: float(found.data[i]) for i in order if found.data[i]}

    def __getitem__(self, cell: tuple[Any, Key]) -> float:
        if not isinstance(cell, tuple) or len(cell) != 2:
            raise TypeError("give a row and a column, as in table[row, column], or use table.row(row)")
        return float(self.sparse[place(self.rows, cell[0]), place(self.columns, cell[1])])

    def to_array(self) -> Array:
        check_cells(len(self.rows) * len(self.columns), "a dense copy of this table, unlike table.sparse,")
        return self.sparse.toarray()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_array(), dtype)

    def __repr__(self) -> str:
        rows, columns = PRINTED
        corner = self.sparse[:rows, :columns].toarray()
        lines = [["", *self.columns[:columns]]]
        for name, counts in zip(self.rows[:rows], corner, strict=True):
            lines.append([label(name), *(f"{round(count, 2):.12g}" if count else "." for count in counts)])
        text = aligned(lines, "<" + ">" * corner.shape[1])
        return text if corner.shape == self.shape else f"{text}\n(part of {len(self.rows):,} × {len(self.columns):,})"
