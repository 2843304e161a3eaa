"""Turns a table's order column into numbers that sort as its values should. It needs the `tables` extra."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cw2v._util.arrays import Array, row_blocks
from cw2v.errors import TableError
from cw2v.tables import Batch
from cw2v.tables.cells import as_numpy, is_arrow_text, plain
from cw2v.tables.numbers import Numbers
from cw2v.tables.table import Cells, as_list, is_arrow

NUMERIC_DAYS = [
    mark.join(parts) for mark in "/-" for parts in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"))
]
DAYS = [*NUMERIC_DAYS, "%d.%m.%Y", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"]
DAYS += [day.replace("%Y", "%y") for day in DAYS if day != "%Y.%m.%d"]
TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S UTC", " %I:%M %p", " %I:%M:%S %p"]
ARROW_READS = re.compile(r"(?:%[dmYyHIMSpbB]|[^%])*")
REMEDY = "pass date_format= (--date-format), such as '%d/%m/%Y %H:%M', or write dates as 2024-12-31"


class OrderColumn:
    """Gathers the column. How to read text is decided for all of it, since one late date can settle that."""

    def __init__(self, label: str, date_format: str | None) -> None:
        self._label, self._date_format = label, date_format
        self._places: list[Batch] = []
        self._parts: list[Cells] = []

    def add(self, batch: Batch, cells: Cells) -> None:
        self._places.append(Batch(batch.table, batch.lines))
        if isinstance(cells, list):
            try:
                cells = plain(pa.array(cells))
            except pa.ArrowException, OverflowError:
                cells = pa.array(map(str, cells), pa.large_string())
        if is_arrow_text(cells) and self._date_format is None:  # Numbers take less memory than their text.
            with suppress(pa.ArrowInvalid):
                cells = cells[:100].cast(pa.int64()) and cells.cast(pa.int64())
        self._parts.append(cells)

    def sort_keys(self) -> Array:
        parts, self._parts = self._parts, []
        if any(map(is_arrow_text, parts)):
            parts = self._parsed(
                [(part if is_arrow(part) else pa.array(part)).cast(pa.large_string()) for part in parts]
            )
        keys = [self._keys(place, part) for place, part in zip(self._places, parts, strict=True)]
        if len({part.dtype.kind == "M" for part in keys}) > 1:
            raise TableError(f"{self._label} must hold one type of value, but has both numbers and dates")
        del parts
        joined = np.concatenate(keys)
        return joined.view(np.int64) if joined.dtype.kind in "Mm" else joined

    def _keys(self, place: Batch, values: Cells) -> Array:
        if is_arrow(values) and pa.types.is_time(values.type):
            return values.cast(pa.time64("ns")).view(pa.int64()).to_numpy()
        if is_arrow(values) and pa.types.is_temporal(values.type):
            return values.to_numpy(zero_copy_only=False)
        if (numbers := as_numpy(values)) is not None:
            return numbers
        try:
            return values.cast(pa.float64()).to_numpy()
        except pa.ArrowException:
            raise place.error(0, f"{self._label} must hold numbers or dates to sort by, not {values.type}") from None

    def _parsed(self, texts: list[Any]) -> list[Cells]:
        if self._date_format:
            return self._only_reading(texts, {self._date_format: [self._date_format]})
        for kind in (pa.uint64(), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
            with suppress(pa.ArrowInvalid):
                return [text[:100].cast(kind) and text.cast(kind) for text in texts]
        if re.fullmatch(r"[-+]?[\d., '\xa0\u202f]+([eE][-+]?\d+)?", first := texts[0][0].as_py()) and not any(
            date_formats(first)
        ):
            numbers = Numbers(self._label, REMEDY)
            values = [numbers.read(place, text) for place, text in zip(self._places, texts, strict=True)]
            numbers.check()
            return values
        return self._only_reading(texts, dict(date_formats(first)))

    def _only_reading(self, texts: list[Any], formats: dict[str, list[str]]) -> list[Cells]:
        """The dates, if all formats that fit put them in the same order."""
        whole, farthest = [], (0, 0)
        for day, variants in formats.items():
            dates = []
            for number, text in enumerate(texts):
                dates.append(read_dates(text, variants))
                if dates[-1].null_count:
                    farthest = max(farthest, (number, pc.index(dates[-1].is_null(), True).as_py()))
                    break
            else:
                whole.append((day, dates))
        if not whole:
            number, row = farthest
            problem = f"does not fit {self._date_format!r}" if self._date_format else "is no number or date"
            raise self._places[number].error(
                row, f"{texts[number][row].as_py()!r:.60} in {self._label} {problem}: {REMEDY}"
            )
        orders = (pc.sort_indices(pa.chunked_array(dates)) for _, dates in whole)
        first_order = next(orders) if len(whole) > 1 else None
        for day, _ in whole[1:]:
            if not next(orders).equals(first_order):
                problem = f"the dates in {self._label}, such as {texts[0][0]}, may be {whole[0][0]} or {day}"
                raise self._places[0].error(0, f"{problem}: {REMEDY}")
        return whole[0][1]


def date_formats(example: str) -> Iterator[tuple[str, list[str]]]:
    """Each way of writing days that fits an example, with the times that may follow it."""
    for day in DAYS:
        formats = ["".join(parts) for parts in product([day], TIMES)]
        fitting = [format for format in formats if not read_dates(pa.array([example]), [format]).null_count]
        if fitting:
            yield day, list(dict.fromkeys(fitting + formats))


def read_dates(text: Any, formats: list[str]) -> Any:
    """Each value as `datetime.strptime` reads it by the first format that fits, or null."""
    dates = None
    for format in formats:
        read = by_arrow(text, format) if ARROW_READS.fullmatch(format) else by_python(text, format)
        dates = read if dates is None else pc.coalesce(dates, read)
        if not dates.null_count:
            break
    return dates


def by_arrow(text: Any, format: str) -> Any:
    """Arrow is far faster than Python, but takes 99 for a year, and 30 February for a day in March."""
    dates = pc.strptime(text, format, "s", error_is_null=True)
    days = dates.to_numpy(zero_copy_only=False).astype("M8[D]")
    is_early = days - days.astype("M8[M]") < np.timedelta64(3, "D")
    is_wrong = days < np.datetime64("1000-01-01")
    if is_early.any():
        rows = np.flatnonzero(is_early)
        is_late = pc.match_substring_regex(text.take(rows), r"(^|[^:\d])(29|3[01])([^:\d]|$)|\d{6}")
        rows = rows[is_late.to_numpy(zero_copy_only=False)]
        is_wrong[rows] |= by_python(text.take(rows), format).is_null().to_numpy(zero_copy_only=False)
    return pc.if_else(is_wrong, None, dates) if is_wrong.any() else dates


def by_python(text: Any, format: str) -> Any:
    def read(value: str) -> datetime | None:
        with suppress(ValueError, re.error):
            date = datetime.strptime(value, format)
            return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
        return None

    distinct = text.dictionary_encode()
    return pa.array(map(read, as_list(distinct.dictionary)), pa.timestamp("us")).take(distinct.indices)


def stable_order(keys: Array) -> Array:
    """A stable argsort. Where each key and its row fit in 63 bits, a plain sort of both is far faster.

    It overwrites `keys`.
    """
    bits = len(keys).bit_length()
    if keys.dtype.kind != "i":
        return np.argsort(keys, kind="stable")
    codes = keys.astype(np.int64, copy=False)
    while (int(codes.max()) - int(lowest := codes.min())).bit_length() + bits > 63:
        if any((codes[block] // 1000 * 1000 != codes[block]).any() for block in row_blocks(len(codes), 1)):
            return np.argsort(codes, kind="stable")
        codes //= 1000  # Times in whole seconds are often stored as smaller units.
    for block in row_blocks(len(codes), 1):
        codes[block] = (codes[block] - lowest) << bits | np.arange(block.start, block.stop)
    codes.sort()
    codes &= (1 << bits) - 1
    return codes
