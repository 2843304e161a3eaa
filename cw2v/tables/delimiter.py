"""Finds what separates the cells of a table of text."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from cw2v._util.files import content_suffix
from cw2v.errors import TableError
from cw2v.tables.header import TITLES, names_found
from cw2v.tables.table import Column

LINES = 100
HIVE = "\x01"
QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"(?![^\s,;|])')
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
PROSE_OR_DECIMAL_COMMA = re.compile(r", |(?<=\d),(?=\d)")
COMMA_AT_AN_EDGE = re.compile(r";,(?!\d)")  # No name or number starts so.


def whole_rows(lines: list[str]) -> list[str]:
    """The lines of a quoted cell are joined, so that none is taken for a row, a header or a comment."""
    return QUOTED.sub(lambda cell: cell[0].replace("\n", " "), "\n".join(lines)).split("\n")


def by_names(name: str, lines: list[str], columns: Sequence[Column]) -> str | None:
    """The delimiter with which one of the first lines names the most of the wanted columns."""
    marks = ["\t", ",", ";", "|", "::", " "] if content_suffix(name) == ".tsv" else [",", "\t", ";", "|", "::", " "]
    best, most = None, 0
    for line in (line for line in lines[:TITLES] if len(line) < csv.field_size_limit()):
        for mark in marks:
            cells = next(csv.reader([line.replace(mark, "\0")], delimiter="\0", skipinitialspace=True), [])
            cells = [cell.replace("\0", mark).strip() for cell in cells]
            if (found := names_found(cells, columns)) > most:
                best, most = mark, found
    return best


def guess_delimiter(name: str, lines: list[str], columns: Sequence[Column]) -> str:
    """`lines` are the table's first, without comments. A space stands for any run of spaces and tabs."""
    if named := by_names(name, lines, columns):
        return named
    unquoted = QUOTED.sub("x", "\n".join(lines[:LINES])).split("\n")
    bare = [
        line.strip(" ") for line in unquoted if line.strip(" \t;,") and re.search(r"[\s,;|\x01]|::", line.strip(" "))
    ]
    spaced = [line.split() for line in bare]
    if all(len(cells) > 1 and all(map(NUMBER.fullmatch, cells)) for cells in spaced):
        return " "  # Such as "1 2<tab>0.5" and "1 2 0,5".

    def is_even(mark: str) -> bool:
        """Whether every line has as many."""
        counts = Counter(line.count(mark) for line in bare)
        return len(counts) == 1 and 0 not in counts

    common = [mark for mark in "\t;," if 2 * sum(mark in line for line in bare) > len(bare)]
    even = [mark for mark in common if is_even(mark)]
    has_columns_by_space = len(set(map(len, spaced))) == 1 and len(spaced[0]) > 1
    for mark in (HIVE, "::", "|"):  # Names may hold these, so they have to fit better than the others do.
        if is_even(mark) and not even and (not has_columns_by_space or mark in spaced[0]):
            return mark
    is_in_cells = any(map(PROSE_OR_DECIMAL_COMMA.search, bare)) and not any(map(COMMA_AT_AN_EDGE.search, bare))
    if even == [";", ","] and not is_in_cells:
        raise TableError(f"{name}: are its cells separated by ';' or by ','? Give delimiter= (--delimiter)")
    if even and common[0] != "\t":
        return even[0]
    return common[0] if common else " "
