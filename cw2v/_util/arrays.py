"""Type names shared by the whole package, and small helpers for arrays."""

import os
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Key = Any
"""A word, item or node: usually `str` or `int`. Never a row number."""
type PathLike = str | os.PathLike[str]


def no_rows() -> Array:
    return np.zeros(0, dtype=np.int64)


def row_blocks(rows: int, width: int, values: int = 1 << 20) -> list[slice]:
    """Slices that cover `rows` rows, with about `values` values in each, to bound temporary memory."""
    step = max(1, values // max(1, width))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def equal_part(length: int, number: int, parts: int) -> slice:
    return slice(length * number // parts, length * (number + 1) // parts)


def first_bad_row(matrix: Array) -> int | None:
    """The first row that holds NaN or infinity."""
    for block in row_blocks(*matrix.shape):
        finite = np.isfinite(matrix[block])
        if not finite.all():
            return block.start + int(finite.all(axis=1).argmin())
    return None


def checksum(arrays: Iterable[Array]) -> int:
    """The CRC-32 of the bytes of some arrays."""
    total = 0
    for array in arrays:
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return total
