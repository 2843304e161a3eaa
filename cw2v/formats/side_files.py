"""The .npy and .npz files in which gensim keeps large arrays. NumPy's own reader would evaluate their headers."""

import math
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, row_blocks
from cw2v._util.files import unpacking
from cw2v._util.limits import available_memory
from cw2v._util.threads import for_each
from cw2v.errors import FormatError
from cw2v.formats.facebook import BEST_GZIP_RATIO
from cw2v.formats.model_file import require
from cw2v.formats.pickled import number_type

MAGIC = b"\x93NUMPY\1\0"
HEADER = re.compile(
    rb"\{'descr': '(.)(\w+)', 'fortran_order': (True|False), 'shape': \((\d{1,18})L?,(?: (\d{1,18})L?)?\), \}\s*"
)
BLOCK = 1 << 24  # bytes


def read_side_file(stems: list[Path], is_mapped: bool) -> Array:
    """The array in the first stem's file that exists: a .npy, or else a .npz, which cannot be mapped."""
    for stem in stems:
        if (plain := Path(f"{stem}.npy")).is_file():
            return read_plain(plain, is_mapped)
        if (packed := Path(f"{stem}.npz")).is_file():
            return read_packed(packed)
    remedy = "gensim saved it beside the model, and they must be moved and renamed together"
    raise FormatError(f"{stems[0]}.npy (or .npz) is missing: {remedy}")


def read_header(file: Any, path: Path, most_bytes: int) -> tuple[tuple[int, ...], np.dtype[Any], Any]:
    """The shape, type and order."""
    is_npy = file.read(len(MAGIC)) == MAGIC
    header = HEADER.fullmatch(file.read(int.from_bytes(file.read(2), "little"))) if is_npy else None
    if header is None:
        raise ValueError(f"{path.name} is not an array of numbers")
    shape = tuple(int(length) for length in header.groups()[3:] if length)
    dtype = number_type(header[2].decode(), header[1].decode())
    require(math.prod(shape) * dtype.itemsize <= most_bytes - file.tell(), f"{path.name} is cut")
    return shape, dtype, "F" if header[3] == b"True" else "C"


def room_for(path: Path, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if (length := math.prod(shape) * dtype.itemsize) > available_memory():
        remedy = "an uncompressed model opens with mmap='r'"
        raise FormatError(f"{path} needs {length / 1e9:,.1f} GB, which is more than the free memory: {remedy}")
    return np.empty(length, np.uint8)


def read_plain(path: Path, is_mapped: bool) -> Array:
    with path.open("rb") as file:
        shape, dtype, order = read_header(file, path, path.stat().st_size)
        start = file.tell()
    if is_mapped and all(shape):
        return np.memmap(path, dtype, "r", start, shape, order)
    memory = room_for(path, shape, dtype)

    def fill(block: slice) -> None:
        with path.open("rb") as file:
            file.seek(start + block.start)
            require(file.readinto(memory[block].data) == len(memory[block]), f"{path.name} is cut")

    for_each(fill, row_blocks(len(memory), 1, BLOCK))
    return memory.view(dtype).reshape(shape, order=order)


def read_packed(path: Path) -> Array:
    with unpacking(path), zipfile.ZipFile(path) as archive:
        member = archive.getinfo("val.npy")
        is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and not member.flag_bits & 1
        require(is_usual, f"{path.name} is not packed as NumPy does it")
        with archive.open(member) as file:
            shape, dtype, order = read_header(file, path, min(member.file_size, BEST_GZIP_RATIO * path.stat().st_size))
            memory = room_for(path, shape, dtype)
            for block in row_blocks(len(memory), 1):
                data = file.read(len(memory[block]))
                require(len(data) == len(memory[block]), f"{path.name} is cut")
                memory[block] = np.frombuffer(data, np.uint8)
    return memory.view(dtype).reshape(shape, order=order)
