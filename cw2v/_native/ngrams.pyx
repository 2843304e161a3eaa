"""Character n-grams, hashed as fastText hashes them, and sums of their rows."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcmp

from cw2v._native.prefetch cimport prefetch_read

import numpy as np

cdef uint32_t FNV_START = 2166136261, FNV_PRIME = 16777619


cdef inline uint8_t byte_at(const uint8_t* word, Py_ssize_t length, Py_ssize_t at) noexcept nogil:
    """Of <word>."""
    return 0x3C if at == 0 else 0x3E if at == length + 1 else word[at - 1]


cdef inline bint continues(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef Py_ssize_t hash_word(
    const uint8_t* word, Py_ssize_t length, int min_n, int max_n, uint32_t buckets, int32_t* out
) noexcept nogil:
    """Returns the number of n-grams, and writes their buckets unless `out` is NULL."""
    cdef Py_ssize_t start, at, count = 0, end = length + 2
    cdef uint32_t code
    cdef int n
    if length == 4 and memcmp(word, b"</s>", 4) == 0:
        return 0
    for start in range(end):
        if continues(byte_at(word, length, start)):
            continue
        at, code, n = start, FNV_START, 0
        while at < end and n < max_n:
            while True:
                code = (code ^ <uint32_t><int8_t>byte_at(word, length, at)) * FNV_PRIME  # The sign is extended.
                at += 1
                if at == end or not continues(byte_at(word, length, at)):
                    break
            n += 1
            if n >= min_n and not (n == 1 and (start == 0 or at == end)):  # A lone bracket is none.
                if out != NULL:
                    out[count] = code % buckets
                count += 1
    return count


def hash_ngrams(const uint8_t[::1] text, const int64_t[::1] offsets, int min_n, int max_n, uint32_t buckets):
    """(starts, found): word i is text[offsets[i]:offsets[i + 1]], with the buckets found[starts[i]:starts[i + 1]]."""
    cdef Py_ssize_t i, words = offsets.shape[0] - 1
    cdef const uint8_t* first = &text[0] if text.shape[0] else NULL
    starts = np.zeros(words + 1, dtype=np.int64)
    cdef int64_t[::1] start = starts
    with nogil:
        for i in range(words if buckets else 0):
            start[i + 1] = start[i] + hash_word(first + offsets[i], offsets[i + 1] - offsets[i], min_n, max_n, 1, NULL)
    found = np.empty(start[words] + 1, dtype=np.int32)
    cdef int32_t[::1] out = found
    with nogil:
        for i in range(words if buckets else 0):
            hash_word(first + offsets[i], offsets[i + 1] - offsets[i], min_n, max_n, buckets, &out[start[i]])
    return starts, found[:start[words]]


def add_rows(float[:, ::1] out, const float[:, :] matrix, const int64_t[::1] starts, const int32_t[::1] rows, float by):
    """out[i] += by * each of matrix[rows[starts[i]:starts[i + 1]]]. A row of -1 adds nothing.

    The values of a row of `matrix` must be adjacent, and at least as many as those of a row of `out`.
    """
    cdef Py_ssize_t i, j, k, size = out.shape[1], last = rows.shape[0] - 1
    cdef const float* row
    cdef float* total
    with nogil:
        for i in range(out.shape[0]):
            total = &out[i, 0]
            for j in range(starts[i], starts[i + 1]):
                if rows[min(j + 4, last)] >= 0:
                    prefetch_read(&matrix[rows[min(j + 4, last)], 0])
                if rows[j] >= 0:
                    row = &matrix[rows[j], 0]
                    for k in range(size):
                        total[k] += by * row[k]
