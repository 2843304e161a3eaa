"""Tells from its first bytes how a word2vec, GloVe or fastText file is laid out, and gathers its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cw2v._native.vector_rows import parse_text
from cw2v._util.arrays import Array, Key
from cw2v.errors import FormatError

MOST_ROWS = 2**31 - 1
LARGEST_SIZE = 65_536
HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")
NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"-?\d+(?:\.0*)?")  # pandas writes ids as 17850.0 if some are missing.
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
OTHER_FORMATS = {
    rb"\xba\x16\x4f\x2f": "a fastText model, not word2vec vectors: open it with load_facebook_vectors",
    rb"\x80[\x02-\x05]": "a pickle, such as a gensim model: open it with KeyedVectors.load",
    rb'(?s).{4}\0\0\0\0\{"': "a cw2v model: open it with KeyedVectors.load",
    rb"\xff\xfe|\xfe\xff|[^\0]\0[^\0]\0": "UTF-16 text: pass encoding='utf-16' (--encoding utf-16)",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|PK\x03\x04": "compressed: add .gz, .bz2, .xz or .zip to its name",
}

Rows = Iterator[tuple[list[Key], Array]]


class BadRow(Exception):
    """A fault in the row after those that have been read."""


@dataclass(frozen=True)
class Layout:
    rows: int | None
    """What the header says, if there is one."""
    size: int
    binary: bool
    start: int
    """Where the first row begins."""


def collect(name: str, rows: Rows, expected: int | None, limit: int | None) -> tuple[list[Key], Array]:
    """Whole blocks of rows, until there are `limit`. The matrix grows in place, so a wrong header costs nothing."""
    keys: list[Key] = []
    vectors = np.empty((0, 0), dtype=np.float32)
    try:
        for new_keys, new_vectors in rows:
            done = len(keys)
            keys += new_keys
            if len(keys) > len(vectors) or not done:
                vectors.resize((max(len(keys), done + done // 16), new_vectors.shape[1]), refcheck=False)
            vectors[done : len(keys)] = new_vectors
            if limit is not None and len(keys) >= limit:
                return keys, vectors
    except BadRow as error:
        raise FormatError(f"{name}, row {len(keys) + 1}: {error}") from None
    check_row_count(name, len(keys), expected or 0)
    return keys, vectors


def check_row_count(name: str, found: int, expected: int) -> None:
    if found < expected:
        raise FormatError(
            f"{name} is cut at row {found + 1}: expected {expected} rows, as its header says, but found {found}"
        )


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip(' "').replace(",", ".").encode(errors="replace")))


def trailing_numbers(line: bytes) -> int:
    """How many numbers end a text row. The first field is the key, whatever it looks like."""
    fields = line.split()[:0:-1]
    return next((count for count, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))


def is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'


def unquoted(text: str) -> str:
    """R doubles a quotation mark inside a key, or puts a backslash before it."""
    if not is_quoted(text):
        return text
    return text[1:-1].replace('\\"' if '"' in text[1:-1].replace('""', "") else '""', '"')


def are_quoted(keys: list[str]) -> bool:
    """R quotes every key. A vocabulary has quotation marks in only a few."""
    return len(keys) > 1 and all(map(is_quoted, keys))


def are_values(keys: list[str]) -> bool:
    """Whether these are the first column of a bare matrix: all numbers, and no more than half of them ids."""
    if all(key.removeprefix("-").isdecimal() for key in keys):
        return False
    if not all(map(is_number, keys)):
        return False
    return 2 * len({key for key in keys if WHOLE_NUMBER.fullmatch(key.strip(' "'))}) <= len(keys)


def check_has_keys(name: str, first_fields: list[str], remedy: str) -> None:
    if are_values(first_fields):
        raise FormatError(
            f"{name}, row 1: the rows are numbers alone, such as {first_fields[0]:.30}, with no keys. Put a key "
            f"before each row, or use KeyedVectors.from_arrays(keys, matrix). If those numbers are the keys, {remedy}"
        )


def check_signature(name: str, head: bytes) -> None:
    for signature, kind in OTHER_FORMATS.items():
        if re.match(signature, head):
            raise FormatError(f"{name} is {kind}")
    if not head.strip():
        raise FormatError(f"{name} is empty")


def detect_layout(name: str, head: bytes, binary: bool | None, no_header: bool | None) -> Layout:
    """`binary` and `no_header` are the user's word on the matter, or None."""
    start = len(BYTE_ORDER_MARK) if head.startswith(BYTE_ORDER_MARK) else 0
    header = None if no_header else HEADER.match(head, start)
    start = header.end() if header else start
    body = head[start:].lstrip(b"\r\n")
    lines = re.split(rb"[\r\n]+", body, maxsplit=3)[:3]
    if header is None:
        if binary or no_header is False:
            raise FormatError(f"{name} does not start with a 'rows size' line, but with {lines[0][:40]!r}")
        size = trailing_numbers(lines[0])
        if not 1 <= size <= LARGEST_SIZE:
            raise FormatError(
                f"{name} is not a cw2v model or a file of vectors: expected a key and then numbers, "
                f"under at most one header line, but it starts with {lines[0][:40]!r}"
            )
        return Layout(None, size, False, start)
    rows, size = map(int, header.groups())
    if rows > MOST_ROWS or not 1 <= size <= LARGEST_SIZE:
        raise FormatError(
            f"{name}: its header says {rows:,} rows of size {size:,}, "
            f"but the limits are {MOST_ROWS:,} rows and sizes from 1 to {LARGEST_SIZE:,}"
        )
    parses = bool(body) and parse_text(b"\n".join(lines) + b"\n", size)[2] is None
    if binary and parses and size > 1:
        raise FormatError(f"{name} is a text file, but binary=True was given: leave that out")
    if binary is None:
        # Text with a bad first row is still text, and gets an error about that row.
        binary = not parses and looks_binary(body, rows, size)
    return Layout(rows, size, binary, start)


def looks_binary(body: bytes, rows: int, size: int) -> bool:
    sample = body[:4096]
    if CONTROL.search(sample):
        return True
    # Only a few floats' worth of binary data, or one value repeated, can lack control bytes.
    if sample and len(sample) <= 256 and not trailing_numbers(sample.splitlines()[0].replace(b",", b".")):
        return True
    row = rb"(?s:[^ ]*+ (.{%d}))" % (4 * size)
    fits = re.fullmatch(rb"%b{%d}\n?" % (row, rows), body)
    return bool(fits) and "\ufffd" in b"".join(re.findall(row, body)).decode(errors="replace")
