"""Reads the rows of a table of vectors: CSV, TSV, or as R writes it."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from cw2v._native.vector_rows import parse_text
from cw2v._util.arrays import Array, Key
from cw2v._util.threads import ordered_map
from cw2v.formats.table_writer import unguarded
from cw2v.formats.word2vec_columns import Table, trimmed
from cw2v.formats.word2vec_layout import BadRow, Rows, is_quoted

BATCH = 1 << 17  # values
LONGEST_LINE = 1 << 22  # bytes
DOUBLED_QUOTES = r'"(?:[^"]|"")*+"'
ESCAPED_QUOTES = r'"(?:\\"|[^"])*"'  # R's write.table
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")

Record = tuple[bytes, bytes] | BadRow
"""A key as it is spelt, with any quotation marks, and its numbers."""


def unquoted(cell: str) -> str:
    if not is_quoted(cell):
        return cell
    text = cell[1:-1]
    return text.replace('\\"' if '"' in text.replace('""', "") else '""', '"')


def table_keys(cells: list[str], table: Table) -> list[Key]:
    if not table.is_from_cw2v:
        return list(map(unquoted, cells))
    # cw2v quotes all keys but integers. A spreadsheet that saves the file again loses that difference.
    has_types = all(is_quoted(cell) or INTEGER.fullmatch(cell) for cell in cells)
    return [int(cell) if has_types and not is_quoted(cell) else unguarded(unquoted(cell)) for cell in cells]


def split_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """With their ends as they are, since those can be part of a quoted key."""
    rest = b""
    for block in filter(None, blocks):
        first, *lines = block.splitlines(keepends=True)
        lines.insert(0, rest + first)
        rest = b"" if block.endswith((b"\r", b"\n")) else lines.pop()
        yield from lines
        if len(rest) > LONGEST_LINE:
            raise BadRow(f"the line is over {LONGEST_LINE:,} bytes long, from {rest[:40]!r} on")
    yield rest


def key_pattern(table: Table) -> re.Pattern[bytes] | None:
    """Matches a line up to its numbers, if they are all that follows the key."""
    if table.columns != list(range(table.key + 1, len(table.names))):
        return None
    mark = table.delimiter
    bare = f"[^{mark}]*" if mark in " \t" else f'(?!")[^{mark}]*'  # Many writers of TSV quote nothing.
    quoted = DOUBLED_QUOTES if table.is_from_cw2v else f"{DOUBLED_QUOTES}|{ESCAPED_QUOTES}"
    cell = f"{' *+' if table.padded else ''}({quoted}|{bare}){mark}"
    return re.compile(f"(?:{cell}){{{table.key + 1}}}".encode())


def split_record(line: bytes, later: Iterator[bytes], table: Table) -> Record | None:
    """Any row, by the csv module, which takes later lines if a quoted cell goes on. None for an empty row."""
    texts = (each.decode("latin-1") for each in chain([line], later))
    cells = trimmed(next(csv.reader(texts, delimiter=table.delimiter, skipinitialspace=table.padded), []))
    if not cells:
        return None
    if not max(table.columns) < len(cells) <= len(table.names):
        hint = "; is a quotation mark not closed?" if b'"' in line else ""
        return BadRow(f"expected {len(table.names)} cells, found {len(cells)}: {line[:60]!r}{hint}")
    key = cells[table.key] if table.key < len(cells) else ""
    if line.startswith(b'"') or '"' in key:
        key = '"' + key.replace('"', '""') + '"'
    numbers = " ".join([cells[column] for column in table.columns]).replace("\n", "?").replace("\r", "?")
    return key.encode("latin-1"), numbers.encode("latin-1")


def records(blocks: Iterable[bytes], table: Table) -> Iterator[Record]:
    """Faults are yielded, so that the rows before one are counted first."""
    lines, pattern, mark = split_lines(blocks), key_pattern(table), table.delimiter.encode()
    # The csv module would make a string of each number, which takes several times as long as reading it.
    to_spaces, marks = bytes.maketrans(mark + b"\r\n", b"   "), len(table.columns) - 1
    try:
        for line in lines:
            if pattern and (match := pattern.match(line)):
                numbers = line[match.end() :]
                if numbers.count(mark) == marks and b'"' not in numbers and numbers.strip(mark + b" \r\n"):
                    yield match[1], numbers.translate(to_spaces)
                    continue
            if record := split_record(line, lines, table):
                yield record
    except csv.Error as error:
        yield BadRow(f"{error}; is a quotation mark not closed?")
    except BadRow as error:
        yield error


def parse_numbers(rows: list[bytes], size: int, table: Table) -> Array:
    """The rows before the first that is not `size` numbers."""
    text = b"\nk ".join([b"", *rows]) + b"\n"  # word2vec text, with one key for all
    if table.decimal_comma:
        text = text.translate(bytes.maketrans(b",.", b".,"))  # Among commas, a point could mark thousands.
    keys, vectors, _ = parse_text(text, size)
    return vectors[: next((row for row, key in enumerate(keys) if key != b"k"), None)]


def parse_batch(batch: list[Record], table: Table) -> tuple[list[bytes], Array, BadRow | None]:
    """Up to the first fault, if any."""
    rows, fault = [], None
    for record in batch:
        if isinstance(record, BadRow):
            fault = record
            break
        rows.append(record)
    vectors = parse_numbers([numbers for _, numbers in rows], len(table.columns), table)
    good = len(vectors)
    if good < len(rows):
        key, numbers = rows[good]
        cells = numbers.split()
        odd = [cell[:40] for cell in cells if parse_numbers([cell], 1, table).size == 0]
        style = " with decimal commas" if table.decimal_comma else ""
        found = repr(odd[0]) if odd else len(cells)
        fault = BadRow(f"expected {len(table.columns)} finite numbers{style} for {key[:40]!r}, found {found}")
    return [key for key, _ in rows[:good]], vectors, fault


def table_rows(blocks: Iterable[bytes], table: Table) -> Rows:
    found, count = records(blocks, table), BATCH // len(table.columns)
    batches = iter(lambda: list(islice(found, count)), [])
    for keys, vectors, fault in ordered_map(partial(parse_batch, table=table), batches):
        yield keys, vectors
        if fault:
            raise fault
