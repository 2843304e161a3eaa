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
from cw2v.graph.columns import USE_ADJLIST, Asked, choose_columns, seem_two_sided
from cw2v.graph.edges import Edges
from cw2v.graph.matrix_market import read_matrix
from cw2v.tables import Request, TableReader, Widths
from cw2v.tables.cells import key_ids
from cw2v.tables.numbers import Numbers

IGNORE_WEIGHTS = "weighted=False (--weighted 0) ignores this column"
KONECT_BIPARTITE = re.compile(r"%\s*bip\b")


def read_edges(source: Any, asked: Asked, two_sided: bool | None, request: Request, directed: bool) -> Edges:
    attribute = asked.weight if isinstance(asked.weight, str) and not asked.weight.isdecimal() else "weight"
    columns = asked.source, asked.target, asked.weight
    reader = TableReader(source, replace(request, columns=columns, attribute=attribute))
    table = reader.table
    if table.is_matrix:
        return read_matrix(reader, asked.weighted, two_sided, directed)
    if table.is_empty:
        raise TableError(f"{table.name} has no edges")
    ends, weight = choose_columns(table, asked)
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


def read_columns(reader: TableReader, asked: Asked, ends: tuple[int, int], weight: int | None) -> Edges:
    table, keys = reader.table, KeyTable()
    widths = Widths(fewer=bool(table.names) or asked.weighted is not None)
    if table.names is None:
        ignore = "pass weighted=False (--weighted 0) to use only the first two"
        remedy = f"put quotes round names that have spaces, or {ignore}. {USE_ADJLIST}"
        widths = replace(widths, more=asked.weighted is not None, remedy=remedy)
    numbers = Numbers("a weight", IGNORE_WEIGHTS, least=0)
    pairs, weights = Spool(np.int32), Spool(np.float64)
    remedy = "fill or remove such rows" + ("" if weight is None else f"; if it is the weight, {IGNORE_WEIGHTS}")
    for batch in reader.batches(ends if weight is None else [*ends, weight], widths, remedy):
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
    is_numeric = all(re.fullmatch(r"[\d\s,;:]*", cell) for row in reader.table.sample for cell in row)
    has_colons = all(row[0].endswith(":") for row in reader.table.sample)
    lengths = array("q")

    def nodes() -> Iterator[Any]:
        for _, _, cells in reader.rows():
            row = [node for cell in cells if cell is not None for node in (cell if isinstance(cell, list) else [cell])]
            if "#" in row[1:]:  # A comment after the nodes.
                row = row[: row.index("#", 1)]
            if is_numeric and reader.table.unit == "line":  # Such as "1: 2,3".
                row = re.findall(r"[^\s,;:]+", " ".join(map(str, row)))
            elif has_colons:
                row[0] = row[0].removesuffix(":")
            if row:
                lengths.append(len(row))
                yield from row

    ids = keys.add_keys(nodes())
    degrees = np.asarray(lengths) - 1
    heads = np.cumsum(lengths) - lengths
    reader.report({})
    return Edges(keys, np.column_stack([np.repeat(ids[heads], degrees), np.delete(ids, heads)]))
