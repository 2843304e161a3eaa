"""Reads edges from a table, or from an adjacency list."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.spool import Spool
from cw2v.errors import TableError
from cw2v.graph.columns import USE_ADJLIST, WEIGHTS, Asked, choose_columns, seem_two_sided
from cw2v.graph.edges import Edges
from cw2v.graph.matrix_market import read_matrix
from cw2v.tables import Request, Table, TableReader, Widths
from cw2v.tables.cells import key_ids
from cw2v.tables.numbers import Numbers
from cw2v.tables.table import as_list
from cw2v.tables.text import HEADER_REMEDY, TextTable
from cw2v.tables.words import USUAL_NAME, are_numbers, listed_items, plain_name

IGNORE_WEIGHTS = "weighted=False (--weighted 0) ignores this column"
KONECT_BIPARTITE = re.compile(r"%\s*bip\b")


def read_edges(source: Any, asked: Asked, two_sided: bool | None, request: Request, directed: bool) -> Edges:
    attribute = asked.weight if isinstance(asked.weight, str) and not asked.weight.isdecimal() else "weight"
    columns = asked.source, asked.target, asked.weight
    reader = TableReader(source, replace(request, columns=columns, attribute=attribute))
    table = reader.table
    if table.is_matrix:
        if asked.has_ends:
            raise TableError(f"{table.name} is a matrix, whose rows are the sources: leave out source= and target=")
        return read_matrix(reader, asked.weighted, two_sided, directed)
    if table.is_empty:
        raise TableError(f"{table.name} has no edges")
    ends, weight = choose_columns(table, asked)
    for end in ends:
        if holds_lists(table, end):
            problem = f"column {table.label(end)} holds lists or objects, not nodes"
            raise table.question(problem, f"NetworkX reads its own JSON for Graph.from_networkx. {USE_ADJLIST}")
    edges = read_columns(reader, asked, ends, weight)
    if two_sided is None and any(map(KONECT_BIPARTITE.match, table.preamble[:1])):
        two_sided = True
    if two_sided is None and seem_two_sided(table, ends) and edges.share_a_node():
        raise TableError(
            f"{table.name}: some ids are in both {table.label(ends[0])} and {table.label(ends[1])}. Pass "
            "two_sided=True (--two-sided) if those are different things, or two_sided=False (--no-two-sided) if not"
        )
    if not two_sided:
        return edges.in_order_of_appearance()
    names = [str(table.names[end]) for end in ends if table.names and end < table.width and table.plain_names[end]]
    return edges.two_sided(*names) if len(set(names)) == 2 else edges.two_sided()


def holds_lists(table: Table, column: int) -> bool:
    """In text, a node may be named [1] or [0, 1], but then all are as long."""
    cells = table.sampled(column)
    if not isinstance(table, TextTable):
        return bool(cells) and all(cell.startswith(("[{", "{'")) or listed_items(cell) is not None for cell in cells)
    lists = [items for items in map(listed_items, cells) if items is not None]
    return len(lists) == len(cells) and len(set(map(len, lists))) > 1


def float_sides(table: Table, ends: tuple[int, int]) -> list[int]:
    """Which end has 7.0 where the other has 7, as pandas writes a column that has had a gap."""

    def are_all(column: int, pattern: str) -> bool:
        return isinstance(table, TextTable) and all(re.fullmatch(pattern, cell) for cell in table.sampled(column))

    return [side for side in (0, 1) if are_all(ends[side], r"\d+\.0") and are_all(ends[1 - side], r"\d+")]


def check_no_new_weights(table: Table, first: Table) -> None:
    if unread := WEIGHTS.intersection(table.plain_names).difference(first.plain_names):
        raise TableError(f"{table.name} has a column {min(unread)!r}, but {first.name} has none; {IGNORE_WEIGHTS}")


def read_columns(reader: TableReader, asked: Asked, ends: tuple[int, int], weight: int | None) -> Edges:
    table, keys = reader.table, KeyTable()
    widths = Widths(fewer=bool(table.names) or asked.weighted is not None)
    if table.names is None:
        remedy = (
            "put # before a line that is no edge, and quotes round names that have spaces. If each line is one edge, "
            f"and its further cells do not matter, pass weighted=False (--weighted 0). {USE_ADJLIST}"
        )
        widths = replace(widths, more=asked.weighted is not None, remedy=remedy)
    numbers = Numbers("a weight", IGNORE_WEIGHTS, least=0)
    pairs, weights = Spool(np.int32), Spool(np.float64)
    remedy = "fill or remove such rows" + ("" if weight is None else f"; if it is the weight, {IGNORE_WEIGHTS}")
    floats = float_sides(table, ends)
    for batch in reader.batches(ends if weight is None else [*ends, weight], widths, remedy):
        if weight is None and asked.weighted is None:
            check_no_new_weights(batch.table, table)
        for side in floats:
            batch.columns[side] = [str(cell).removesuffix(".0") for cell in as_list(batch.columns[side])]
        pairs.append(np.column_stack([key_ids(batch, cells, keys) for cells in batch.columns[:2]]).ravel())
        if weight is not None:
            weights.append(numbers.read(batch, batch.columns[2]))
    numbers.check()
    if not reader.row_count:
        raise TableError(f"{table.name} has no edges")
    values = None if weight is None else weights.finish()
    if values is not None and table.names_are_a_comment and (values == 1).all():  # NetworkX's, for having none.
        values = weight = None
    reader.report({"source": ends[0], "target": ends[1], "weight": weight})
    return Edges(keys, np.require(pairs.finish(), requirements="W").reshape(-1, 2), values)


def read_adjacency_list(source: Any, request: Request) -> Edges:
    """Each row is a node and then its neighbours, of which it may have none."""
    reader, keys = TableReader(source, replace(request, header=bool(request.header), ragged=True)), KeyTable()
    if reader.table.is_empty:
        raise TableError(f"{reader.table.name} has no nodes")
    if request.header is None and reader.table.names is None and starts_with_names(reader.table):
        raise TableError(f"{reader.table.name} starts with {reader.table.sample[0]!r:.100}. {HEADER_REMEDY}")
    is_numeric = all(re.fullmatch(r"[\d\s,;:\[\]]*", cell) for row in reader.table.sample for cell in row)
    has_colons = all(row[0].endswith(":") for row in reader.table.sample)
    lengths = array("q")

    def nodes() -> Iterator[Any]:
        for place, _, cells in reader.rows():
            row = [node for cell in cells for node in nodes_in(cell) if node not in (None, "")]
            if not {list, dict}.isdisjoint(map(type, row)):
                raise place.error(0, f"expected a node and its neighbours, found {cells!r:.80}")
            if "#" in row[1:]:  # A comment after the nodes.
                row = row[: row.index("#", 1)]
            if is_numeric and reader.table.unit == "line":  # Such as "1: 2,3".
                row = re.findall(r"[^\s,;:\[\]]+", " ".join(map(str, row)))
            elif has_colons and row and isinstance(row[0], str):
                row[0] = row[0].removesuffix(":") or row[0]
            if row:
                lengths.append(len(row))
                yield from row

    try:
        ids = keys.add_keys(nodes())
    except TypeError as error:
        raise TableError(f"{reader.table.name}: {error}") from None
    if not lengths:
        raise TableError(f"{reader.table.name} has no nodes")
    degrees = np.asarray(lengths) - 1
    heads = np.cumsum(lengths) - lengths
    reader.report({})
    return Edges(keys, np.column_stack([np.repeat(ids[heads], degrees), np.delete(ids, heads)]))


def starts_with_names(table: Table) -> bool:
    """Whether the first row of an adjacency list may be a header, since its cells are unlike any node."""
    first, *below = table.sample
    seen = {cell for row in below for cell in row}
    if not below or len(first) < 2 or seen.intersection(first) - {""} or re.search(r"\d", first[0]):
        return False
    return bool(USUAL_NAME.fullmatch(plain_name(first[0]))) or are_numbers(row[0] for row in below)


def nodes_in(cell: Any) -> list[Any]:
    items = cell if isinstance(cell, list) else listed_items(cell)
    return [cell] if items is None else items
