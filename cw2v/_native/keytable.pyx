"""A hash table that numbers keys in order of first appearance, without a Python object for each.

A key is stored as bytes: a string as its UTF-8, anything else as LITERAL and then its `repr`.
The model file holds keys in the same form.
"""

cimport cython
from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport uint16_t
from libc.stdlib cimport free, realloc
from libc.string cimport memchr, memcmp, memcpy, memset

from cw2v._native.sampling cimport scramble
from cw2v._native.prefetch cimport prefetch_read

import ast

import numpy as np

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)

cdef extern from "simd.h" nogil:
    void prefer_huge_pages(void* memory, size_t size)

cdef enum:
    AHEAD = 12  # A key's slot is prefetched this many keys before its turn.
    LONGEST_INTEGER = 24  # bytes, as a key


cdef inline uint64_t fingerprint_of(const unsigned char* key, Py_ssize_t length) noexcept nogil:
    """Up to eight bytes, this and the length identify the key. For longer keys it is a hash."""
    cdef uint32_t head, tail
    cdef uint64_t word, state = 0
    cdef Py_ssize_t i
    if length < 4:
        return key[0] | key[length >> 1] << 8 | key[length - 1] << 16 if length else 0
    if length <= 8:
        memcpy(&head, key, 4)
        memcpy(&tail, key + length - 4, 4)
        return <uint64_t>head << 32 | tail
    for i in range((length - 1) >> 3):
        memcpy(&word, key + 8 * i, 8)
        state = scramble(state ^ word)
    memcpy(&word, key + length - 8, 8)
    return state ^ word


cdef inline uint64_t home_slot(uint64_t fingerprint, uint64_t length, uint64_t mask) noexcept nogil:
    return scramble(fingerprint + (length << 56)) & mask


cdef inline int spell_integer(int64_t value, unsigned char* end) noexcept nogil:
    """Write an integer's key so that it stops at `end`. Returns its length."""
    cdef unsigned char* at = end
    cdef uint64_t rest = -<uint64_t>value if value < 0 else value
    while rest or at == end:
        at -= 1
        at[0] = c"0" + rest % 10
        rest //= 10
    if value < 0:
        at -= 1
        at[0] = c"-"
    (at - 1)[0] = LITERAL
    return end - at + 1


cdef void* resized(void* memory, size_t size) except NULL nogil:
    memory = realloc(memory, size)
    if memory == NULL:
        with gil:
            raise MemoryError("no memory for more distinct keys")
    return memory


cdef object plain(key):
    """The key with NumPy scalars and subclasses of the built-in types replaced by the built-in types."""
    if isinstance(key, np.generic):
        key = key.item()
    if isinstance(key, tuple):
        return tuple([plain(part) for part in key])
    if isinstance(key, str):
        return str.__str__(key)
    # 1, 1.0 and True are one key in a dict, so they must be one here.
    return int(key) if isinstance(key, int) or isinstance(key, float) and key.is_integer() else key


cdef bytes key_bytes(key):
    if type(key) is not str:
        key = plain(key)
    if type(key) is str:
        return PyUnicode_AsEncodedString(key, "utf-8", "surrogatepass")
    text = repr(key)
    try:
        if type(key) is int or ast.literal_eval(text) == key:
            return b"\xff" + text.encode()
    except (ValueError, SyntaxError):
        pass
    raise TypeError(f"cannot store the key {text}: keys are strings, finite numbers, or tuples of those")


cdef object key_object(const unsigned char* key, Py_ssize_t length):
    if length == 0 or key[0] != LITERAL:
        return PyUnicode_DecodeUTF8(<const char*>key, length, "surrogatepass")
    cdef bytes text = key[1:length]
    return int(text) if text.lstrip(b"-").isdigit() else ast.literal_eval(text.decode())


def pack_keys(keys):
    """(text, offsets): key i is text[offsets[i]:offsets[i + 1]]."""
    cdef bytearray text = bytearray()
    cdef Py_ssize_t i
    offsets = np.zeros(len(keys) + 1, dtype=np.int64)
    cdef int64_t[::1] ends = offsets[1:]
    for i in range(ends.shape[0]):
        text += key_bytes(keys[i])
        ends[i] = len(text)
    return np.frombuffer(text, dtype=np.uint8), offsets


cdef inline const unsigned char* start_of(const unsigned char[::1] text) except NULL:
    """The text is empty if the only key is the empty string."""
    return &text[0] if text.shape[0] else <const unsigned char*>b""


def unpack_keys(const unsigned char[::1] text, const int64_t[::1] offsets):
    cdef const unsigned char* start = start_of(text)
    cdef Py_ssize_t i
    return [key_object(start + offsets[i], offsets[i + 1] - offsets[i]) for i in range(len(offsets) - 1)]


def from_packed(text, offsets):
    cdef KeyTable table = KeyTable()
    table.add_packed(text, offsets)
    return table


@cython.final
cdef class KeyTable:
    """Open addressing, at most five eighths full. One thread at a time may add to a table."""

    def __cinit__(self):
        self.clear()

    def clear(self):
        self.size, self.mask, self.text_capacity = 0, 127, 1024
        self.text = <unsigned char*>resized(self.text, self.text_capacity)
        self.grow()
        self.offsets[0] = 0

    def __dealloc__(self):
        free(self.slots)
        free(self.text)
        free(self.offsets)

    def __len__(self):
        return self.size

    @property
    def nbytes(self):
        """About how much memory the keys take, with a count for each."""
        return 48 * self.size + self.offsets[self.size]

    def __reduce__(self):
        return from_packed, self.packed()

    cdef Slot* locate(self, const unsigned char* key, Py_ssize_t length, uint64_t fingerprint) noexcept nogil:
        """The key's slot, or the free slot where it would go."""
        cdef uint64_t at = home_slot(fingerprint, length, self.mask)
        cdef Slot* slot
        while True:
            slot = self.slots + at
            if slot.id < 0 or slot.fingerprint == fingerprint and slot.length == <uint32_t>length and (
                length <= 8 or memcmp(self.text + self.offsets[slot.id], key, length) == 0
            ):
                return slot
            at = (at + 1) & self.mask

    cdef int32_t find(self, const unsigned char* key, Py_ssize_t length) noexcept nogil:
        return self.locate(key, length, fingerprint_of(key, length)).id

    cdef int grow(self) except -1 nogil:
        cdef uint64_t mask = 2 * self.mask + 1, i, at
        if mask >= 1ULL << 31:
            with gil:
                raise OverflowError("more than 2**30 distinct keys")
        self.offsets = <int64_t*>resized(self.offsets, (mask // 8 * 5 + 2) * sizeof(int64_t))
        cdef Slot* slots = <Slot*>resized(NULL, (mask + 1) * sizeof(Slot))
        prefer_huge_pages(slots, (mask + 1) * sizeof(Slot))
        memset(slots, 0xFF, (mask + 1) * sizeof(Slot))
        for i in range(self.mask + 1 if self.size else 0):
            if self.slots[i].id >= 0:
                at = home_slot(self.slots[i].fingerprint, self.slots[i].length, mask)
                while slots[at].id >= 0:
                    at = (at + 1) & mask
                slots[at] = self.slots[i]
        free(self.slots)
        self.slots = slots
        self.mask = mask
        return 0

    cdef int32_t add(self, const unsigned char* key, Py_ssize_t length) except -1 nogil:
        cdef uint64_t fingerprint = fingerprint_of(key, length)
        cdef Slot* slot = self.locate(key, length, fingerprint)
        if slot.id >= 0:
            return slot.id
        if <uint64_t>self.size > self.mask // 8 * 5:
            self.grow()
            slot = self.locate(key, length, fingerprint)
        cdef int64_t end = self.offsets[self.size] + length
        if end > self.text_capacity:
            self.text = <unsigned char*>resized(self.text, 2 * end)
            self.text_capacity = 2 * end
        memcpy(self.text + end - length, key, length)
        slot[0] = Slot(fingerprint, length, self.size)
        self.size += 1
        self.offsets[self.size] = end
        return slot.id

    cdef int32_t add_integer(self, int64_t value) except -1 nogil:
        cdef unsigned char digits[LONGEST_INTEGER]
        cdef int length = spell_integer(value, digits + LONGEST_INTEGER)
        return self.add(digits + LONGEST_INTEGER - length, length)

    cdef int32_t add_object(self, key) except -1:
        cdef Py_ssize_t length
        cdef const char* text
        # Only ASCII is read in place: any other string would keep a UTF-8 copy of itself for good.
        if type(key) is str and PyUnicode_IS_ASCII(key):
            text = PyUnicode_AsUTF8AndSize(key, &length)
            return self.add(<const unsigned char*>text, length)
        if type(key) is int:
            try:
                return self.add_integer(key)
            except OverflowError:
                pass
        cdef bytes stored = key_bytes(key)
        return self.add(stored, len(stored))

    def add_keys(self, keys):
        """The id of each key, after adding those that are new."""
        return np.array([self.add_object(key) for key in keys], dtype=np.int32)

    def add_integers(self, const int64_t[::1] values):
        """A few at a time are spelt and their slots prefetched, since a large table is far from the cache."""
        ids = np.empty(values.shape[0], dtype=np.int32)
        cdef int32_t[::1] out = ids
        cdef unsigned char digits[AHEAD][LONGEST_INTEGER]
        cdef int lengths[AHEAD]
        cdef unsigned char* key
        cdef Py_ssize_t i, at
        with nogil:
            for i in range(values.shape[0] + AHEAD):
                at = i % AHEAD
                if i >= AHEAD:
                    out[i - AHEAD] = self.add(digits[at] + LONGEST_INTEGER - lengths[at], lengths[at])
                if i < values.shape[0]:
                    lengths[at] = spell_integer(values[i], digits[at] + LONGEST_INTEGER)
                    key = digits[at] + LONGEST_INTEGER - lengths[at]
                    prefetch_read(self.slots + home_slot(fingerprint_of(key, lengths[at]), lengths[at], self.mask))
        return ids

    cdef object look_up(
        self, const unsigned char* text, const int64_t* offsets, Py_ssize_t count, const int64_t* order, bint add
    ):
        """The ids of packed keys, taken as they stand or in `order`. A missing one is added, or else gives -1."""
        ids = np.empty(count, dtype=np.int32)
        cdef int32_t[::1] out = ids
        cdef Py_ssize_t i, key, length
        with nogil:
            for i in range(count):
                key = min(i + AHEAD, count - 1) if order == NULL else order[min(i + AHEAD, count - 1)]
                length = offsets[key + 1] - offsets[key]
                prefetch_read(self.slots + home_slot(fingerprint_of(text + offsets[key], length), length, self.mask))
                key = i if order == NULL else order[i]
                length = offsets[key + 1] - offsets[key]
                out[key] = self.add(text + offsets[key], length) if add else self.find(text + offsets[key], length)
        return ids

    def add_packed(self, const unsigned char[::1] text, const int64_t[::1] offsets, const int64_t[::1] order=None):
        """The ids of packed keys, which are added as they stand or in the given order."""
        cdef Py_ssize_t count = offsets.shape[0] - 1
        cdef const int64_t* first = &order[0] if order is not None and count else NULL
        return self.look_up(start_of(text), &offsets[0], count, first, True)

    def add_rows(self, const int32_t[:, ::1] rows):
        """The id of each row, whose bytes are the key. Read such keys back with `packed`."""
        ids = np.empty(rows.shape[0], dtype=np.int32)
        cdef int32_t[::1] out = ids
        cdef Py_ssize_t i
        for i in range(rows.shape[0]):
            out[i] = self.add(<const unsigned char*>&rows[i, 0], rows.shape[1] * sizeof(int32_t))
        return ids

    def ids_of(self, KeyTable other not None, bint add=False):
        """The id here of each key of `other`. A missing key is added, or else gives -1."""
        return self.look_up(other.text, other.offsets, other.size, NULL, add)

    def keys(self, ids=None):
        """The keys with these ids, or all of them, as Python objects."""
        cdef Py_ssize_t i
        cdef list keys = []
        for i in range(self.size) if ids is None else ids.tolist():
            if not 0 <= i < self.size:
                raise IndexError(i)
            keys.append(key_object(self.text + self.offsets[i], self.offsets[i + 1] - self.offsets[i]))
        return keys

    def has_literals(self):
        """Whether any key is not a string."""
        return memchr(self.text, LITERAL, self.offsets[self.size]) != NULL

    def short_hashes(self):
        """Sixteen bits for each key, from the end of the hash that does not choose its slot."""
        hashes = np.empty(self.size, dtype=np.uint16)
        cdef uint16_t[::1] out = hashes
        cdef uint64_t i
        for i in range(self.mask + 1):
            if self.slots[i].id >= 0:
                out[self.slots[i].id] = home_slot(self.slots[i].fingerprint, self.slots[i].length, -1) >> 48
        return hashes

    def packed(self, const int64_t[::1] ids=None):
        """The keys with these ids, or all of them, as `pack_keys` gives them."""
        offsets = np.array(<int64_t[:self.size + 1]>self.offsets)
        if ids is None:
            return np.frombuffer(self.text[:self.offsets[self.size]], dtype=np.uint8), offsets
        offsets = np.pad(np.cumsum(np.diff(offsets)[ids]), (1, 0))
        cdef const int64_t[::1] starts = offsets
        cdef bytearray text = bytearray(starts[ids.shape[0]])
        cdef char* out = text
        cdef Py_ssize_t i
        for i in range(ids.shape[0]):
            memcpy(out + starts[i], self.text + self.offsets[ids[i]], starts[i + 1] - starts[i])
        return np.frombuffer(text, dtype=np.uint8), offsets
