"""Reads small tables of text, as programs and spreadsheets save them."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from cw2v.arrays import PathLike
from cw2v.errors import FormatError
from cw2v.files import text_blocks

LONGEST_LINE = 1 << 24
QUOTED = re.compile(r'"[^"]*"')
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
COMMENT = ("#", "%", '"# ', '"% ')


def as_number(text: str) -> float | None:
    try:
        return None if "_" in text else float(text.replace(",", "."))  # Python reads 2020_01 as a number.
    except ValueError:
        return None


def file_lines(path: PathLike, encoding: str) -> Iterator[str]:
    rest = ""
    for block in text_blocks(path, encoding):
        *lines, rest = (rest + block).split("\n")
        if len(rest) > LONGEST_LINE:
            raise FormatError(f"{path} has a line of over {LONGEST_LINE:,} characters")
        yield from lines


def guess_delimiter(sample: list[str]) -> str:
    """The first of tab, semicolon and comma that most lines have outside quotes, or else a space."""
    bare = [QUOTED.sub("x", line).strip() for line in sample]
    spaced = [line.split() for line in bare]
    if all(len(fields) > 1 and all(map(NUMBER.fullmatch, fields)) for fields in spaced):
        return " "  # Such as "1 2<tab>0.5" and "1 2 0,5".
    return next((mark for mark in "\t;," if 2 * sum(mark in line for line in bare) > len(bare)), " ")


def without_comments(name: PathLike, lines: Iterable[str]) -> Iterator[str]:
    """Comments become empty lines. One among the data, with no space after its mark, may be a hashtag."""
    in_data = warned = False
    for number, line in enumerate(lines, 1):
        if not line.lstrip(" ").startswith(COMMENT):
            in_data = in_data or bool(line)
            yield line
            continue
        if in_data and not warned and line[1:2].isalnum():
            warned = True
            warnings.warn(
                f"{name}, line {number} was read as a comment: quote names that start with # or %", stacklevel=1
            )
        yield ""


def split_rows(name: PathLike, lines: Iterable[str], delimiter: str | None) -> Iterator[tuple[int, list[str]]]:
    """(line number, fields), without comments, empty rows, spaces round fields or empty last fields."""
    if delimiter is not None and len(delimiter) != 1:
        raise ValueError(f"the delimiter must be one character, not {delimiter!r}")
    content = without_comments(name, lines)
    head = list(islice(content, 1000))
    if head and (declared := re.fullmatch(r'sep=([^"])', head[0])):  # Excel's hint
        head[0], delimiter = "", declared[1]
    delimiter = delimiter or guess_delimiter([line for line in head if line.strip(" \t;,")][:100])
    content = chain(head, content)
    if delimiter == " ":
        content = (line.replace("\t", " ") for line in content)
    reader = csv.reader(content, delimiter=delimiter, skipinitialspace=True)
    last = 0
    try:
        for row in reader:
            if reader.line_num > (last := last + 1):
                raise FormatError(f"{name}, line {last}: a quotation mark is not closed")
            fields = list(map(str.strip, row))
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                yield last, fields
    except csv.Error as error:
        raise FormatError(f"{name}, line {last + 1}: {error}; is a quotation mark not closed?") from None


def read_rows(path: PathLike, delimiter: str | None, encoding: str) -> Iterator[tuple[int, list[str]]]:
    return split_rows(path, file_lines(path, encoding), delimiter)
