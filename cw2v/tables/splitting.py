"""Splits text into cells.

The csv module defines the result. `str.split` is faster, on blocks without quotes. Arrow is faster still, but lets a
stray quote swallow the rows after it, so it gets only blocks whose quotes are in place and whose lines are rows.
"""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cw2v._util.arrays import Array
from cw2v.errors import TableError

LONGEST_ROW = 1 << 24  # characters
MARKED = re.compile(r' *(?:[#%]|"[#%] )')  # A spreadsheet quotes a comment that has a comma in it.
QUOTE, NEWLINE, SPACE = b'"\n '


@dataclass
class Rows:
    cells: list[list[str]] = field(default_factory=list)
    lines: Any = field(default_factory=list)
    """The line on which each row starts."""
    unclosed: list[tuple[int, int]] = field(default_factory=list)
    """The line and column of each cell that opens a quote and does not close it."""
    rest: str = ""
    """The start of a row that goes on in the next block."""


@dataclass
class Splitter:
    name: str
    delimiter: str
    quoted: bool | None
    is_comment: Callable[[str, int], bool] | None = None
    """Asked about each line that starts with # or %, with its number."""
    width: int = 0
    numeric: Sequence[int] = ()
    """The columns that hold numbers."""
    trims: bool = True
    decimal: str | None = None
    """If given, Arrow reads all the chosen columns after the first as one matrix, with this decimal mark."""

    def __post_init__(self) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_ROW))
        if len(self.delimiter) > 1:
            self.quoted = False
        mark = re.escape(self.delimiter)
        self._cell = re.compile(rf' *"((?:[^"]|"")*+)" *(?:{mark}|$)|([^{mark}]*)(?:{mark}|$)')
        cell = rf'(?> *"(?:[^"\\]|\\.)*+"|[^"{mark}]*)'
        self._with_backslashes = re.compile(rf"{cell}(?:{mark}{cell})*+")

    def _reader(self, lines: Any) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.trims, strict=True)

    def trimmed(self, cells: Iterable[str]) -> list[str]:
        return list(map(str.strip, cells) if self.trims else cells)

    def _literal(self, line: str) -> list[str]:
        cells = line.split(self.delimiter)
        return list(filter(None, cells)) if self.delimiter == " " else cells

    def _has_comments(self, block: str) -> bool:
        if self.is_comment is None or ("#" not in block and "%" not in block):
            return False
        return re.search(f"(?m)^{MARKED.pattern}", block) is not None

    def _with_plain_spaces(self, block: str) -> str:
        return block.replace("\t", " ") if self.delimiter == " " else block

    def plain_columns(self, block: str, columns: list[int]) -> list[list[str]] | None:
        """Some columns of a block without quotes in which each line is a full row. One `str.split` does it all."""
        block, mark, step = self._with_plain_spaces(block), self.delimiter, self.width + 1
        if ('"' in block and self.quoted is not False) or self._has_comments(block) or max(columns) >= self.width:
            return None
        cells, rows = block.replace("\n", f"{mark}\n{mark}").split(mark), block.count("\n")
        if len(cells) != rows * step + 1 or cells[self.width :: step].count("\n") != rows:
            return None
        if mark == " " and cells.index("") < len(cells) - 1:
            return None
        return [self.trimmed(cells[column:-1:step]) for column in columns]

    def rows(self, block: str, first_line: int, is_last: bool = True) -> Rows:
        """Split whole lines."""
        lines = self._with_plain_spaces(block).split("\n")[:-1]
        if not self._has_comments(block):
            with suppress(csv.Error):
                cells = list(map(self._literal, lines) if self.quoted is False else self._reader(lines))
                if len(cells) == len(lines):
                    return Rows(cells, range(first_line, first_line + len(lines)))
        return self._rows_one_by_one(lines, first_line, is_last)

    def _rows_one_by_one(self, lines: list[str], first_line: int, is_last: bool) -> Rows:
        rows, at = Rows(), 0
        while at < len(lines):
            line, number, length = lines[at], first_line + at, 1
            if self.is_comment and MARKED.match(line) and self.is_comment(line, number):
                at += 1
                continue
            if '"' not in line or self.quoted is False:
                cells = self._literal(line)
            else:
                reader = self._reader(lines[ahead] + "\n" for ahead in range(at, len(lines)))
                try:
                    cells, length = next(reader), reader.line_num
                except csv.Error:
                    rest = "\n".join(lines[at:]) + "\n" if at + reader.line_num == len(lines) and not is_last else ""
                    if 0 < len(rest) <= LONGEST_ROW:
                        rows.rest = rest
                        return rows
                    cells = self._with_stray_quotes(line, number, rows.unclosed)
                if length > 1 and self.quoted is None:
                    self._check_is_one_row(lines[at : at + length], number)
            rows.cells.append(cells)
            rows.lines.append(number)
            at += length
        return rows

    def leaves_a_cell_open(self, line: str) -> bool:
        """Whether it ends inside quotes, so that as a row it would run on."""
        if '"' in line and self.quoted is not False:
            with suppress(csv.Error):
                next(reader := self._reader([self._with_plain_spaces(line) + "\n", '"\n']))
                return reader.line_num == 2
        return False

    def _with_stray_quotes(self, line: str, number: int, unclosed: list[tuple[int, int]]) -> list[str]:
        """Split a line that the csv module refuses. Quotes that do not enclose a whole cell are text."""
        if self._with_backslashes.fullmatch(line):  # Spark and R write \" for a quote.
            line = re.sub(r'\\(["\\])', lambda found: found[1].replace('"', '""'), line)
        cells: list[str] = []
        for found in self._cell.finditer(line):
            is_after_the_end = found.start() == len(line) and not line.endswith(self.delimiter)
            if is_after_the_end or (self.delimiter == " " and not found[0].strip()):
                continue
            if found[2] and found[2].lstrip().startswith('"') and found[2].count('"') % 2:
                unclosed.append((number, len(cells)))
            cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
        return cells

    def _check_is_one_row(self, lines: list[str], number: int) -> None:
        """A stray quote and a later inch mark make a valid cell out of all the rows between them."""
        rows = [self._literal(line) for line in lines if line.strip()]
        if self.width < 2 or any(len(row) != self.width for row in rows):
            return
        if all(re.search(r"\d|^\s*$", row[column]) for row in rows for column in self.numeric):
            raise TableError(
                f"{self.name}, line {number}: a quotation mark makes one cell out of the {len(lines)} lines from here, "
                "although each looks like a row. Pass quoted=False (--quoted 0) if quotes are ordinary text in this "
                "file, or quoted=True (--quoted 1) if the cell is right"
            )

    def arrow_columns(self, block: str, columns: list[int]) -> tuple[list[Any], Array | None] | None:
        """Some columns of a regular block, trimmed, and the line of each row, from 0, if some lines are empty."""
        import pyarrow as pa
        import pyarrow.compute as pc
        import pyarrow.csv

        block = self._with_plain_spaces(block)
        has_runs = self.delimiter == " " and (block.startswith(" ") or "  " in block or "\n " in block)
        if len(self.delimiter.encode()) > 1 or has_runs or self._has_comments(block) or block.startswith("\ufeff"):
            return None
        data = np.frombuffer(block.encode(), np.uint8)
        quoted = self.quoted is not False and '"' in block and quotes_enclose_cells(data, ord(self.delimiter))
        if quoted is None:
            return None
        first_row = self.rows(block[: block.index("\n") + 1], 0).cells[0]
        names = list(map(str, range(max(len(first_row), self.width, max(columns) + 1))))
        kept = list(dict.fromkeys([names[column] for column in columns] + names[self.width :]))
        numbers = [names[column] for column in columns[1:]] if self.decimal else []
        types = dict.fromkeys(kept, pa.large_string()) | dict.fromkeys(numbers, pa.float64())
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(data)),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, quote_char=quoted and '"'),
                pyarrow.csv.ConvertOptions(
                    include_columns=kept,
                    column_types=types,
                    check_utf8=False,
                    decimal_point=self.decimal or ".",
                    null_values=[],
                ),
            )
        except pa.ArrowInvalid:
            return None
        if any(pc.max(pc.binary_length(table[name])).as_py() for name in names[self.width :]):
            return None
        lines = None
        if len(table) != np.count_nonzero(data == NEWLINE):
            lines = np.flatnonzero(np.diff(np.flatnonzero(data == NEWLINE), prepend=-1) > 1)
            if len(table) != len(lines):
                return None
        cells = [table[names[column]].combine_chunks() for column in (columns[:1] if numbers else columns)]
        cells = list(map(pc.utf8_trim_whitespace, cells)) if self.trims else cells
        if numbers and len(table):
            cells.append(table.select(numbers).combine_chunks().to_batches()[0].to_tensor(row_major=False).to_numpy())
        return (cells, lines) if len(cells) > bool(numbers) else None


def quotes_enclose_cells(data: Array, delimiter: int) -> bool | None:
    """True if all of a block's quotes do, False if none can, and otherwise None."""
    quotes = np.flatnonzero(data == QUOTE)
    before, after = data[quotes - 1], data[quotes + 1]  # The block ends with a newline, which also serves at -1.
    starts_cell = (before == delimiter) | (before == NEWLINE)
    follows_padding = (before == SPACE) & np.isin(data[quotes - 2], (delimiter, NEWLINE, SPACE))
    if not (starts_cell | follows_padding).any():
        return False
    opens, closes = starts_cell | (before == QUOTE), (after == delimiter) | (after == NEWLINE) | (after == QUOTE)
    return True if len(quotes) % 2 == 0 and opens[::2].all() and closes[1::2].all() else None
