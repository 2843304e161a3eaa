"""The rows of word2vec's text and binary files."""

from libc.stdint cimport int64_t
from libc.string cimport memchr, memcpy

import numpy as np

include "decimals.pxi"


cdef inline bint is_blank(unsigned char letter) noexcept nogil:
    return letter == c" " or letter == c"\t"


cdef const unsigned char* read_numbers(
    const unsigned char* at, const unsigned char* end, float* out, Py_ssize_t size
) noexcept nogil:
    """Returns where `size` numbers end, each after blanks, or NULL."""
    cdef Py_ssize_t i
    for i in range(size):
        if at >= end or not is_blank(at[0]):
            return NULL
        while is_blank(at[0]):
            at += 1
        at = read_number(at, out + i)
        if at == NULL:
            break
    return at


cdef const unsigned char* read_text_row(
    const unsigned char* start, const unsigned char* end, float* out, Py_ssize_t size
) noexcept nogil:
    """Returns where the key ends, or NULL if the line does not end with `size` numbers."""
    cdef const unsigned char* key_end = start
    cdef Py_ssize_t _
    while key_end < end and not is_blank(key_end[0]):
        key_end += 1
    if read_numbers(key_end, end, out, size) == end:
        return key_end
    key_end = end  # The key may hold blanks, so count fields from the right.
    for _ in range(size):
        while key_end > start and not is_blank((key_end - 1)[0]):
            key_end -= 1
        while key_end > start and is_blank((key_end - 1)[0]):
            key_end -= 1
    return key_end if read_numbers(key_end, end, out, size) == end else NULL


def parse_text(bytes text not None, Py_ssize_t size):
    """(keys, vectors, bad line) for the lines that end in a newline, up to the first bad one, if any."""
    cdef Py_ssize_t rows = 0, most = min(text.count(b"\n"), len(text) // (2 * size)) + 1, i
    vectors = np.empty((most, size), dtype=np.float32)
    cdef float[:, ::1] out = vectors
    cdef int64_t[:, ::1] spans = np.empty((most, 2), dtype=np.int64)
    cdef const unsigned char* first = text
    cdef const unsigned char* last = first + len(text)
    cdef const unsigned char* start = first
    cdef const unsigned char* newline
    cdef const unsigned char* end
    cdef const unsigned char* key_end
    with nogil:
        while True:
            end = newline = <const unsigned char*>memchr(start, c"\n", last - start)
            if newline == NULL:
                break
            while end > start and is_blank((end - 1)[0]):
                end -= 1
            if end > start:
                key_end = read_text_row(start, end, &out[rows, 0], size)
                if key_end == NULL:
                    break
                while start < key_end and is_blank(start[0]):
                    start += 1
                spans[rows, 0], spans[rows, 1] = start - first, key_end - first
                rows += 1
            start = newline + 1
    keys = [first[spans[i, 0]:spans[i, 1]] for i in range(rows)]
    return keys, vectors[:rows], None if newline == NULL else start[:newline - start]


def parse_binary(bytes data not None, Py_ssize_t size, bytearray gaps not None):
    """(keys, vectors, the bytes after the last whole row). `gaps` gets the newlines before each key, and a space."""
    vectors = np.empty((len(data) // (4 * size) + 1, size), dtype=np.float32)
    cdef float[:, ::1] out = vectors
    cdef const char* at = data
    cdef const char* end = at + len(data)
    cdef const char* space
    cdef const char* key
    cdef list keys = []
    while True:
        key = at
        while key[0] == c"\n" or key[0] == c"\r":
            key += 1
        space = <const char*>memchr(key, c" ", end - key)
        if space == NULL or end - space <= 4 * size:
            return keys, vectors[:len(keys)], at[:end - at]
        while at < key:
            gaps.append(at[0])
            at += 1
        gaps.append(c" ")
        memcpy(&out[len(keys), 0], space + 1, 4 * size)
        keys.append(key[:space - key])
        at = space + 1 + 4 * size


def format_rows(
    const unsigned char[::1] keys, const int64_t[::1] offsets, const float[:, ::1] vectors, bint binary,
    char separator
):
    """Each row's key (if not empty), finite numbers and newline, as an array of bytes."""
    cdef Py_ssize_t rows = vectors.shape[0], size = vectors.shape[1], row, i, length
    cdef Py_ssize_t row_bytes = size * (4 if binary else <Py_ssize_t>LONGEST_NUMBER) + 2
    result = np.empty(offsets[rows] - offsets[0] + rows * row_bytes + 1, dtype=np.uint8)
    cdef unsigned char[::1] out = result
    cdef char* at = <char*>&out[0]
    with nogil:
        for row in range(rows):
            length = offsets[row + 1] - offsets[row]
            if length:
                memcpy(at, &keys[offsets[row]], length)
                at[length] = separator
                at += length + 1
            if binary:
                memcpy(at, &vectors[row, 0], 4 * size)
                at += 4 * size + 1
            else:
                for i in range(size):
                    at = write_number(at, vectors[row, i]) + 1
                    (at - 1)[0] = separator
            (at - 1)[0] = c"\n"
    return result[:at - <char*>&out[0]]
