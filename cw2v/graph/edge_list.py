"""Reads files of `source target [weight]` lines."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from cw2v._native.keytable import KeyTable, from_packed
from cw2v.arrays import Array, PathLike
from cw2v.errors import FormatError
from cw2v.formats.delimited import as_number, file_lines, split_rows

SOURCES = re.compile(r"(source|src|from|start|head|origin|parent)([ _]?(node|vertex))?([ _]?id)?")
TARGETS = re.compile(r"(target|tgt|dst|dest|destination|to|end|tail|child)([ _]?(node|vertex))?([ _]?id)?")
NUMBERED = re.compile(r"(node|id|vertex|user|item|protein|gene|numeric_id)[ _]?[12abuv]|[uv]")
WEIGHTS = {"weight", "weights", "w", "value", "count", "strength", "score"}
NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass
class Columns:
    source: int = 0
    target: int = 1
    weight: int | None = None
    width: int | None = None
    """The number of fields that every row must have, if that is fixed."""


def edge_lines(path: PathLike, encoding: str) -> Iterator[str]:
    """The file's lines, with the dict that NetworkX writes after each edge reduced to its weight."""
    lines = file_lines(path, encoding)
    head = list(islice(lines, 100))
    if head and head[0].startswith("%%MatrixMarket"):
        raise FormatError(f"{path} is a Matrix Market file: use Graph.from_scipy(scipy.io.mmread(path))")
    return map(without_dict, chain(head, lines)) if any(map(dict_start, head)) else chain(head, lines)


def dict_start(line: str) -> int | None:
    line = line.rstrip()
    if line.endswith("}") and (found := re.search(r"\{('|\}$)", line)):
        return found.start()
    return None


def without_dict(line: str) -> str:
    if not (start := dict_start(line)):
        return line
    weight = NETWORKX_WEIGHT.search(line, start)
    return line[:start] + (weight[1] if weight else "1")


def is_heading(names: list[str]) -> bool:
    """Whether these fields are usual names of columns."""
    names = [name.lower() for name in names]
    ends = any(map(SOURCES.fullmatch, names)) and any(map(TARGETS.fullmatch, names))
    return ends or all(map(NUMBERED.fullmatch, names[:2]))


def named_columns(path: PathLike, names: list[str], weighted: bool | None) -> Columns:
    names = [name.lower() for name in names]
    ends = [next((i for i, name in enumerate(names) if end.fullmatch(name)), None) for end in (SOURCES, TARGETS)]
    columns = Columns() if ends[0] is None or ends[1] is None else Columns(ends[0], ends[1])
    others = [i for i in range(len(names)) if i not in (columns.source, columns.target) and names[i]]
    known = [i for i in others if names[i] in WEIGHTS]
    if weighted is None and others and not known:
        raise FormatError(
            f"{path}: is the column {names[others[0]]!r} a weight? Pass weighted=True or False (--weighted 1 or 0)"
        )
    if weighted is not False:
        columns.weight = next(iter(known + others), 2 if weighted else None)
    return columns


def plain_columns(first: list[str], weighted: bool | None) -> Columns:
    if weighted is None:
        return Columns(weight=2, width=3) if len(first) > 2 else Columns(width=2)
    return Columns(weight=2 if weighted else None)


class EdgeReader:
    """Gathers rows into a table of nodes, their ids two by two, and weights."""

    def __init__(self, path: PathLike, columns: Columns) -> None:
        self.path, self.columns, self.table = path, columns, KeyTable()
        self._doubtful_comma: tuple[int, str] | None = None
        self._decimal_comma = False

    def read(self, rows: Iterator[tuple[int, list[str]]]) -> tuple[Array, Array | None]:
        source, target, weight, width = vars(self.columns).values()
        least, most = max(source, target, weight or 0) + 1, width or math.inf
        ids, weights = [np.zeros(0, dtype=np.int32)], [np.zeros(0)]
        while batch := list(islice(rows, 500)):  # Few enough to die before the garbage collector looks.
            for line, fields in batch:
                if not (least <= len(fields) <= most and fields[source] and fields[target]):
                    raise self._bad_row(line, fields)
            ids.append(self.table.add_keys([fields[end] for _, fields in batch for end in (source, target)]))
            if weight is not None:
                weights.append(np.array([self._weight(line, fields[weight]) for line, fields in batch]))
        if self._doubtful_comma and not self._decimal_comma:
            line, text = self._doubtful_comma
            raise FormatError(
                f"{self.path}, line {line}: {text} may be thousands or a fraction: write it without a comma"
            )
        return np.concatenate(ids), None if weight is None else np.concatenate(weights)

    def _bad_row(self, line: int, fields: list[str]) -> FormatError:
        wanted = "a source and a target" if self.columns.weight is None else "a source, a target and a weight"
        extra = len(fields) > (self.columns.width or math.inf)
        hint = "; quote names that have spaces, or pass weighted= (--weighted) to ignore further columns"
        return FormatError(f"{self.path}, line {line}: expected {wanted}, found {fields!r:.100}{hint * extra}")

    def _weight(self, line: int, text: str) -> float:
        value = as_number(text)
        if value is None or not 0 <= value < math.inf:
            raise FormatError(
                f"{self.path}, line {line}: a weight must be a number from 0 up, not {text!r:.60}; "
                "weighted=False (--weighted 0) ignores this column"
            )
        if "," in text:
            if THOUSANDS.fullmatch(text):
                self._doubtful_comma = self._doubtful_comma or (line, text)
            else:
                self._decimal_comma = True
        return value


def read_edge_list(
    path: PathLike, weighted: bool | None, header: bool | None, delimiter: str | None, encoding: str
) -> tuple[KeyTable, Array, Array | None]:
    """The nodes, a (source, target) row of ids for each edge, and the weights if there are any."""
    rows = split_rows(path, edge_lines(path, encoding), delimiter)
    head = list(islice(rows, 1000))
    if len(head) <= bool(header):
        raise FormatError(f"{path} has no edges")
    first = head[0][1]
    if header is None and len(first) > 2 and as_number(first[2]) is None and len(head) > 1:
        second = head[1][1]
        header = is_heading(first) or (len(second) > 2 and as_number(second[2]) is not None) or None
    reader = EdgeReader(path, named_columns(path, first, weighted) if header else plain_columns(first, weighted))
    ids, weights = reader.read(chain(head[bool(header) :], rows))
    table = reader.table
    if header is None and ids[1] == 1 and len(ids) > 2 and ids[2:].min() > 1 and is_header(path, first, table):
        text, offsets = table.packed()
        table, ids = from_packed(text, offsets[2:]), ids[2:] - 2
        weights = None if weights is None else weights[1:]
        if TARGETS.fullmatch(first[0].lower()) and SOURCES.fullmatch(first[1].lower()):
            ids = ids.reshape(-1, 2)[:, ::-1].ravel()
    return table, ids.reshape(-1, 2), weights


def is_header(path: PathLike, first: list[str], table: KeyTable) -> bool:
    """Decide about a first row whose two names occur nowhere else."""
    if any(as_number(name) is not None for name in first):
        return False
    others = table.keys(np.arange(2, min(len(table), 1000)))
    if is_heading(first) or all(as_number(name) is not None for name in others):
        return True
    raise FormatError(
        f"{path}: {first[0]!r} and {first[1]!r} occur only in the first row. Is that a header? "
        "Pass header=True or False (--header 1 or 0)"
    )
