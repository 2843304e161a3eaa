# Private copies of the hottest rows.
#
# Some rows of each matrix (frequent words, the top of the tree) are written so often that cores would
# spend their time passing them to each other. So a batch trains its own copy of them, and adds its change to
# the shared rows at the end.
#
# One batch takes such a row most of the way to its optimum, so several threads' changes in the same
# direction would overshoot. A batch therefore leaves out what the others have done already: the projection
# of its change on theirs. Unrelated changes add up, and equal ones count once, with any number of threads.
# In output rows what is left is largely noise, which grows with the threads, so only a part is added.

from libc.stdint cimport int32_t, int64_t, intptr_t
from libc.string cimport memcpy

from cw2v._native.prefetch cimport prefetch_row

import numpy as np


cdef struct Rows:
    float* shared
    float* copies        # `hot` rows to train, and then the same rows as they were at the start.
    const int64_t* ids   # Of the hot rows.
    const int32_t* slots  # For each row up to `span`, its place among the copies, or -1. Later rows are not hot.
    Py_ssize_t hot, span, stride
    const float* rates   # For each row, the part of alpha at which it moves; or NULL. The copies' come before it.
    double rows_in_byte


cdef Rows shared_rows(float[:, ::1] matrix, hot_rows, row_rates, list owner) except *:
    """`owner` is given the arrays that must stay alive."""
    if matrix is None:
        return Rows(NULL, NULL, NULL, NULL, 0, 0, 0, NULL, 0)
    places = np.full(hot_rows.max(initial=-1) + 2, -1, dtype=np.int32)
    places[hot_rows] = np.arange(len(hot_rows))
    cdef const int32_t[::1] slots = places
    cdef const int64_t[::1] ids = np.append(hot_rows, [0] * 4).astype(np.int64)  # Prefetching looks four ahead.
    cdef Py_ssize_t hot = len(hot_rows), stride = matrix.shape[1]
    cdef Rows rows = Rows(
        &matrix[0, 0], NULL, &ids[0], &slots[0], hot, len(places) - 1, stride, NULL, 1.0 / (stride * sizeof(float)))
    cdef const float[::1] rates = None
    if row_rates is not None:
        rates = np.concatenate([row_rates[hot_rows], row_rates])
        rows.rates = &rates[hot]
    owner += [matrix, slots, ids, rates]
    return rows


cdef inline float* row_at(Rows rows, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t slot = rows.slots[min(row, rows.span)]
    cdef intptr_t shared = <intptr_t>(rows.shared + row * rows.stride)
    cdef intptr_t copy = <intptr_t>rows.copies + slot * rows.stride * <Py_ssize_t>sizeof(float)
    return <float*>(copy ^ ((copy ^ shared) & -<intptr_t>(slot < 0)))  # A mask, since a branch is unpredictable.


cdef inline float rate_of(const Rows* rows, const float* row) noexcept nogil:
    """The row is found from its address, so that a run without rates carries nothing along."""
    cdef intptr_t in_copies = <intptr_t>row - <intptr_t>rows.copies, in_shared = <intptr_t>row - <intptr_t>rows.shared
    cdef intptr_t is_copy = -<intptr_t>(<size_t>in_copies < <size_t>(rows.hot * rows.stride) * sizeof(float))
    cdef intptr_t offset = in_shared ^ ((in_shared ^ in_copies) & is_copy)
    return rows.rates[<Py_ssize_t>(offset * rows.rows_in_byte + 0.5) - (rows.hot & is_copy)]


cdef Rows copy_hot_rows(Rows rows, float** spare) noexcept nogil:
    cdef Py_ssize_t slot, stride = rows.stride, size = rows.hot * rows.stride
    rows.copies = spare[0]
    spare[0] += 2 * size
    for slot in range(rows.hot):
        memcpy(rows.copies + slot * stride, rows.shared + rows.ids[slot] * stride, stride * sizeof(float))
    memcpy(rows.copies + size, rows.copies, size * sizeof(float))
    return rows


cdef void merge_hot_rows(Rows rows, float scale) noexcept nogil:
    cdef Py_ssize_t row, stride = rows.stride
    cdef float* shared
    cdef float* ours
    cdef float* theirs
    cdef float sums[4]
    for row in range(rows.hot):
        shared, ours = rows.shared + rows.ids[row] * stride, rows.copies + row * stride
        theirs = ours + rows.hot * stride
        prefetch_row(rows.shared + rows.ids[row + 4] * stride, stride)
        add_row(ours, theirs, -1, stride)
        add_row(theirs, shared, -1, stride)  # Now minus their change.
        dot_and_square(theirs, ours, stride, sums)
        if sums[0] < 0 and sums[1] > 0:
            add_row(ours, theirs, min(1, -sums[0] / sums[1]), stride)
        add_row(shared, ours, scale, stride)
