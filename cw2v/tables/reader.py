"""Reads the chosen columns of all the tables in a source, as one."""

import logging
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cw2v._util.arrays import Array
from cw2v._util.files import content_suffix
from cw2v._util.text import counted
from cw2v.errors import TableError
from cw2v.tables.cells import gap_mask, kept
from cw2v.tables.sources import Partition, find_tables, is_path
from cw2v.tables.table import Batch, Column, Request, Table, Widths, as_list
from cw2v.tables.text import HEADER_REMEDY

logger = logging.getLogger("cw2v.tables")

Choice = int | str
"""A column's number in the first table, or the name of a partition."""


class TableReader:
    """Choose columns by `table`, which is the first that has rows, and then read once.

    Further tables have the same columns: by name if they have headers, and otherwise by number.
    """

    def __init__(self, source: Any, request: Request) -> None:
        self._request = replace(request, columns=[column for column in request.columns if column is not None])
        self._tables, self._is_one_path = find_tables(source), is_path(source)
        self.row_count = self._file_count = self._skipped = 0
        self._first_skipped = ""
        for open_table, self._partition in self._tables:  # noqa: B020
            self.table = open_table(self._request)
            if not self.table.is_empty:
                break
        if not hasattr(self, "table"):
            raise TableError(f"{source} holds no table")

    def find(self, column: Column) -> Choice:
        if not self.table.width:
            raise TableError(f"{self.table.name} is empty")
        is_partition = column in self._partition and column not in (self.table.names or ())
        return column if is_partition else self.table.find(column)

    def label(self, column: Choice) -> str:
        return repr(column) if isinstance(column, str) else self.table.label(column)

    def _each_table(self, columns: Sequence[Choice]) -> Iterator[tuple[Table, list[Choice], Partition]]:
        self._file_count = 1
        yield self.table, list(columns), self._partition
        names = self.table.names or []
        by_name = {c: names[c] for c in columns if isinstance(c, int) and c < len(names) and self.label(c) != str(c)}
        request = replace(self._request, columns=list(by_name.values()))
        if names and request.header is None and not self.table.names_are_a_comment:
            request = replace(request, header=True)
        for open_table, partition in self._tables:
            if (table := open_table(request)).is_empty:
                continue
            self._file_count += 1
            if missing := [column for column in columns if isinstance(column, str) and column not in partition]:
                raise TableError(
                    f"{table.name} is in no folder that is named {missing[0]}=..., as {self.table.name} is"
                )
            if table.names and by_name:
                yield table, [self._same_column(table, by_name[c]) if c in by_name else c for c in columns], partition
            else:
                self._check_is_alike(table)
                yield table, list(columns), partition

    def _same_column(self, table: Table, name: Column) -> int:
        if (column := table.named(name)) is None:
            remedy = "give every file the header, or join the parts of one table"
            raise table.question(f"there is no column {name!r}, as there is in {self.table.name}", remedy)
        return column

    def _check_is_alike(self, table: Table) -> None:
        """Without names, nothing else shows that a graph's labels, beside it in its folder, are not more edges."""
        endings = {re.sub(r"\d", "", content_suffix(each.name)) for each in (table, self.table)}
        if table.is_matrix or self.table.is_matrix or (self._is_one_path and len(endings) > 1):
            raise TableError(f"{self.table.name} and {table.name} are different kinds of file: give only those to read")
        if table.width != self.table.width and not self._request.ragged:
            raise table.question(f"{self.table.name} has {self.table.width} columns", "give all files the same")

    def batches(
        self, columns: Sequence[Choice], widths: Widths, remedy: str = "fill or remove such rows", skip: bool = False
    ) -> Iterator[Batch]:
        """Rows in which all these columns are empty are left out. Any other gap is an error, unless `skip`."""
        first_row = self._row_in_doubt(columns)
        for table, chosen, partition in self._each_table(columns):
            stored = [column for column in chosen if isinstance(column, int)]
            for batch in table.batches(stored or [0], widths):
                cells, length = iter(batch.columns), len(batch.lines)
                batch.columns = [next(cells) if isinstance(c, int) else [partition[c]] * length for c in chosen]
                if not self._request.keeps_gaps and (gaps := find_gaps(batch)) is not None:
                    self.refuse_or_skip(batch, gaps & ~gaps.all(axis=0), columns, remedy, skip)
                    batch = only_rows(batch, np.logical_not(gaps.any(axis=0)))
                if first_row and recurs(first_row, batch):
                    first_row = None
                self.row_count += len(batch.lines)
                if len(batch.lines):
                    yield batch
        if first_row:
            names = " and ".join(f"{cell!r:.60}" for cell in first_row)
            raise TableError(f"{self.table.name}: only the first row has {names}. {HEADER_REMEDY}")

    def refuse_or_skip(self, batch: Batch, gaps: Array, columns: Sequence[Choice], remedy: str, skip: bool) -> None:
        """Raise an error for the first gap, or count the rows that have one. `gaps` has a row for each column."""
        if (is_broken := gaps.any(axis=0)).any():
            row = int(is_broken.argmax())
            problem = f"a value is missing in column {self.label(columns[int(gaps[:, row].argmax())])}"
            if not skip:
                raise batch.error(row, f"{problem}; {remedy}")
            self._skipped += int(is_broken.sum())
            self._first_skipped = self._first_skipped or batch.place(row)

    def _row_in_doubt(self, columns: Sequence[Choice]) -> tuple[str, ...] | None:
        """The first two chosen cells of the first row, if only their coming again can show that it is no header."""
        if not self.table.may_have_header:
            return None
        row = self.table.sample[0]
        return tuple(row[column] for column in columns[:2] if isinstance(column, int) and column < len(row))

    def rows(self, columns: Sequence[int] = ()) -> Iterator[tuple[Batch, list[int], list[Any]]]:
        """For rows of any length: each one's place, where these columns are in it, and all its cells."""
        for table, chosen, _ in self._each_table(columns):
            for line, cells in table.rows():
                self.row_count += 1
                yield Batch(table, [line]), chosen, cells  # type: ignore[misc]

    def report(self, roles: Mapping[str, Choice | None]) -> None:
        """Log what was read, and warn of what was skipped."""
        if self._skipped:
            warnings.warn(
                f"skipped {counted(self._skipped, 'row')} with a missing value; the first is {self._first_skipped}",
                stacklevel=4,
            )
        others = f" and {counted(self._file_count - 1, 'more file')}" if self._file_count > 1 else ""
        chosen = ", ".join(f"{role} {self.label(column)}" for role, column in roles.items() if column is not None)
        header = "" if self.table.names else " without a header"
        columns = f"; columns: {chosen}" if chosen else ""
        logger.info("read %s%s from %s%s%s", counted(self.row_count, "row"), header, self.table.name, others, columns)


def find_gaps(batch: Batch) -> Array | None:
    """For each column and row, whether the cell is a gap; or None if none is."""
    masks = list(map(gap_mask, batch.columns))
    if all(mask is None for mask in masks):
        return None
    return np.array([np.zeros(len(batch.lines), dtype=bool) if mask is None else mask for mask in masks])


def only_rows(batch: Batch, mask: Array) -> Batch:
    return Batch(batch.table, np.asarray(batch.lines)[mask], [kept(cells, mask) for cells in batch.columns])


def recurs(first_row: tuple[str, ...], batch: Batch) -> bool:
    """Whether a row that differs from the first has one of its cells."""
    cells = set(first_row)
    rows = zip(*map(as_list, batch.columns[: len(first_row)]), strict=True)
    return any(row != first_row and not cells.isdisjoint(row) for row in rows)
