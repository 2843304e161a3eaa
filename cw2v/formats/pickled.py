"""Plain values and arrays from a parsed pickle. A value of another type than is asked for raises ValueError."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from cw2v._native.keytable import pack_keys
from cw2v._native.unpickle import Node, Parser
from cw2v._util.arrays import Array, Key
from cw2v._util.files import is_plain_file
from cw2v._util.limits import available_memory
from cw2v.formats.model_file import require

NUMBERS = re.compile(r"[iu][1248]|f[248]|b1")
BEST_RATIO = 32  # The bytes, and the codes, that a pickle may unpack to for each byte of its file.
SPARE_BYTES, SPARE_STEPS = 1 << 27, 1 << 20
STEP_BYTES = 64  # About the most memory that one code takes.
MOST_REUSE = 16  # A pickle can name one value many times, and each use may be a copy.
DEEPEST_KEY, MOST_COLLISIONS = 8, 64


class Pickle:
    """`root` is its value. All that is made from it is counted against the pickle's size."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        size, memory = path.stat().st_size, available_memory()
        most_bytes = size if is_plain_file(path) else SPARE_BYTES + BEST_RATIO * size
        parser = Parser(stream, min(most_bytes, memory), min(SPARE_STEPS + BEST_RATIO * size, memory // STEP_BYTES))
        self.root = parser.parse()
        require(not stream.read(1), "something follows its end")  # This also has gzip check its CRC.
        self._left = min(SPARE_STEPS + MOST_REUSE * parser.bytes_read, memory)

    def spend(self, amount: int) -> None:
        self._left -= amount
        require(self._left >= 0, "it repeats its parts too often")

    def plain(self, value: Any, depth: int = 0) -> Any:
        """None, a number, a str, bytes, or a tuple of those."""
        self.spend(8)
        if type(value) is tuple:
            require(depth < DEEPEST_KEY, "a value is nested too deeply")
            return tuple([self.plain(item, depth + 1) for item in value])
        if type(value) is Node and value.name.endswith("multiarray.scalar"):
            return self._scalar(*value.arguments)
        if type(value) in (Node, bytes, bytearray):
            return bytes(self.binary(value))
        require(type(value) is not list, "a list stands for a key or a number")
        self.spend(len(value) if type(value) is str else value.bit_length() // 8 if type(value) is int else 0)
        return value

    def _scalar(self, dtype: Node, data: Any) -> Any:
        code, order = type_code(dtype)
        if code.startswith("U"):
            return self.binary(data).decode("utf-32-be" if order == ">" else "utf-32-le", "surrogatepass")
        return np.frombuffer(self.binary(data), number_type(code, order)).item()

    def binary(self, value: Any) -> bytes | bytearray:
        """Before protocol 3, bytes were written as Latin-1 text."""
        if type(value) is Node:
            require(value.name in ("_codecs.encode", "__builtin__.bytes"), f"it has a {value.name!r} for plain data")
            value = value.arguments[0] if value.arguments else b""
        require(type(value) in (str, bytes, bytearray), "some bytes are missing")
        self.spend(len(value))
        return value.encode("latin-1") if type(value) is str else value

    def keys(self, values: list[Any]) -> list[Key]:
        """Values that are safe to hash."""
        if set(map(type, values)) <= {str}:
            self.spend(sum(map(len, values)))
            return values
        keys = [self.plain(value) for value in values]
        repeats = np.unique_counts([hash(key) for key in keys if key is not None]).counts
        require(repeats.max(initial=0) <= MOST_COLLISIONS, "too many of its keys are the same, or have the same hash")
        pack_keys([key for key in keys if type(key) in (float, tuple)])  # It refuses those that no model file can hold.
        return keys

    def members(self, value: Any) -> list[Key]:
        """Of a set."""
        return self.keys(listed(value.arguments[0]) if value.arguments else value.items or [])

    def flat(self, values: list[Any]) -> tuple[Array, Array]:
        """Many small arrays of one type, end to end, and the length of each."""
        nodes, data = {}, []  # By their ids, since what a pickle gives is not safe to hash.
        for _, node, _, part in map(array_parts, values):
            nodes[id(node)] = node
            data.append(part if type(part) is bytes else self.binary(part))
        (dtype,), lengths = set(map(element_type, nodes.values())), np.array(list(map(len, data)))
        self.spend(int(lengths.sum()))
        return np.frombuffer(b"".join(data), dtype), lengths // dtype.itemsize

    def array(self, value: Any) -> Array:
        """Of numbers."""
        shape, node, is_fortran, data = array_parts(value)
        shape, dtype, data = self.plain(shape), element_type(node), self.binary(data)
        is_sound = len(shape) <= 2 and all(type(length) is int and length >= 0 for length in shape)
        require(is_sound and math.prod(shape) * dtype.itemsize == len(data), "an array does not have its shape")
        array = np.frombuffer(data if type(data) is bytearray else bytearray(data), dtype)
        return array.reshape(shape, order="F" if is_fortran else "C")


def array_parts(value: Node) -> tuple[Any, Node, bool, Any]:
    """Its shape, type, whether it is in Fortran's order, and data."""
    if value.name.endswith("numeric._frombuffer"):  # Protocol 5
        data, dtype, shape, order = value.arguments
        return shape, dtype, order == "F", data
    require(value.name.endswith("multiarray._reconstruct"), "an array is something else")
    return value.state[1:]


def type_code(dtype: Node) -> tuple[str, str]:
    code, order = dtype.arguments[0], dtype.state[1]
    require(dtype.name == "numpy.dtype" and type(code) is type(order) is str, "an array has no type")
    return code, order


def element_type(dtype: Node) -> np.dtype[Any]:
    return number_type(*type_code(dtype))


@lru_cache(64)
def number_type(code: str, order: str) -> np.dtype[Any]:
    require(NUMBERS.fullmatch(code) and order in ("<", ">", "|", "="), "an array holds other things than numbers")
    return np.dtype(order + code)


def listed(value: Any) -> list[Any]:
    """The items of a list, a tuple or an array of objects."""
    items = array_parts(value)[3] if type(value) is Node else value
    require(type(items) in (list, tuple), "a list is something else")
    return items if type(items) is list else list(items)


def columns(mapping: Node) -> tuple[list[Any], list[Any]]:
    """Its keys and its values."""
    is_counter = mapping.name == "collections.Counter" and mapping.arguments
    items = (mapping.arguments[0] if is_counter else mapping).items or []
    require(len(items) % 2 == 0, "a key has no value")
    return items[::2], items[1::2]


def named(mapping: Node) -> Iterator[tuple[str, Any]]:
    return ((name, value) for name, value in zip(*columns(mapping), strict=True) if type(name) is str)
