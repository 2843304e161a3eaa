"""Cells, whether they are in a list, a NumPy array or an Arrow array: their gaps, and their ids as keys."""

import importlib.util
import sys
from collections.abc import Set
from typing import Any

import numpy as np

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array
from cw2v.tables.table import Batch, Cells, as_list, is_arrow


def arrow_is_worthwhile(is_large: bool) -> bool:
    """Whether pyarrow is loaded already, or is installed and has enough to do to pay for its import."""
    if "pyarrow" in sys.modules:
        return sys.modules["pyarrow"] is not None
    return is_large and importlib.util.find_spec("pyarrow") is not None


def is_arrow_text(cells: Cells) -> bool:
    return is_arrow(cells) and str(cells.type) == "large_string"


def as_numpy(cells: Cells) -> Array | None:
    """The cells as an array, if they are of a numeric type."""
    if is_arrow(cells) and str(cells.type).startswith(("int", "uint", "float", "double", "halffloat")):
        return cells.to_numpy(zero_copy_only=False)
    return cells if isinstance(cells, np.ndarray) else None


def plain(array: Any) -> Any:
    """One Arrow array, in the simplest type that holds its values."""
    import pyarrow as pa

    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if pa.types.is_string(kind) or pa.types.is_string_view(kind):
        kind = pa.large_string()
    if pa.types.is_dictionary(array.type):
        return array.dictionary.cast(kind).take(array.indices)
    return array.cast(kind)


def with_gaps(texts: Cells, gaps: Set[str]) -> Cells:
    """Text cells with None or null in place of those that stand for no value."""
    if isinstance(texts, np.ndarray):
        return texts
    if not is_arrow(texts):
        return texts if gaps.isdisjoint(texts) else [None if text in gaps else text for text in texts]
    import pyarrow as pa
    import pyarrow.compute as pc

    text, offsets = packed(texts)
    is_gap = np.diff(offsets) == 0
    starts = [ord(gap[0]) for gap in gaps if gap]
    if starts and len(text) and any(bytes([start]) in text.tobytes() for start in set(starts)):
        is_gap |= pc.is_in(texts, pa.array(gaps, texts.type)).to_numpy(zero_copy_only=False)
    return pc.if_else(pa.array(is_gap), None, texts) if is_gap.any() else texts


def gap_mask(cells: Cells) -> Array | None:
    """Which cells are gaps, or None if none is."""
    if (numbers := as_numpy(cells)) is not None:
        mask = np.isnan(numbers) if numbers.dtype.kind == "f" else None
    elif is_arrow(cells):
        mask = cells.is_null().to_numpy(zero_copy_only=False) if cells.null_count else None
    else:
        mask = np.array([cell is None for cell in cells]) if type(None) in set(map(type, cells)) else None
    return mask if mask is not None and mask.any() else None


def kept(cells: Cells, mask: Array) -> Cells:
    if isinstance(cells, list):
        return [cell for cell, keep in zip(cells, mask.tolist(), strict=True) if keep]
    return cells.filter(mask) if is_arrow(cells) else cells[mask]


def packed(texts: Any) -> tuple[Array, Array]:
    """Arrow's text as `KeyTable` packs keys, without a copy."""
    _, offsets, text = texts.buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset) if len(texts) else np.zeros(1, np.int64)
    return np.frombuffer(text or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def key_ids(batch: Batch, cells: Cells, table: KeyTable) -> Array:
    """The id of each cell, after adding those that are new. Whole floats are integers, as after a gap in pandas."""
    if is_arrow_text(cells):
        return table.add_packed(*packed(cells))
    numbers = as_numpy(cells)
    if numbers is not None and numbers.dtype.kind == "f":
        exact = 2.0 ** (np.finfo(numbers.dtype).nmant + 1)
        if (rounded := np.abs(numbers) >= exact).any():
            row = int(rounded.argmax())
            raise batch.error(row, f"the id {numbers[row]} is a float, too large to be exact: store ids as integers")
        if (np.round(numbers) == numbers).all():
            numbers = numbers.astype(np.int64)
    if numbers is not None and numbers.dtype.kind in "iu" and numbers.max(initial=0) < 2**63:
        return table.add_integers(np.ascontiguousarray(numbers, dtype=np.int64))
    remaining = iter(keys := as_list(cells))
    try:
        return table.add_keys(remaining)
    except TypeError as error:
        raise batch.error(len(keys) - len(list(remaining)) - 1, str(error)) from None
