"""Tells from its first bytes how a word2vec, GloVe or fastText file is laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cw2v._native.vector_rows import parse_text
from cw2v._util.arrays import Array, Key, first_bad_row
from cw2v.errors import FormatError

MOST_ROWS = 2**31 - 1
LARGEST_SIZE = 65_536
HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")
NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"-?\d+(?:\.0*)?")  # pandas writes ids as 17850.0 if some are missing.
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
OTHER_FORMATS = {
    rb"\xba\x16\x4f\x2f": "a fastText model, not word2vec vectors: use the .vec file that comes with it",
    rb"\x80[\x02-\x05]": "a pickle, such as a gensim model: export it with gensim's save_word2vec_format",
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
    newlines: bool = False
    """Whether one follows each binary row, as word2vec.c writes them and gensim does not."""


def finite_rows(keys: list[Key], vectors: Array) -> Rows:
    bad = first_bad_row(vectors)
    yield keys[:bad], vectors[:bad]
    if bad is not None:
        raise BadRow(f"the vector of {keys[bad]!r:.40} holds NaN or infinity")


def trailing_numbers(line: bytes) -> int:
    """How many numbers end a text row. The first field is the key, whatever it looks like."""
    fields = line.split()[:0:-1]
    return next((count for count, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))


def is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"'


def are_quoted(keys: list[str]) -> bool:
    """R quotes every key. A vocabulary has quotation marks in only a few."""
    return len(keys) > 1 and all(map(is_quoted, keys))


def are_values(keys: list[str]) -> bool:
    """Whether these are the first column of a bare matrix: all numbers, and no more than half of them ids."""
    if all(key.removeprefix("-").isdecimal() for key in keys):
        return False
    if not all(NUMBER.fullmatch(key.strip(' "').replace(",", ".").encode(errors="replace")) for key in keys):
        return False
    return 2 * len({key for key in keys if WHOLE_NUMBER.fullmatch(key.strip(' "'))}) <= len(keys)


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
    return Layout(rows, size, binary, start, binary and has_newlines(body, size))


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


def has_newlines(body: bytes, size: int) -> bool:
    """Any byte of a float can be a newline, so it takes four rows to tell, or all that there are."""
    row = rb"(?>[^\n]*? .{%d}\r?\n)" % (4 * size)
    return bool(re.match(rb"(?s)%b{4}|%b+\Z" % (row, row), body))
