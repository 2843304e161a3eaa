"""Texts with their ids: lines, whole files, or a table's cells."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from cw2v._util.arrays import Key, row_blocks
from cw2v._util.files import Decoding, decoded_blocks, open_members
from cw2v.tables import Column, Request, TableReader, Widths
from cw2v.tables.table import as_list, as_written

type Document = tuple[Key, str]


def whole_files(files: list[Path], decoding: Decoding) -> Iterator[Document]:
    """The id is the file's name."""
    for file in files:
        for name, stream in open_members(file):
            yield name, "".join(decoded_blocks(stream, name, decoding))


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            yield from lines
        unfinished.append(rest)


def file_lines(files: list[Path], decoding: Decoding) -> Iterator[Document]:
    """The id is the line's number from 1, or NAME:NUMBER if there are several files."""
    for file in files:
        for name, stream in open_members(file):
            lines = enumerate(split_lines(decoded_blocks(stream, name, decoding)), 1)
            is_only_file = len(files) == 1 and file.suffix.lower() != ".zip"
            yield from lines if is_only_file else ((f"{name}:{number}", line) for number, line in lines)


def as_id(cell: Any) -> Key:
    cell = as_written(cell)
    return "" if cell is None else cell if type(cell) is int else str(cell)


def table_cells(source: Any, text: Column, key: Column, request: Request) -> Iterator[Document]:
    """The id is in the column `key`, or else is the row's number from 1."""
    reader = TableReader(source, replace(request, columns=[text, key], comments=False))
    roles = {role: reader.find(column) for role, column in {"text": text, "id": key}.items() if column is not None}
    number = 0
    for batch in reader.batches(list(roles.values()), Widths()):
        for rows in row_blocks(len(batch.lines), 1, 1000):
            cells, *keys = (as_list(column[rows]) for column in batch.columns)
            for row, cell in enumerate(cells):
                if not isinstance(cell, str) and as_written(cell) is not None:
                    raise batch.error(rows.start + row, f"{reader.label(roles['text'])} holds {cell!r:.60}, not text")
                number += 1
                yield as_id(keys[0][row]) if keys else number, cell if isinstance(cell, str) else ""
    reader.report(roles)
