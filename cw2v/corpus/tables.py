"""Sequences from tables, without a Python object for each event. It needs the `tables` extra."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cw2v._native.constants import BREAK
from cw2v._native.cooccurrence import positions_by_word
from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, row_blocks
from cw2v._util.threads import ordered_map
from cw2v.corpus.ordering import OrderColumn, stable_order
from cw2v.corpus.stream import StreamWriter
from cw2v.tables import Batch, Column, Request, TableReader, Widths
from cw2v.tables.cells import as_numpy, is_arrow_text, key_ids, plain
from cw2v.tables.frames import as_cells
from cw2v.tables.reader import find_gaps, only_rows
from cw2v.tables.table import Cells, as_list, is_arrow
from cw2v.tables.words import listed_items

SKIP_REMEDY = "pass skip_missing=True (--skip-missing) to leave such rows out"


class KeyColumn:
    """The ids of a column's cells, which are all strings or all integers."""

    def __init__(self, label: str, table: KeyTable) -> None:
        self.table, self._label = table, label
        self._parts: list[Array] = []
        self._kinds: set[type] = set()

    def add(self, batch: Batch, cells: Cells) -> None:
        known = len(self.table)
        self._parts.append(key_ids(batch, cells, self.table))
        numbers = as_numpy(cells)
        is_one_kind = is_arrow_text(cells) or (numbers is not None and numbers.dtype.kind in "iu")
        new = np.arange(known, min(known + 1, len(self.table)) if is_one_kind else len(self.table))
        for number, key in enumerate(self.table.keys(new), known):
            self._kinds.add(str if isinstance(key, str) else int)
            if problem := self._problem(key):
                raise batch.error(
                    int((self._parts[-1] == number).argmax()), f"{self._label} holds {key!r:.60}, {problem}"
                )

    def _problem(self, key: Any) -> str | None:
        return "but must hold one type of value, strings or numbers" if len(self._kinds) > 1 else None

    def finish(self) -> Array:
        parts, self._parts = self._parts, []
        return np.concatenate([np.zeros(0, dtype=np.int32), *parts])


class ItemColumn(KeyColumn):
    def _problem(self, key: Any) -> str | None:
        if not isinstance(key, str | int):
            return "but items must be strings or integers, not fractions or other values"
        return super()._problem(key)


def as_group(cells: Cells) -> Cells:
    """Values of any type can group rows, since they are only compared."""
    if is_arrow_text(cells) or as_numpy(cells) is not None:
        return cells
    if is_arrow(cells) and pa.types.is_temporal(cells.type):
        return cells.cast(pa.large_string())
    return [cell if isinstance(cell, str | int | float) else str(cell) for cell in as_list(cells)]


def holds_lists(cells: Cells) -> bool:
    if is_arrow(cells):
        return pa.types.is_nested(cells.type) and not pa.types.is_struct(cells.type)
    return isinstance(cells[0], list | tuple | set | np.ndarray)


def with_lists(cells: Cells) -> Cells:
    """With lists in place of their text, if that is what the cells hold."""
    if listed_items(as_list(cells[:1])[0]) is None:
        return cells
    return [text if (items := listed_items(text)) is None else items for text in as_list(cells)]


def flattened(batch: Batch, lists: Cells) -> tuple[Batch, Array]:
    """A row for each item, and the length of each list."""
    if is_arrow(lists):
        items, lengths = plain(pc.list_flatten(lists)), pc.list_value_length(lists).to_numpy()
    else:
        if (row := next((row for row, cell in enumerate(lists) if not holds_lists([cell])), None)) is not None:
            raise batch.error(row, f"expected a list of items, found {lists[row]!r:.60}")
        items, lengths = as_cells([item for cell in lists for item in cell]), np.array(list(map(len, lists)))
    return Batch(batch.table, np.repeat(batch.lines, lengths), [items]), lengths


def read_sequences(
    source: Any,
    group: Column,
    item: Column,
    order: Column,
    date_format: str | None,
    skip: bool,
    request: Request,
    group_keys: KeyTable | None = None,
) -> StreamWriter:
    """`group_keys` is given the value that each sequence has in `group`."""
    reader = TableReader(source, replace(request, columns=(item, group, order), comments=False))
    roles = {"item": item, "group": group, "order": order}
    columns = {role: reader.find(column) for role, column in roles.items() if column is not None}
    labels, writer = {role: reader.label(column) for role, column in columns.items()}, StreamWriter()
    items, groups = (
        ItemColumn(labels["item"], writer.table),
        KeyColumn(labels.get("group", ""), KeyTable() if group_keys is None else group_keys),
    )
    times, lengths = OrderColumn(labels.get("order", ""), date_format), [np.zeros(0, dtype=np.int64)]
    for batch in reader.batches(list(columns.values()), Widths(), SKIP_REMEDY, skip):
        if group is None:
            batch.columns[0] = with_lists(batch.columns[0])
        if holds_lists(batch.columns[0]):
            if len(columns) > 1:
                raise batch.error(0, f"{labels['item']} holds a sequence in each row, so leave out group and order")
            flat, sizes = flattened(batch, batch.columns[0])
            if (gaps := find_gaps(flat)) is not None:
                reader.refuse_or_skip(flat, gaps, [columns["item"]], SKIP_REMEDY, skip)
                sizes = np.bincount(np.repeat(np.arange(len(sizes)), sizes)[~gaps[0]], minlength=len(sizes))
                flat = only_rows(flat, ~gaps[0])
            lengths.append(sizes)
            items.add(flat, flat.columns[0])
        elif group is None:
            remedy = "name the column that groups them, with group= (--group)"
            raise batch.error(0, f"{labels['item']} holds one item in each row: {remedy}")
        else:
            groups.add(batch, as_group(batch.columns[1]))
            items.add(batch, batch.columns[0])
            if order is not None:
                times.add(batch, batch.columns[2])
    ids, ends = items.finish(), np.cumsum(np.concatenate(lengths))
    if group is not None and len(ids):
        codes, count = groups.finish(), len(groups.table)
        if group_keys is None:
            groups.table.clear()
        if order is not None:
            rows = stable_order(times.sort_keys())
            ids, codes = ordered_map(lambda values: values.take(rows), (ids, codes))
            del rows
        starts, grouped = positions_by_word(codes, np.ones(len(codes), dtype=np.uint8), count)
        ids, ends = ids.take(grouped), starts[1:]
        del codes, grouped
    stream = np.insert(ids, ends, BREAK)
    for block in row_blocks(len(stream), 1):
        writer.append(stream[block])
    reader.report(columns)
    return writer
