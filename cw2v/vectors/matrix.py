"""The holder of `wv.vectors`."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from cw2v._util.arrays import Array


class Matrix:
    """A float32 matrix that grows in linear time, and knows whether its memory has been handed out."""

    def __init__(self, array: Any) -> None:
        self._lock = threading.RLock()  # Against a query from another thread while the memory is rearranged.
        self.set(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Matrix, (self.array,)

    def set(self, array: Any, is_lent: bool = True) -> None:
        if np.ndim(array) != 2:
            raise ValueError(f"vectors must be a matrix, not of shape {np.shape(array)}")
        self._is_lent, self._room = is_lent, np.asanyarray(array, dtype=np.float32)
        self.array: Array = self._room
        """For those who keep no reference to it. Others use `lend`."""

    def lend(self) -> Array:
        array = self.array  # Before the flag, which `set` changes first.
        if self._is_lent:
            return array
        with self._lock:
            self._is_lent = True
            return self.array

    def append(self, rows: Array) -> None:
        old, new = len(self.array), len(self.array) + len(rows)
        if not old:
            return self.set(rows)
        if new > len(self._room) or not self._room.flags.writeable:
            self._room = np.empty((new + old // 4, rows.shape[1]), dtype=np.float32)  # Untouched pages cost nothing.
            self._room[:old] = self.array
        self._room[old:new] = rows
        self.array = self._room[:new]

    def make_contiguous(self, in_place: Callable[[], Array]) -> None:
        """`in_place` needs no second matrix, but scrambles every view, so it is used only if nobody has one."""
        with self._lock:
            self.set(np.ascontiguousarray(self.array) if self._is_lent else in_place(), is_lent=False)
