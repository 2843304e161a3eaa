"""The model file: named arrays and a JSON description, in safetensors. docs/model-file.md defines it."""

import json
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from cw2v._native.keytable import pack_keys, unpack_keys
from cw2v._util.arrays import Array, PathLike, checksum
from cw2v._util.atomic import replacing
from cw2v.errors import FormatError
from cw2v.formats.endings import check_cw2v_name

VERSION = 1
DTYPES = {"F32": "<f4", "I64": "<i8", "U8": "u1"}
LITERAL = 0xFF
INTEGERS = re.compile(rb"(?:\xff(?:0|-?[1-9][0-9]{0,99}))*+")
VECTORS_OF = {"KeyedVectors": "wv", "Phrases": None}
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, OverflowError, RecursionError)


def write_model_file(path: PathLike, description: dict[str, Any], arrays: dict[str, Array]) -> None:
    if "run" not in description:  # A checkpoint's name is checked before its run.
        check_cw2v_name(path, VECTORS_OF.get(str(description.get("kind")), "model.wv"))
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}  # safetensors assumes it.
    text = json.dumps(description | {"checksums": {name: checksum([array]) for name, array in arrays.items()}})
    metadata = {"cw2v": str(VERSION), "description": text, "checksum": str(zlib.crc32(text.encode()))}
    with replacing(path) as temporary:
        try:
            safetensors.numpy.save_file(arrays, temporary, metadata)
        except safetensors.SafetensorError as error:
            raise OSError(f"could not write {path}: {error}") from error


def is_model_file(path: PathLike) -> bool:
    """Whether the file starts as safetensors does: with a 64-bit length, and then JSON."""
    if Path(path).is_fifo():  # Looking would use up its first bytes.
        return False
    with open(Path(path).expanduser(), "rb") as file:
        return file.read(10)[4:] == b'\0\0\0\0{"'


def require(condition: Any, problem: str) -> None:
    """A check on a file's content, for use inside `reading_model_file`."""
    if not condition:
        raise ValueError(problem)


class ModelFile:
    """An open model file, whose arrays are checked as they are read."""

    def __init__(self, path: Path, file: Any, mapped: bool) -> None:
        self.path, self._file, self._mapped = path, file, mapped
        with safetensors.safe_open(path, "numpy"):  # Checks the offsets against the shapes and the size.
            header_length = int.from_bytes(file.read(8), "little")
        self._start = 8 + header_length
        self._entries = json.loads(file.read(header_length))
        metadata = self._entries.pop("__metadata__", {})
        if "cw2v" not in metadata:
            raise FormatError(f"{path} is a safetensors file, but not a cw2v model")
        if int(metadata["cw2v"]) > VERSION:
            raise FormatError(f"{path} has format version {metadata['cw2v']}: upgrade cw2v to open it")
        text = metadata["description"]
        require(zlib.crc32(text.encode()) == int(metadata["checksum"]), "its description fails its checksum")
        self.description: dict[str, Any] = json.loads(text)
        require(self._entries.keys() == self.description["checksums"].keys(), "an array is missing")
        require(str(self.description["kind"]).isidentifier(), "its kind is not a name")

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def array(self, name: str, dtype: str, *shape: int | None) -> Array:
        """Read an array that must have this type and shape, in which None is any length."""
        entry = self._entries[name]
        found = tuple(entry["shape"])
        fits = len(found) == len(shape) and all(a in (None, b) for a, b in zip(shape, found, strict=False))
        require(fits and entry["dtype"] == dtype, f"{name} has the wrong type or shape")
        start, count = self._start + entry["data_offsets"][0], math.prod(found)
        if self._mapped and dtype == "F32" and count:  # A checksum would read all of it.
            return np.memmap(self._file, DTYPES[dtype], "r", start, found)
        self._file.seek(start)
        array = np.fromfile(self._file, DTYPES[dtype], count).reshape(found)
        require(checksum([array]) == self.description["checksums"][name], f"{name} fails its checksum")
        return array

    def packed_keys(self, name: str) -> tuple[Array, Array]:
        text, offsets = self.array(f"{name}.text", "U8", None), self.array(f"{name}.offsets", "I64", None)
        ordered = offsets[0] == 0 and offsets[-1] == len(text) and (offsets[:-1] <= offsets[1:]).all()
        require(ordered, f"{name}.offsets are out of order")
        require(are_keys(text, offsets), f"{name}.text holds a malformed key")
        return text, offsets


def are_keys(text: Array, offsets: Array) -> bool:
    """Whether each is spelt as saving spells it. A rare key is not decoded until an update admits it."""
    if INTEGERS.fullmatch(text.data) and np.array_equal(np.flatnonzero(text == LITERAL), offsets[:-1]):
        return True  # The usual keys of items and nodes, without making an object of each.
    first_bytes = text[offsets[:-1][offsets[:-1] < len(text)]]
    try:
        if (first_bytes == LITERAL).any():
            keys = unpack_keys(text, offsets)
            hash(tuple(keys))  # A list is a literal, but not a key.
            return np.array_equal(pack_keys(keys)[0], text)
        str(text.data, "utf-8", "surrogatepass")
    except (*DAMAGE, MemoryError):  # Python's parser reports deep nesting as a lack of memory.
        return False
    return not (first_bytes >> 6 == 0b10).any()  # No key may start inside a character.


def key_arrays(name: str, packed: tuple[Array, Array]) -> dict[str, Array]:
    return {f"{name}.text": packed[0], f"{name}.offsets": packed[1]}


def is_mapping(mmap: str | None) -> bool:
    if mmap not in (None, "r"):
        raise ValueError(f"mmap must be None or 'r', not {mmap!r}: a model file is never changed in place")
    return mmap == "r"


@contextmanager
def reading_model_file(path: PathLike, mmap: str | None = None) -> Iterator[ModelFile]:
    """Open a model file. Whatever its content makes fail inside the block becomes a `FormatError`."""
    is_mapped, path = is_mapping(mmap), Path(path).expanduser()
    if not is_model_file(path):
        raise FormatError(
            f"{path} is not a cw2v model file. For vectors from another tool, use "
            "KeyedVectors.load_word2vec_format, or load_facebook_model for fastText's .bin"
        )
    with path.open("rb") as file:
        try:
            yield ModelFile(path, file, is_mapped)
        except FormatError:
            raise
        except KeyError as error:
            raise FormatError(f"{path} is damaged: {error} is missing or unknown") from error
        except (safetensors.SafetensorError, *DAMAGE) as error:
            raise FormatError(f"{path} is damaged: {error}") from error
