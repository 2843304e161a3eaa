"""Tables in JSON: an object on each line, or one document, as pandas and Polars write by default."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from cw2v._util.threads import ordered_map
from cw2v.errors import TableError
from cw2v.tables.cells import arrow_is_worthwhile
from cw2v.tables.frames import Frame, as_cells, open_frame, sample_rows
from cw2v.tables.table import SAMPLE, Batch, Cells, Table, Widths
from cw2v.tables.text import whole_lines


def open_json(name: str, pieces: Iterator[str], wants_weights: bool) -> Table:
    """It is JSON Lines if its first line is a whole object, and that is not the only one or holds a row."""
    head = ""
    while not head.strip().partition("\n")[1] and (piece := next(pieces, "")):
        head += piece
    first_line, _, others = head.strip().partition("\n")
    if others and first_line.rstrip().endswith("}") and first_line.startswith("{"):
        return JsonLines(name, chain([head], pieces), wants_weights)
    document = parsed(name, head + "".join(pieces), 0) if head.strip() else []
    if isinstance(document, dict) and document and all(isinstance(cells, dict) for cells in document.values()):
        rows = list(dict.fromkeys(row for cells in document.values() for row in cells))
        return Frame(name, list(document), [[cells.get(row) for row in rows] for cells in document.values()])
    if not isinstance(document, dict | list):
        raise TableError(f"{name} is not a table: expected a JSON object for each row")
    return open_frame([document] if isinstance(document, dict) else document, name)


def parsed(name: str, text: str, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = lines_before + getattr(error, "lineno", 1)
        raise TableError(f"{name}, line {line}: this is not JSON: {getattr(error, 'msg', error)}") from None


class JsonLines(Table):
    """Its columns are the names in its first block. Only those that are read need to be of one type."""

    unit = "line"
    names: list[Any]

    def __init__(self, name: str, pieces: Iterable[str], wants_weights: bool) -> None:
        self.name, self._wants_weights = name, wants_weights
        blocks = whole_lines(name, pieces)
        first = list(islice(blocks, 2))
        self._blocks, self._is_large = chain(first, blocks), len(first) > 1
        self._first_rows, _ = self._objects(first[0], 1)
        self.names = list(dict.fromkeys(key for row in self._first_rows for key in row))
        self.width = len(self.names)

    def _objects(self, block: str, first_line: int) -> tuple[list[dict[str, Any]], list[int]]:
        rows, lines = [], []
        for line, text in enumerate(block.split("\n"), first_line):
            if text.strip():
                if not isinstance(row := parsed(self.name, text, line - 1), dict):
                    raise TableError(f"{self.name}, line {line}: expected a JSON object, found {text!r:.60}")
                rows.append(row)
                lines.append(line)
        return rows, lines

    @cached_property
    def sample(self) -> list[list[str]]:
        return sample_rows([[row.get(name) for row in self._first_rows[:SAMPLE]] for name in self.names])

    def _arrow_schema(self, names: list[str]) -> Any:
        """That of the first rows, unless they do not fit one."""
        import pyarrow as pa

        try:
            return pa.table({name: [row.get(name) for row in self._first_rows] for name in names}).schema
        except pa.ArrowException, OverflowError, UnicodeError:
            return None

    def batches(self, columns: list[int], widths: Widths) -> Iterator[Batch]:
        names, line = [self.names[column] for column in columns], 1
        schema = self._arrow_schema(names) if arrow_is_worthwhile(self._is_large) else None
        split = ordered_map(lambda block: (block, arrow_columns(block, schema, names)), self._blocks)
        for block, cells in split:
            count = block.count("\n")
            if self._wants_weights and "weight" not in self.names and line > 1 and re.search(r'"weight"\s*:', block):
                raise TableError(f"{self.name}: only some rows from line {line:,} on have a weight: give each row one")
            if cells and len(cells[0]) == count:
                yield Batch(self, range(line, line + count), cells)
            else:
                rows, lines = self._objects(block, line)
                yield Batch(self, np.array(lines), [as_cells([row.get(name) for row in rows]) for name in names])
            line += count


def arrow_columns(block: str, schema: Any, names: list[str]) -> list[Cells] | None:
    """The columns, if the block fits the schema. Left to itself, Arrow would round large integers."""
    if schema is None:
        return None
    import pyarrow as pa
    import pyarrow.json

    data = block.encode()
    read = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
    parse = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    try:
        table = pyarrow.json.read_json(pa.BufferReader(data), read, parse)
    except pa.ArrowException:
        return None
    return [as_cells(table[name]) for name in names]
