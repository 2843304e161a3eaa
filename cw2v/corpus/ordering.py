"""Turns a table's order column into numbers that sort as its values should. It needs the `tables` extra."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cw2v.arrays import Array
from cw2v.errors import CorpusError

NUMERIC_DAYS = [
    mark.join(parts) for mark in "/-" for parts in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"))
]
DAYS = [*NUMERIC_DAYS, "%d.%m.%Y", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"]
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def read_dates(text: Any, formats: list[str]) -> Any:
    """Each value by the first format that fits it, or null."""
    return pc.coalesce(*(pc.strptime(text, format, "s", error_is_null=True) for format in formats))


def date_readings(text: Any) -> Iterator[tuple[str, Any]]:
    for day in DAYS:
        formats = ["".join(parts) for parts in product([day], TIMES)]
        if not read_dates(text[:1], formats).null_count:
            yield day, read_dates(text, formats)


def parse_text(text: Any, column: str, date_format: str | None) -> Any:
    if date_format is None:
        for kind in (pa.int64(), pa.float64(), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
            with suppress(pa.ArrowInvalid):
                return text[:100].cast(kind) and text.cast(kind)
        # A comma is a decimal one only if some value could not be thousands.
        if pc.any(pc.match_substring_regex(text, r"^-?(0,\d+|\d+,(\d{1,2}|\d{4,}))$")).as_py():
            with suppress(pa.ArrowInvalid):
                return pc.replace_substring(text, ",", ".").cast(pa.float64())
    readings = [(date_format, read_dates(text, [date_format]))] if date_format else list(date_readings(text))
    whole = [(day, dates) for day, dates in readings if not dates.null_count]
    remedy = "pass date_format= (--date-format), such as '%d/%m/%Y %H:%M', or write dates as 2024-12-31"
    if not whole:
        bad = max((pc.index(dates.is_null(), True).as_py() for _, dates in readings), default=first_non_number(text))
        raise CorpusError(
            f"{column!r} holds {text[bad].as_py()!r:.60}, which does not sort as a number or a date: {remedy}"
        )
    for day, dates in whole[1:]:
        if not pc.sort_indices(dates).equals(pc.sort_indices(whole[0][1])):
            raise CorpusError(f"the dates in {column!r}, such as {text[0]}, may be {whole[0][0]} or {day}: {remedy}")
    return whole[0][1]


def first_non_number(text: Any) -> int:
    return max(0, pc.index(pc.match_substring_regex(text, r"^-?[\d.]+$"), False).as_py())


def sort_keys(values: Any, column: str, date_format: str | None) -> Array:
    if pa.types.is_large_string(values.type):
        values = parse_text(values, column, date_format)
    if pa.types.is_temporal(values.type):
        values = values.view(pa.int32() if values.type.bit_width == 32 else pa.int64())
    elif not pa.types.is_integer(values.type):
        with suppress(pa.ArrowException):
            values = values.cast(pa.float64())
        if not pa.types.is_floating(values.type) or np.isnan(values.to_numpy()).any():
            raise CorpusError(f"{column!r} must hold numbers or dates to sort by, but has NaN or {values.type}")
    return values.to_numpy()


def stable_order(keys: Array) -> Array:
    """A stable argsort. Where each key and its row fit in 63 bits, a plain sort of both is far faster."""
    bits = len(keys).bit_length()
    if keys.dtype.kind != "i" or (int(keys.max()) - int(keys.min())).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.sort((keys.astype(np.int64) - keys.min()) << bits | np.arange(len(keys))) & ((1 << bits) - 1)
