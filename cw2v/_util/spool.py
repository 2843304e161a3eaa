"""Arrays that move to disk when they outgrow memory."""

import tempfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from cw2v._util.arrays import Array, row_blocks

MEMORY_BUDGET = 1 << 27  # Bytes that a spool holds in memory.


class Spool:
    """Collects values in memory, or past the budget in a temporary file.

    The file has no name, so the system removes it however the process ends.
    """

    def __init__(self, dtype: DTypeLike, on_disk: bool = False, folder: Path | None = None) -> None:
        self.length = 0
        self._dtype, self._folder = dtype, folder
        self._budget = 0 if on_disk else MEMORY_BUDGET
        self._memory = bytearray()
        self._file: IO[bytes] | None = None

    def append(self, values: Array) -> slice:
        """Returns where the values will be in the finished array."""
        self._memory += np.ascontiguousarray(values, self._dtype).data
        if self._file or len(self._memory) > self._budget:
            try:
                self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                self._file.write(self._memory)
                self._file.flush()
            except OSError as error:
                remedy = "" if self._folder else ": set TMPDIR to a folder with room"
                cause = f"{error.strerror}, for a temporary file{remedy}"
                raise OSError(error.errno, cause, str(self._folder or tempfile.gettempdir())) from error
            self._memory = bytearray()
        self.length += values.size
        return slice(self.length - values.size, self.length)

    def finish(self) -> Array:
        if self._file is None:
            return np.frombuffer(self._memory, self._dtype)
        with self._file:
            return np.asarray(np.memmap(self._file, self._dtype, "r"))


def contiguous(matrix: Array, folder: Path | None = None) -> Array:
    """The matrix without gaps between its rows. A large copy is made on disk."""
    if matrix.flags.c_contiguous:
        return matrix
    spool = Spool(matrix.dtype, folder=folder)
    for block in row_blocks(*matrix.shape):
        spool.append(matrix[block].ravel())
    return spool.finish().reshape(matrix.shape)
