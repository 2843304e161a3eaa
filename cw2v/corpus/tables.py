"""Sequences from tables, without a Python object for each event. It needs the `tables` extra."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cw2v._native.cooccurrence import positions_by_word
from cw2v.arrays import Array
from cw2v.corpus.ordering import sort_keys, stable_order
from cw2v.corpus.stream import BREAK, StreamWriter
from cw2v.errors import CorpusError
from cw2v.formats.table_reader import plain, read_columns


def missing(values: Any) -> Array:
    return pc.is_null(values, nan_is_null=True).to_numpy(zero_copy_only=False)


def complete_rows(names: list[Any], columns: list[Any]) -> list[Any]:
    """Without the rows that are wholly empty, as spreadsheets leave them. Any other gap is an error."""
    gaps = np.array([missing(column) for column in columns])
    if not gaps.any():
        return columns
    blank = gaps.all(axis=0) & (len(columns) > 1)
    for name, gap in zip(names, gaps & ~blank, strict=True):
        if gap.any():
            raise CorpusError(f"row {gap.argmax() + 1} of the data has no value in {name!r}: fill or drop such rows")
    return [column.filter(~blank) for column in columns]


def item_stream(items: Any, name: Any, order: Array | None, ends: Array) -> StreamWriter:
    """`items`, in this order, cut into sequences at `ends`."""
    if pa.types.is_floating(items.type):  # As pandas leaves integers once a column has had a gap.
        try:
            items = items.cast(pa.int64())
        except pa.ArrowInvalid:
            raise CorpusError(f"{name!r} holds fractions, but items must be strings or integers") from None
    if len(items) and not (pa.types.is_integer(items.type) or pa.types.is_large_string(items.type)):
        raise CorpusError(f"{name!r} holds {items.type}, but items must be strings or integers")
    writer = StreamWriter()
    if len(items):
        encoded = items.dictionary_encode()
        ids = encoded.indices.to_numpy()
        ids = np.insert(ids if order is None else ids[order], ends, BREAK)
        writer.append(ids, writer.table.add_keys(encoded.dictionary.to_pylist()))
    return writer


def read_sequences(
    table: Any, group: Any, item: Any, order: Any, date_format: str | None, encoding: str
) -> StreamWriter:
    names = [name for name in (item, group, order) if name is not None]
    items, *others = complete_rows(names, read_columns(table, names, encoding))
    if pa.types.is_nested(items.type):
        if others:
            raise CorpusError(f"{item!r} holds a sequence in each row, so leave out group and order")
        flat, ends = plain(pc.list_flatten(items)), np.cumsum(pc.list_value_length(items).to_numpy())
        if (gaps := missing(flat)).any():
            row = np.searchsorted(ends, gaps.argmax(), side="right") + 1
            raise CorpusError(f"row {row} of the data has a null among its {item!r}: drop it")
        return item_stream(flat, item, None, ends)
    if group is None:
        raise CorpusError(
            f"{item!r} holds one item in each row: name the column that groups them, with group= (--group)"
        )
    if not len(items):
        return StreamWriter()
    groups = others[0].dictionary_encode()
    codes, rows = groups.indices.to_numpy(), None
    if order is not None:
        rows = stable_order(sort_keys(others[1], order, date_format))
        codes = codes[rows]
    starts, grouped = positions_by_word(codes, np.ones(len(codes), dtype=np.uint8), len(groups.dictionary))
    return item_stream(items, item, grouped if rows is None else rows[grouped], starts[1:])


def read_texts(table: Any, column: Any, encoding: str) -> Iterator[str]:
    """A text column's cells, without the empty ones."""
    (texts,) = read_columns(table, [column], encoding)
    if not pa.types.is_large_string(texts.type):
        raise CorpusError(f"{column!r} holds {texts.type}, not text")
    for start in range(0, len(texts), 1000):
        yield from texts[start : start + 1000].drop_null().to_pylist()
