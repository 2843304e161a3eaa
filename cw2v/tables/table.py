"""What every kind of table offers: names, a sample to choose columns by, and their cells."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, TypedDict

import numpy as np

from cw2v.errors import TableError
from cw2v.tables.words import PLACEHOLDER, ROW_NUMBER, are_numbers, count_up, plain_name

SAMPLE = 1000  # rows
LISTED = 20  # columns, in an error

type Column = Any
"""A column's name, or its number from 0. A name that matches wins."""
type Cells = Any
"""Some of a column: a list, a NumPy array or an Arrow array. A gap is None or null."""


class Layout(TypedDict, total=False):
    """The user's word on what a table of text leaves in doubt."""

    header: bool | None
    delimiter: str | None
    quoted: bool | None
    comments: bool | None
    encoding: str
    unicode_errors: str


@dataclass(frozen=True)
class Request:
    """What the caller knows about a table. None leaves a thing to be told from the content."""

    header: bool | None = None
    delimiter: str | None = None
    quoted: bool | None = None
    comments: bool | None = None
    encoding: str = "utf-8"
    unicode_errors: str = "strict"
    columns: Sequence[Column] = ()
    """Those that the user asked for. Their names find the header."""
    ragged: bool = False
    """Whether rows may have any number of cells."""
    is_key: Callable[[str], bool] | None = None
    """Whether text stands for a known key, if the table is about keys that are known already."""
    attribute: str | None = None
    """The one to take from the dict that NetworkX writes after each edge."""
    keeps_gaps: bool = False
    """Whether every row is read, with its gaps. In a table of one column, a blank line is then a row too."""


@dataclass(frozen=True)
class Widths:
    """Whether a row of text may have fewer or more cells than the table has columns, and what to do if not."""

    fewer: bool = False
    more: bool = False
    remedy: str = "put quotes round a cell that holds the separator, or give delimiter= (--delimiter)"


@dataclass
class Batch:
    """Some rows, as the cells of each chosen column."""

    table: Table
    lines: Any
    """Each row's line in a file of text, or else its number from 1."""
    columns: list[Cells] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.table.name}, {self.table.unit} {self.lines[row]}"

    def error(self, row: int, problem: str) -> TableError:
        return TableError(f"{self.place(row)}: {problem}")


class Table(ABC):
    """One file or data frame. It can be read once."""

    unit = "row"
    name: str
    names: list[Any] | None
    """The header, if there is one."""
    width: int
    preamble: Sequence[str] = ()
    """The comment lines above the rows."""
    names_are_a_comment = False
    """Whether the names come from a comment or from the file's format, and not from a row."""
    is_spaced = False
    """Whether it is text whose cells are parted by spaces."""
    is_matrix = False
    """Whether it is a Matrix Market file, whose size is the last line of `preamble`."""
    may_have_header = False
    """Whether the first row is read as data, although nothing in the sample shows that it is."""
    holds_vectors = False
    """Set this before `batches` if its first column is of keys, to be kept as they are, and the others of numbers.
    Those may then come as one matrix."""

    @property
    @abstractmethod
    def sample(self) -> list[list[str]]:
        """The first rows, as text."""

    @property
    def is_empty(self) -> bool:
        return not self.sample

    @abstractmethod
    def batches(self, columns: list[int], widths: Widths) -> Iterator[Batch]: ...

    def rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Each row's line and all its cells, for tables whose rows may have any length."""
        for batch in self.batches(list(range(self.width)), Widths()):
            columns = (map(as_written, as_list(cells)) for cells in batch.columns)
            yield from zip(batch.lines, map(list, zip(*columns, strict=True)), strict=True)

    def sampled(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if column < len(row)]

    def holds_numbers(self, column: int) -> bool:
        return are_numbers(self.sampled(column))

    def known_keys(self, column: int, is_key: Callable[[str], bool]) -> int:
        """How many distinct cells of a column's sample stand for known keys."""
        return sum(map(is_key, set(self.sampled(column))))

    @cached_property
    def plain_names(self) -> list[str]:
        """The name of each column, as `plain_name` spells it. Names that a program made up, such as V1, are empty."""
        names = list(map(plain_name, self.names or [""] * self.width))
        made_up = all(PLACEHOLDER.fullmatch(name) or ROW_NUMBER.fullmatch(name) for name in names)
        return [""] * self.width if made_up else names

    @cached_property
    def row_labels(self) -> list[int]:
        """The columns that pandas and R add to number or name the rows."""
        names = list(map(plain_name, self.names or ()))
        found = [column for column, name in enumerate(names) if ROW_NUMBER.fullmatch(name)]
        found = [column for column in found if column == 0 or names[column]]
        if not found and names[:1] == ["index"] and self.width > 2 and self.holds_numbers(0):
            return [0] if len(set(self.sampled(0))) == len(self.sample) else []
        return found

    @cached_property
    def content(self) -> list[int]:
        """The columns other than row labels and empty margins."""
        filled = [column for column in range(self.width) if self.plain_names[column] or any(self.sampled(column))]
        return [column for column in filled if column not in self.row_labels]

    def is_row_id(self, column: int) -> bool:
        """Whether a column seems to number the rows, which a column of keys may do by chance."""
        cells = self.sampled(column)
        if self.plain_names[column] in ("id", "no", "row", "rowid", "edgeid", "pairid", "index"):
            return len(set(cells)) == len(cells)
        return len(cells) > 2 and count_up(cells)

    def named(self, column: Column) -> int | None:
        """The number of the column with this name, if there is one."""
        names = self.names or []
        for spelling in (str, lambda name: str(name).strip().lower()):
            found = [number for number, name in enumerate(names) if spelling(name) == spelling(column)]
            if len(found) > 1:
                raise self.question(f"several columns are named {column!r}", "choose one by its number")
            if found:
                return found[0]
        return None

    def find(self, column: Column) -> int:
        """The number of a column that the user asked for."""
        if (found := self.named(column)) is not None:
            return found
        number = as_column_number(column)
        if number is not None and (number < self.width or self.sampled(number)):
            return number
        if number is None and self.names is None:
            raise self.question(f"there is no header, and so no column {column!r}", "choose columns by number")
        raise self.question(f"there is no column {column!r}", "choose one by its name, or by its number")

    def label(self, column: int) -> str:
        """How a user would ask for a column."""
        names = self.names or []
        is_unique = column < len(names) and names[column] != "" and names.count(names[column]) == 1
        return repr(names[column]) if is_unique else str(column)

    def question(self, problem: str, remedy: str) -> TableError:
        """An error that lists the columns."""
        shown = self.names or [(self.sampled(column) or [""])[0] for column in range(self.width)]
        names = set(map(str, self.names or ()))  # A number that is another column's name would choose that one.
        cells = [
            f"{cell!r:.40}" if str(number) in names and str(number) != str(cell) else f"{number}: {cell!r:.40}"
            for number, cell in enumerate(shown)
        ]
        if len(cells) > LISTED:
            cells[LISTED - 3 : -2] = ["..."]
        listing = "columns are" if self.names else "columns start with"
        stop = "" if problem.endswith("?") else "."
        return TableError(f"{self.name}: {problem}{stop} Its {listing} {', '.join(cells)}; {remedy}")


def is_arrow(cells: Cells) -> bool:
    return hasattr(cells, "to_pylist")


def as_list(cells: Cells) -> list[Any]:
    return cells if isinstance(cells, list) else cells.to_pylist() if is_arrow(cells) else cells.tolist()


def as_written(cell: Any) -> Any:
    """A cell as it was before pandas made floats of a column with gaps, and arrays of lists."""
    if isinstance(cell, float):
        return None if cell != cell else int(cell) if cell.is_integer() else cell
    return cell.tolist() if isinstance(cell, np.ndarray) else cell


def as_column_number(column: Column) -> int | None:
    if isinstance(column, str):
        return int(column) if column.isdecimal() and len(column) < 10 else None
    return int(column) if isinstance(column, Integral) and not isinstance(column, bool) and int(column) >= 0 else None
