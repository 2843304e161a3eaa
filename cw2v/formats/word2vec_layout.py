"""Tells from its first bytes how a word2vec, GloVe or fastText file is laid out."""

import re
from dataclasses import dataclass

from cw2v._native.vector_rows import parse_text
from cw2v.errors import FormatError

MOST_ROWS = 2**31 - 1
LARGEST_SIZE = 65_536
HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")
NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
OTHER_FORMATS = {
    rb"\xba\x16\x4f\x2f": "a fastText model, not word2vec vectors: use the .vec file that comes with it",
    rb"\x80[\x02-\x05]": "a pickle, such as a gensim model: export it with gensim's save_word2vec_format",
    rb'(?s).{4}\0\0\0\0\{"': "a cw2v model: open it with KeyedVectors.load",
    rb"\xff\xfe|\xfe\xff|[^\0]\0[^\0]\0": "UTF-16 text: pass encoding='utf-16' (--encoding utf-16)",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|PK\x03\x04": "compressed: add .gz, .bz2, .xz or .zip to its name",
}


@dataclass(frozen=True)
class Layout:
    rows: int | None
    """What the header says, if there is one."""
    size: int
    binary: bool
    start: int
    """Where the first row begins."""


def trailing_numbers(line: bytes) -> int:
    """How many numbers end a text row. The first field is the key, whatever it looks like."""
    fields = line.split()[:0:-1]
    return next((count for count, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))


def detect_layout(name: str, head: bytes, binary: bool | None, no_header: bool | None) -> Layout:
    """`binary` and `no_header` are the user's word on the matter, or None."""
    for signature, kind in OTHER_FORMATS.items():
        if re.match(signature, head):
            raise FormatError(f"{name} is {kind}")
    if not head.strip():
        raise FormatError(f"{name} is empty")
    start = 3 if head.startswith(b"\xef\xbb\xbf") else 0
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
                f"with spaces between, but it starts with {lines[0][:40]!r}"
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
        binary = not parses and bool(CONTROL.search(body[:4096]) or not looks_like_text(body[:4096]))
    return Layout(rows, size, binary, start)


def looks_like_text(sample: bytes) -> bool:
    """For a sample without control bytes. Only a few floats' worth of binary data can lack them."""
    return len(sample) > 256 or any(trailing_numbers(line) for line in sample.splitlines()[:1])
