"""Counts which words stand near which, one word's row at a time, so that the sums stay in cache."""

from libc.stdint cimport int32_t, int64_t

from cw2v._native.prefetch cimport prefetch_read

import numpy as np


def positions_by_word(const int32_t[::1] ids, const unsigned char[::1] is_centre, Py_ssize_t words):
    """(starts, positions): word w is a centre at positions[starts[w]:starts[w + 1]]."""
    cdef Py_ssize_t i
    cdef int64_t[::1] cursor = np.zeros(words + 1, dtype=np.int64)
    for i in range(ids.shape[0]):
        if is_centre[i]:
            cursor[ids[i] + 1] += 1
    starts = np.cumsum(cursor)
    cursor = starts.copy()
    positions = np.empty(starts[words], dtype=np.int64)
    cdef int64_t[::1] out = positions
    for i in range(ids.shape[0]):
        if is_centre[i]:
            out[cursor[ids[i]]] = i
            cursor[ids[i]] += 1
    return starts, positions


def count_neighbours(
    const int32_t[::1] ids, const int64_t[::1] starts, const int64_t[::1] positions,
    const int64_t[::1] offsets, Py_ssize_t columns
):
    """Sparse rows for the words that `starts` covers: (counts, their columns, where each row ends)."""
    cdef Py_ssize_t rows = starts.shape[0] - 1, row, i, j, filled = 0, first
    most = np.minimum(np.diff(starts) * offsets.shape[0], columns).sum() + 1
    found, counts, ends = np.empty(most, np.int32), np.empty(most), np.zeros(rows + 1, np.int64)
    cdef int32_t[::1] column = found
    cdef double[::1] count = counts
    cdef int64_t[::1] end = ends, sums = np.zeros(columns, dtype=np.int64)
    cdef int32_t neighbour
    with nogil:
        for row in range(rows):
            first = filled
            for i in range(starts[row], starts[row + 1]):
                prefetch_read(&ids[positions[min(i + 8, positions.shape[0] - 1)]])
                for j in range(offsets.shape[0]):
                    neighbour = column[filled] = ids[positions[i] + offsets[j]]
                    filled += sums[neighbour] == 0
                    sums[neighbour] += 1
            for i in range(first, filled):
                count[i] = sums[column[i]]
                sums[column[i]] = 0
            end[row + 1] = filled
    return counts[:filled].copy(), found[:filled].copy(), ends
