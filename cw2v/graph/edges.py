"""Edges as they were read, before they are sorted into a graph."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from cw2v._native.keytable import KeyTable, from_packed
from cw2v._util.arrays import Array, Key, row_blocks


@dataclass(frozen=True)
class Edges:
    table: KeyTable
    pairs: Array
    """A (source, target) row of ids for each edge."""
    weights: Array | None = None

    def in_order_of_appearance(self) -> Edges:
        order, pairs = first_appearances(self.pairs, len(self.table))
        return replace(self, table=from_packed(*self.table.packed(order)), pairs=pairs)

    def two_sided(self, source: object = "source", target: object = "target") -> Edges:
        """With each end's name before its id, so that a source is never the same node as a target."""
        codes, pairs = first_appearances(2 * self.pairs + np.arange(2, dtype=np.int32), 2 * len(self.table))
        keys, sides, table = self.table.keys(codes // 2), (source, target), KeyTable()
        ids = table.add_keys(f"{sides[side]}:{key}" for side, key in zip((codes % 2).tolist(), keys, strict=True))
        return replace(self, table=table, pairs=ids[pairs])

    def after(self, nodes: Iterable[Key]) -> Edges:
        """With these nodes first, whether or not they have edges."""
        table = KeyTable()
        if not len(table.add_keys(nodes)):
            return self
        return replace(self, table=table, pairs=table.ids_of(self.table, add=True)[self.pairs])

    def share_a_node(self) -> bool:
        """Whether some id is both a source and a target."""
        is_source = np.zeros(len(self.table), dtype=bool)
        is_source[self.pairs[:, 0]] = True
        return bool(is_source[self.pairs[:, 1]].any())


def first_appearances(pairs: Array, count: int) -> tuple[Array, Array]:
    """The ids that occur, in order of first appearance, and the pairs, renumbered in place to match."""
    ids, never = pairs.reshape(-1), pairs.size
    first, blocks = np.full(count, never), row_blocks(pairs.size, 1)
    for block in blocks:
        np.minimum.at(first, ids[block], np.arange(block.start, block.stop))
    order = np.argsort(first)[: np.count_nonzero(first < never)]
    new_ids = np.empty(count, dtype=np.int32)
    new_ids[order] = np.arange(len(order))
    for block in blocks:
        ids[block] = new_ids[ids[block]]
    return order, ids.reshape(-1, 2)


def sides(keys: list[Key]) -> set[str]:
    """The two names before the colons in a two-sided graph's keys, or none for any other graph."""
    names = set()
    for key in keys:
        if not isinstance(key, str) or ":" not in key:
            return set()
        names.add(key.partition(":")[0])
    return names if len(names) == 2 else set()
