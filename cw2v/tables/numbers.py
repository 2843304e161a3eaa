"""Numbers in a table's column, however their decimals and thousands are marked."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from cw2v._util.arrays import Array
from cw2v.errors import TableError
from cw2v.tables.cells import as_numpy, is_arrow_text, packed
from cw2v.tables.table import SAMPLE, Batch, Cells, as_list

# 1,250 and 1.250 are each a fraction or thousands. Only other cells can tell.
TWO_WAYS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ",."}
GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:[, '\xa0\u202f]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[. '\xa0\u202f]\d{3})+(?:,\d*)?"),
}


class Numbers:
    """Reads one column, batch by batch. Call `check` after the last."""

    def __init__(self, what: str, remedy: str, least: float = -np.inf) -> None:
        self._what, self._remedy, self._least = what, remedy, least
        self._two_ways: dict[str, TableError] = {}  # For the first such cell with each mark.
        self._decimal_comma = False

    def read(self, batch: Batch, cells: Cells) -> Array:
        values = as_numpy(cells)
        if values is None:
            values = self._plain(batch, cells)
        if values is None:
            values = np.array([self._one(batch, row, cell) for row, cell in enumerate(as_list(cells))])
        values = values.astype(np.float64, copy=False)
        if (is_bad := ~(np.isfinite(values) & (values >= self._least))).any():
            row = int(is_bad.argmax())
            wanted = "a number" if self._least == -np.inf else f"a number from {self._least:g} up"
            cell = as_list(cells[row : row + 1])[0]
            raise batch.error(row, f"{self._what} must be {wanted}, not {cell!r:.60}; {self._remedy}")
        return values

    def _plain(self, batch: Batch, cells: Cells) -> Array | None:
        """The values, if all are text that is written as programs write numbers."""
        with suppress(ValueError, TypeError):
            if is_arrow_text(cells):
                values, has_point = cells.cast("float64").to_numpy(), b"." in packed(cells)[0].tobytes()
            elif isinstance(cells, list) and "_" not in (text := "".join(cells)):  # Python reads 2020_01 as a number.
                values, has_point = np.array(cells, dtype=np.float64), "." in text
            else:
                return None
            if has_point and "." not in self._two_ways:  # Commas may yet come, in a later batch.
                for row, cell in enumerate(as_list(cells[:SAMPLE])):
                    self._one(batch, row, cell)
            return values
        return None

    def _one(self, batch: Batch, row: int, cell: Any) -> float:
        """NaN if it is no number."""
        if isinstance(cell, str):
            mark = next((mark for mark, two_ways in TWO_WAYS.items() if two_ways.fullmatch(cell)), None)
            if mark and mark not in self._two_ways:
                problem = f"{cell} may be thousands or a fraction: write the column's numbers without thousands marks"
                self._two_ways[mark] = batch.error(row, f"{problem}, and with a point before decimals")
            decimal = mark or next((mark for mark, grouped in GROUPED.items() if grouped.fullmatch(cell)), None)
            decimal = decimal or ("," if "," in cell else ".")
            self._decimal_comma |= decimal == "," and not mark
            if "_" in cell or (not mark and not GROUPED[decimal].fullmatch(cell) and "," in cell and "." in cell):
                return np.nan
            if not mark and GROUPED[decimal].fullmatch(cell):
                cell = re.sub(rf"[^-+\d{decimal}]", "", cell)
            cell = cell.replace(",", ".")
        try:
            return float(cell)
        except TypeError, ValueError, OverflowError:
            return np.nan

    def check(self) -> None:
        """1,250 is a fraction only among decimal commas, and 1.250 only if there are none."""
        if error := self._two_ways.get("." if self._decimal_comma else ","):
            raise error
