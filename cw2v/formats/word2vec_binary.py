"""Reads word2vec's binary rows, in which nothing marks the end of a key that has spaces.

The plain reading ends each key at its first space. If the key goes on, its rest is taken for values, the floats after
it are out of step, and the last bytes of the vector start the next key. Only such signs start a search for other ends.
"""

import codecs
import re
import warnings
from array import array
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from cw2v._native.vector_rows import parse_binary
from cw2v._util.arrays import Array, first_bad_row
from cw2v.errors import FormatError
from cw2v.formats.word2vec_layout import Rows, check_row_count, collect

LONGEST_ROW = 1 << 21  # bytes
LONGEST_KEY = 4096  # bytes, if it has spaces
LONGEST_STRAY = 16  # More bytes of floats than this do not pass for text.
DELAY = 2  # rows. Each space among the stray bytes puts a fault off by one.
MOST_READINGS = 16
CONVINCING = 4  # Random bits are ordinary 28% of the time, so fewer extreme values could all turn so by chance.
CONTROL = bytes([*range(32), 127])
BLANKS = bytes.maketrans(b"\t\r\n", b"   ")  # A key that has spaces may have these too.
# A float's last byte has its sign and most of its exponent. These are of 2e-15 to 2e6.
ORDINARY = bytes(sign | exponent for sign in (0, 128) for exponent in range(0x27, 0x4A))
REMEDY = "save the vectors as text, or with '_' for each space in a key"


def extreme_values(vector: bytes | bytearray) -> int:
    others = len(vector[3::4].translate(None, ORDINARY))
    return others and others - array("f", vector).count(0)


def is_text(data: bytes | bytearray, encoding: str, is_whole: bool = True) -> bool:
    if len(data.translate(None, CONTROL)) < len(data):
        return False
    try:
        codecs.decode(data, encoding) if is_whole else codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeError:
        return False
    return True


def starts_like_a_key(data: bytes, encoding: str) -> bool:
    return is_text(data.partition(b" ")[0].translate(BLANKS), encoding, is_whole=False)


class PlainReading:
    def __init__(self, name: str, blocks: Iterator[bytes], count: int, size: int, limit: int | None) -> None:
        self._name, self._blocks, self._count, self._size = name, blocks, count, size
        self._gaps, self._rest = bytearray(), b""
        self.keys, self.vectors = collect(name, self._rows(), None, limit)
        self._wanted = min(len(self.keys), limit or len(self.keys))
        self._is_limited = self._wanted == limit

    def _rows(self) -> Rows:
        for block in self._blocks:
            keys, vectors, self._rest = parse_binary(self._rest + block, self._size, self._gaps)
            yield keys, vectors
            if len(self._rest) > LONGEST_ROW:
                return

    def content(self) -> Iterator[bytes]:
        """The file's bytes again, since a pipe cannot be read twice."""
        gaps = re.finditer(rb"([\r\n]*) ", self._gaps)
        rows = zip(gaps, self.keys, self.vectors, strict=False)
        return chain((gap[1] + key + b" " + row.tobytes() for gap, key, row in rows), [self._rest], self._blocks)

    def faults(self, encoding: str) -> list[int]:
        """The rows that are followed by something other than the header and the format promise."""
        keys, found = self.keys[: self._wanted + 1 + DELAY], []
        if not is_text(b" ".join(keys), encoding):
            found += [row for row, key in enumerate(keys[1:]) if not is_text(key, encoding)]
        if not all(keys):  # A space among the stray bytes leaves an empty key.
            found += [row for row, key in enumerate(keys) if not key]
        if self._is_limited and len(keys) < self._count:
            is_sound = starts_like_a_key(self._rest, encoding) or len(keys) > self._wanted
        else:
            is_sound = len(keys) >= self._count and not self._rest.strip()
        if not is_sound:
            found.append(len(keys) - 1)
        if len(self.keys) > self._count:  # The rest of a long key makes a row of its own.
            found += [row for row in range(self._wanted) if is_text(self.vectors[row].tobytes(), encoding, False)]
        return found

    def suspects(self, faults: list[int], encoding: str) -> dict[int, int]:
        """The rows whose values could be the rest of a key, and how many of those values are extreme."""
        if faults:
            rows = sorted({row for fault in faults for row in range(max(0, fault - DELAY), fault + 1)})
        else:
            data = self.vectors[: self._wanted].view(np.uint8)
            starts = data[:, :LONGEST_STRAY]
            spaced = np.flatnonzero(starts == ord(" ")) // max(1, starts.shape[1])
            rows = spaced[~np.isin(data[spaced, 3::4], list(ORDINARY), kind="table").all(axis=1)].tolist()
        vectors = ((row, self.vectors[row].tobytes()) for row in rows)
        return {
            row: extremes
            for row, vector in vectors
            if ((extremes := extreme_values(vector)) or faults) and starts_like_a_key(vector, encoding)
        }

    def checked(self) -> tuple[list[bytes], Array]:
        if (bad := first_bad_row(self.vectors[: self._wanted])) is not None:
            problem = f"the vector of {self.keys[bad]!r:.40} holds NaN or infinity"
            raise FormatError(f"{self._name}, row {bad + 1}: {problem}")
        if not self._is_limited and self._rest.strip():
            problem = f"expected {self._size} numbers, found {len(self._rest.partition(b' ')[2]) // 4}"
            raise FormatError(f"{self._name}, row {len(self.keys) + 1}: the file is cut: {problem}")
        if not self._is_limited:
            check_row_count(self._name, len(self.keys), self._count)
        return self.keys, self.vectors


class Reading(NamedTuple):
    """One way to read the file up to some row."""

    before: Reading | None
    key_start: int
    key_end: int


class Ambiguous(Exception):
    """The file can be read in several ways."""


def key_ends(data: bytearray, start: int, size: int, gap: bytes, encoding: str) -> Iterator[int]:
    """Each space that has text before it, and ordinary values and then `gap` after it."""
    space = start - 1
    while (space := data.find(b" ", space + 1, start + LONGEST_KEY)) >= 0:
        end = space + 1 + 4 * size
        if end > len(data) or data[start] in b"\r\n" or not is_text(data[start:space].translate(BLANKS), encoding):
            return
        if data.startswith(gap, end) and not extreme_values(data[space + 1 : end]):
            yield space


def find_reading(
    data: bytearray, more: Iterator[bytes], count: int, size: int, gap: bytes, encoding: str
) -> Reading | None:
    """The only way to read exactly `count` rows. `data` grows as needed, since most searches fail early."""
    readings: dict[int, tuple[Reading | None, bool]] = {0: (None, False)}  # By end; with whether another ends there.
    for _ in range(count):
        while len(data) < max(readings) + 2 * LONGEST_KEY + 4 * size and (piece := next(more, None)) is not None:
            data += piece
        before, readings = readings, {}
        for start, (reading, has_rival) in before.items():
            for space in key_ends(data, start, size, gap, encoding):
                end = space + 1 + 4 * size + len(gap)
                readings[end] = Reading(reading, start, space), has_rival or end in readings
        if not readings:
            return None
        if len(readings) > MOST_READINGS:
            raise Ambiguous
    reading, has_rival = readings.get(len(data), (None, False))
    if has_rival:
        raise Ambiguous
    return reading


def read_spaced(more: Iterator[bytes], count: int, size: int, encoding: str) -> tuple[list[bytes], Array] | None:
    """word2vec.c writes a newline after each row, and gensim writes nothing."""
    data = bytearray()
    found = [reading for gap in (b"\n", b"") if (reading := find_reading(data, more, count, size, gap, encoding))]
    if len(found) > 1:
        raise Ambiguous
    if not found:
        return None
    keys, vectors = [], np.empty((count, size), np.float32)
    last: Reading | None = found[0]
    while last:
        keys.append(bytes(data[last.key_start : last.key_end]))
        vectors[count - len(keys)] = np.frombuffer(data, "<f4", size, last.key_end + 1)
        last = last.before
    return keys[::-1], vectors


def read_binary(
    name: str, blocks: Iterator[bytes], count: int, size: int, limit: int | None, encoding: str
) -> tuple[list[bytes], Array]:
    plain = PlainReading(name, blocks, count, size, limit)
    faults = plain.faults(encoding)
    suspects = plain.suspects(faults, encoding)
    if not suspects:
        return plain.checked()
    row, extremes = min(suspects.keys() & faults or suspects), sum(suspects.values())
    try:
        spaced, is_ambiguous = read_spaced(plain.content(), count, size, encoding), False
    except Ambiguous:
        spaced, is_ambiguous = None, True
    is_out_of_step = bool(faults) and (extremes > 0 or len(plain.keys) > count)
    if not (spaced or is_ambiguous or is_out_of_step):
        return plain.checked()
    where = f"{name}, row {row + 1}: the key {plain.keys[row][:40]!r}"
    if not faults and extremes < CONVINCING:
        warnings.warn(f"{where} has extreme values. If it goes on after a space, {REMEDY}", stacklevel=5)
        return plain.checked()
    if spaced:
        return spaced
    raise FormatError(f"{where} seems to go on after a space, and the file does not show where it ends: {REMEDY}")
