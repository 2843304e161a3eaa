"""Edges that a program lists by position: an array, or tuples such as those of NetworkX."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, Key
from cw2v.errors import CorpusError
from cw2v.graph.edges import Edges


def numeric_edges(rows: Array) -> Edges:
    if rows.ndim != 2 or rows.shape[1] not in (2, 3):
        raise CorpusError(
            f"an array of edges has a row for each, and 2 or 3 columns, not the shape {rows.shape}: "
            "choose columns with source=, target= and weight="
        )
    ends, table = rows[:, :2], KeyTable()
    # Beside a column of weights the ids become floats, which are exact only up to a point.
    limit = 2 ** (np.finfo(rows.dtype).nmant + 1) if rows.dtype.kind == "f" else 2**63 - 1
    if len(bad := np.flatnonzero(~((np.abs(ends) < limit) & (np.round(ends) == ends)).all(axis=1))):
        raise CorpusError(
            f"edge {bad[0] + 1} is {ends[bad[0]].tolist()}, but an array of {rows.dtype} can only hold nodes "
            f"that are whole numbers below {limit:,}: pass a list of tuples"
        )
    pairs = table.add_integers(ends.astype(np.int64).ravel()).reshape(-1, 2)
    return Edges(table, pairs, rows[:, 2].astype(np.float64) if rows.shape[1] == 3 else None)


def listed_edges(rows: Iterable[Any], weighted: bool) -> Edges:
    """A row's third item is its weight. If it ends with a dict of attributes, the weight is in that."""
    table, ids = KeyTable(), dict[Key, int]()
    ends: list[int] = []
    weights: list[float] = []
    for number, row in enumerate(rows, 1):
        try:
            if isinstance(row, str | bytes):
                raise ValueError("split it first")
            source, target, *rest = row
            if rest and isinstance(rest[-1], Mapping):
                rest = [rest[-1].get("weight", 1)]
            (weight,) = rest if rest and weighted else [1]
            weights.append(float(weight))
            for key in (source, target):
                if key not in ids:
                    if key is None or key != key:
                        raise ValueError("a node is missing")
                    ids[key] = int(table.add_keys([key])[0])
                ends.append(ids[key])
        except (TypeError, ValueError) as error:
            expected = "(source, target) or (source, target, weight)"
            raise CorpusError(f"edge {number} is {row!r:.80}, but must be {expected}: {error}") from None
    pairs, values = np.array(ends, dtype=np.int32).reshape(-1, 2), np.array(weights)
    return Edges(table, pairs, None if (values == 1).all() or are_multigraph_keys(pairs, values) else values)


def are_multigraph_keys(pairs: Array, values: Array) -> bool:
    """Whether some edges are repeated, and each edge's values count 0, 1, 2 through its repeats."""
    if not len(values) or values[0] or not values.any():
        return False
    is_repeat = (pairs[1:] == pairs[:-1]).all(axis=1)
    return bool((values[1:] == np.where(is_repeat, values[:-1] + 1, 0)).all())


def has_multigraph_keys(edges: Any) -> bool:
    """Whether this is one of NetworkX's views whose rows are (source, target, key)."""
    is_view = type(edges).__module__.startswith("networkx") and "Multi" in type(edges).__name__
    return is_view and not getattr(edges, "_data", False)
