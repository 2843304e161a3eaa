"""A corpus in parts, each with a table of its own, and exact counting across them in bounded memory.

A long tail of rare tokens would fill any table. So a full table is filed on disk, sorted by a hash of its keys,
and an empty one takes over. Tally are then added up for one range of hashes at a time, over all parts and ranks.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, equal_part
from cw2v._util.group import Group

TABLE_BUDGET = 1 << 26  # Bytes of one table.
HASHES = 1 << 16


class Tally(NamedTuple):
    """Packed keys with their counts. `firsts` sorts them by first appearance."""

    text: Array
    offsets: Array
    counts: Array
    firsts: Array


class FiledKeys(NamedTuple):
    """A table and its counts, in order of hash."""

    text: Array
    offsets: Array
    counts: Array
    ids: Array
    hashes: Array

    @classmethod
    def of(cls, table: KeyTable, counts: Array) -> FiledKeys:
        hashes = table.short_hashes()
        ids = np.argsort(hashes, kind="stable")
        return cls(*table.packed(ids), counts[ids], ids, hashes[ids])

    def tally(self, hashes: slice, first: int) -> Tally:
        start = self.hashes.searchsorted(np.uint16(hashes.start))  # Any other type would convert the whole array.
        stop = self.hashes.searchsorted(np.uint16(hashes.stop - 1), "right")
        offsets = self.offsets[start : stop + 1]
        text = self.text[offsets[0] : offsets[-1]]
        return Tally(text, offsets - offsets[0], self.counts[start:stop], self.ids[start:stop] + first)


@dataclass
class Part:
    ids: Array
    sentences: int
    keys: tuple[KeyTable, Array] | FiledKeys

    def opened(self) -> tuple[KeyTable, Array]:
        """The table of `ids`, and the count of each."""
        if not isinstance(self.keys, FiledKeys):
            return self.keys
        table, places = KeyTable(), np.empty_like(self.keys.ids)
        places[self.keys.ids] = np.arange(len(places))
        table.add_packed(self.keys.text, self.keys.offsets, places)
        return table, self.keys.counts[places]

    def filed(self) -> FiledKeys:
        return self.keys if isinstance(self.keys, FiledKeys) else FiledKeys.of(*self.keys)


def added(tallies: list[Tally]) -> tuple[KeyTable, Array, Array]:
    """(table, counts, firsts) of all the keys."""
    table = KeyTable()
    all_ids = [table.add_packed(tally.text, tally.offsets) for tally in tallies]
    counts, firsts = np.zeros(len(table), dtype=np.int64), np.full(len(table), np.iinfo(np.int64).max)
    for ids, tally in zip(all_ids, tallies, strict=True):
        counts[ids] += tally.counts
        firsts[ids] = np.minimum(firsts[ids], tally.firsts)
    return table, counts, firsts


def count_keys(
    parts: list[Part], ranks: Group, min_count: int, limit: int | None, known: KeyTable
) -> tuple[KeyTable, Array]:
    """The keys of every rank's parts, in order of first appearance, and their exact counts.

    If they would not fit in the budget, only the `known` keys stay, and the `limit` most frequent of the others
    that reach `min_count`.
    """
    sizes = ranks.gather(len(parts))
    if (rounds := min(sum(sizes), HASHES)) == 1:
        return parts[0].opened()
    filed, earlier_parts = [part.filed() for part in parts], sum(sizes[: ranks.rank])
    kept: list[Tally] = []
    too_many = max(sizes) > 1

    def worth_keeping(table: KeyTable, counts: Array, firsts: Array) -> Tally:
        keep = known.ids_of(table) >= 0 if too_many else np.ones(len(table), dtype=bool)
        frequent = np.flatnonzero(~keep & (counts >= min_count))
        keep[frequent[np.lexsort((firsts[frequent], -counts[frequent]))[:limit]] if limit else frequent] = True
        return Tally(*table.packed(np.flatnonzero(keep)), counts[keep], firsts[keep])

    for number in range(rounds):
        hashes = equal_part(HASHES, number, rounds)
        ours = [keys.tally(hashes, place << 32) for place, keys in enumerate(filed, earlier_parts)]
        table, counts, firsts = added([tally for theirs in ranks.gather(ours) for tally in theirs])
        too_many |= number == 0 and table.nbytes * rounds > TABLE_BUDGET
        kept.append(worth_keeping(table, counts, firsts))
        if too_many and limit and sum(len(tally.counts) for tally in kept) > 2 * (limit + len(known)):
            kept = [worth_keeping(*added(kept))]
    return in_order_of_appearance(kept)


def in_order_of_appearance(tallies: list[Tally]) -> tuple[KeyTable, Array]:
    """Tallies that have no key in common, as one table."""
    text, lengths, counts, firsts = map(
        np.concatenate, zip(*((t.text, np.diff(t.offsets), t.counts, t.firsts) for t in tallies), strict=True)
    )
    table, order = KeyTable(), np.argsort(firsts)
    table.add_packed(text, np.pad(np.cumsum(lengths), (1, 0)), order)
    return table, counts[order]
