"""Reads a Matrix Market file, which is a table below a banner and a line with the matrix's size."""

import re

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array
from cw2v.errors import TableError
from cw2v.graph.edges import Edges
from cw2v.tables import TableReader, Widths
from cw2v.tables.numbers import Numbers

SPARE_NODES = 10_000_000  # The most beyond those that the entries could mention.


def read_matrix(reader: TableReader, weighted: bool | None, two_sided: bool | None, directed: bool) -> Edges:
    """Keys are the file's own numbers, from 1. A matrix that is not square is two-sided."""
    table = reader.table
    banner = set(table.preamble[0].lower().split()) if table.preamble else set()
    is_dense, is_symmetric = "array" in banner, bool(banner & {"symmetric", "hermitian", "skew-symmetric"})
    size = table.preamble[-1].split() if table.preamble else []
    if len(size) != (2 if is_dense else 3) or not all(re.fullmatch("[0-9]{1,18}", number) for number in size):
        raise TableError(
            f"{table.name}, line {len(table.preamble)}: expected the size of the matrix, found {size!r:.60}"
        )
    rows, columns = map(int, size[:2])
    if weighted is not False and banner & {"complex", "hermitian", "skew-symmetric"}:
        raise TableError(f"{table.name} has complex or negative values: pass weighted=False (--weighted 0)")
    if rows != columns and (is_symmetric or two_sided is False):
        raise TableError(f"{table.name} has {rows:,} rows and {columns:,} columns, so its graph can only be two-sided")
    has_weights = weighted is not False and "pattern" not in banner and (is_dense or table.width > 2)
    values = read_values(reader, 1 if is_dense else 2 + has_weights, signed=is_dense and not has_weights)
    triangle = rows * (rows - 1) // 2 + (0 if "skew-symmetric" in banner else rows)
    entries = (triangle if is_symmetric else rows * columns) if is_dense else int(size[2])
    if len(values[0]) != entries:
        raise TableError(f"{table.name} should have {entries:,} entries, by its size line, but has {len(values[0]):,}")
    if max(rows, columns) > 2 * entries + SPARE_NODES:
        raise TableError(f"{table.name} has over {SPARE_NODES:,} nodes without an edge, which is the limit")
    if is_dense:  # Column by column, and only the lower triangle if it is symmetric.
        filled = np.flatnonzero(values[0])
        ends = (
            np.triu_indices(rows, "skew-symmetric" in banner)
            if is_symmetric
            else np.divmod(np.arange(entries), rows or 1)
        )
        pairs, weights = np.column_stack([ends[1][filled], ends[0][filled]]), values[0][filled]
    else:
        pairs, weights = np.column_stack(values[:2]) - 1, values[-1]
        if (is_outside := ((pairs < 0) | (pairs >= (rows, columns)) | (pairs % 1 != 0)).any(axis=1)).any():
            raise TableError(
                f"{table.name}: entry {is_outside.argmax() + 1:,} is not within 1..{rows} and 1..{columns}"
            )
    pairs, is_two_sided = pairs.astype(np.int32), two_sided or rows != columns
    if is_symmetric and (directed or is_two_sided):
        pairs, weights = np.concatenate([pairs, pairs[:, ::-1]]), np.tile(weights, 2)
    keys = KeyTable()
    for prefix, count in [("source:", rows), ("target:", columns)] if is_two_sided else [("", rows)]:
        keys.add_keys(f"{prefix}{number}" for number in range(1, count + 1))
    pairs[:, 1] += rows if is_two_sided else 0
    reader.report({})
    return Edges(keys, pairs, weights if has_weights else None)


def read_values(reader: TableReader, width: int, signed: bool) -> list[Array]:
    """The first columns, as numbers."""
    remedy = "weighted=False (--weighted 0) ignores the values"
    numbers, parts = Numbers("an entry", remedy, -np.inf if signed else 0), [[np.zeros(0)] for _ in range(width)]
    if not reader.table.is_empty:
        for batch in reader.batches(range(width), Widths(remedy="the file may be cut")):
            for part, cells in zip(parts, batch.columns, strict=True):
                part.append(numbers.read(batch, cells))
    return list(map(np.concatenate, parts))
