"""Reads vectors from a table: CSV, TSV, R's tables or Parquet."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

import numpy as np

from cw2v._util.arrays import Array, Key, first_bad_row
from cw2v.errors import TableError
from cw2v.formats.table_writer import unguarded, vector_header
from cw2v.formats.vector_columns import (
    KEY_AND_NUMBERS,
    KEY_NAMES,
    NOT_VECTORS,
    ROWS,
    are_column_numbers,
    choose_columns,
)
from cw2v.formats.word2vec_layout import (
    BYTE_ORDER_MARK,
    HEADER,
    Rows,
    check_has_keys,
    collect,
    is_number,
    trailing_numbers,
    unquoted,
)
from cw2v.tables import Batch, Request, Table, Widths
from cw2v.tables.numbers import Numbers
from cw2v.tables.reader import find_gaps, only_rows
from cw2v.tables.remedies import without_options
from cw2v.tables.sources import binary_kind, open_stream
from cw2v.tables.splitting import LONGEST_ROW
from cw2v.tables.table import as_list, is_arrow

LINE = re.compile(rb"[^\r\n]+")
SPACED_LIST = re.compile(rb"[,;|] +[-+.,\de]+ *[,;|] +[-+.\de]+\s*\Z", re.IGNORECASE)
OWN_HEADER = re.compile(rb"key(,v\d+)+\r?\n")
QUOTED_KEY = re.compile(rb'\n"((?:[^"]++|"")*+)",')
OPEN_KEY = re.compile(rb'\n(?:"(?:[^"]++|"")*+"?)?\Z')
FRAGILE = re.compile(rb"[%\0\r\n]")
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
HEADER_REMEDY = "Correct that row, or pass no_header=False in Python if it is a header"


def is_table(head: bytes, no_header: bool | None) -> bool:
    """Whether the first bytes are other than those of word2vec's and GloVe's files."""
    head = head.removeprefix(BYTE_ORDER_MARK)
    if HEADER.match(head) and not head.startswith(b"\t0\t1"):  # That is pandas' header for two columns.
        return False
    lines = list(islice(filter(bytes.strip, (line[0] for line in LINE.finditer(head))), ROWS))
    if binary_kind(head[:8]) or any(not trailing_numbers(row) or SPACED_LIST.search(row[-200:]) for row in lines[:2]):
        return True
    rows = [re.split(r"[ \t]+", line.decode("latin-1").rstrip()) for line in lines]
    could_be_header = not no_header and len(rows) > 1 and len(rows[0]) > 2 and not is_number(rows[0][0])
    return could_be_header and are_column_numbers(rows[0], rows[1:])


class BlockStream(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def with_exact_keys(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """In cw2v's own CSV, quotes tell "7" from 7, and a key has any characters. This makes its cell keep both."""
    rest = b""
    for block in blocks:
        *parts, last = QUOTED_KEY.split(rest + block)
        keys = parts[1::2]
        if FRAGILE.search(b"".join(keys)):
            keys = [FRAGILE.sub(lambda mark: b"%%%02x" % mark[0][0], key) for key in keys]
        parts[1::2] = [b'\n"""%b""",' % key for key in keys]
        opened = OPEN_KEY.search(last)  # It goes on in the next block.
        end = opened.start() if opened and len(opened[0]) < LONGEST_ROW else len(last)
        yield b"".join([*parts, last[:end]])
        rest = last[end:]
    yield rest


def open_table(name: str, head: bytes, blocks: Iterable[bytes], request: Request) -> Table:
    content: Iterable[bytes] = chain([head], blocks)
    if OWN_HEADER.match(head) and request.header is not False:
        content, request = with_exact_keys(content), replace(request, header=True, delimiter=",")
    elif request.header is None and not binary_kind(head[:8]):
        top = b"\n".join(line[0] for line in islice(LINE.finditer(head), ROWS)).replace(b"\0", b"")
        peek = Request(header=True, comments=False, encoding="latin-1")  # Any byte is Latin-1.
        first = open_stream(name, io.BufferedReader(BlockStream([top.removeprefix(BYTE_ORDER_MARK)])), peek)
        if first.names and are_column_numbers(first.names, first.sample):
            request = replace(request, header=True)
    table = open_stream(name, io.BufferedReader(BlockStream(content)), request)
    table.holds_vectors = True
    if table.is_empty:
        raise TableError(f"{name}: {NOT_VECTORS}; {KEY_AND_NUMBERS}")
    return table


def as_matrix(batch: Batch, numbers: Numbers, size: int) -> Array:
    """The cells after the keys. `size` is that of the vectors so far, or 0."""
    first, *others = columns = batch.columns[1:]
    if is_arrow(first) and hasattr(first, "value_lengths") and not others:
        lengths = first.value_lengths().to_numpy()
        size = size or max(1, int(lengths[0]))
        if (is_odd := lengths != size).any():
            row = int(is_odd.argmax())
            raise batch.error(row, f"expected {size} numbers, found {lengths[row]}; correct or remove the row")
        return first.flatten().to_numpy(zero_copy_only=False).reshape(-1, size)
    if not isinstance(first, list):
        return np.column_stack([numbers.read(batch, cells) for cells in columns])
    cells = list(chain.from_iterable(zip(*map(as_list, columns), strict=True)))  # One call is faster than one for each.
    return numbers.read(Batch(batch.table, np.repeat(batch.lines, len(columns))), cells).reshape(-1, len(columns))


def table_rows(table: Table, key: int, vector: list[int], numbers: Numbers) -> Rows:
    remedy, size = "correct the row, and put quotes round a key that holds the separator", 0
    for batch in table.batches([key, *vector], Widths(remedy=remedy)):
        keys, matrix = Batch(table, batch.lines, batch.columns[:1]), batch.columns[1]
        is_parsed = isinstance(matrix, np.ndarray) and matrix.ndim == 2
        if (gaps := find_gaps(keys if is_parsed else batch)) is not None:
            is_empty = gaps.all(axis=0) & (not is_parsed)
            if (is_broken := gaps.any(axis=0) & ~is_empty).any():
                row = int(is_broken.argmax())
                label = table.label([key, *vector][int(gaps[:, row].argmax())])
                raise batch.error(row, f"a value is missing in column {label}; fill or remove the row")
            batch = only_rows(batch, np.logical_not(is_empty))
        if len(batch.lines):
            with np.errstate(over="ignore"):
                vectors = (matrix if is_parsed else as_matrix(batch, numbers, size)).astype(np.float32)
            if (bad := first_bad_row(vectors)) is not None:
                raise batch.error(bad, "a value is NaN, infinite or too large; correct or remove the row")
            size = vectors.shape[1]
            yield as_list(batch.columns[0]), vectors


def text_keys(table: Table, cells: list[str], head: bytes) -> list[Key]:
    if OWN_HEADER.match(head) and table.names:
        # cw2v quotes all keys but integers. A spreadsheet that saves the file again loses that difference.
        bare = int if all(INTEGER.fullmatch(cell) for cell in cells if cell[0] != '"') else unguarded
        return [unguarded(unquote(cell[1:-1])) if cell[0] == '"' else bare(cell) for cell in cells]
    if b"\r" in head and (broken := next((cell for cell in cells if "\n" in cell), None)):
        raise TableError(f"{table.name}: CSV cannot keep the line break in the key {broken!r:.60}; save it as Parquet")
    if table.names == vector_header(table.width - 1):
        return list(map(unguarded, cells))
    return [unquoted(cell) if '\\"' in cell else cell for cell in cells]  # As R's write.table escapes quotes.


def read_table(
    name: str, head: bytes, blocks: Iterable[bytes], request: Request, limit: int | None
) -> tuple[list[Key], Array]:
    with without_options(HEADER_REMEDY):
        table = open_table(name, head, blocks, replace(request, comments=False))
        key, vector = choose_columns(table)
        numbers = Numbers("each value", "correct or remove the row")
        keys, vectors = collect(name, table_rows(table, key, vector, numbers), None, limit)
        numbers.check()
    if not table.names or str(table.names[key]).lower() not in {"", *KEY_NAMES}:
        check_has_keys(name, list(map(str, keys)), "name their column 'key' in a header line")
    if table.may_have_header:
        raise TableError(
            f"{name}: is row 1 a header? If so, name one column 'key'; if not, pass no_header=True (--no-header)"
        )
    return keys if binary_kind(head[:8]) else text_keys(table, keys, head), vectors
