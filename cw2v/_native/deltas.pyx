"""Merging what the replicas of a model have learnt since they were last equal."""

from libc.stdint cimport int64_t

cdef enum:
    PARTIAL_SUMS = 8  # Separate sums, so that the compiler may use vectors.


cdef inline float squared_length(const float* row, Py_ssize_t size) noexcept nogil:
    cdef float sums[PARTIAL_SUMS]
    cdef Py_ssize_t i, j
    for j in range(PARTIAL_SUMS):
        sums[j] = 0
    for i in range(size // PARTIAL_SUMS):
        for j in range(PARTIAL_SUMS):
            sums[j] += row[i * PARTIAL_SUMS + j] * row[i * PARTIAL_SUMS + j]
    for i in range(size - size % PARTIAL_SUMS, size):
        sums[0] += row[i] * row[i]
    for j in range(1, PARTIAL_SUMS):
        sums[0] += sums[j]
    return sums[0]


def take_deltas(const float[:, ::1] weights, const float[:, ::1] base, const int64_t[::1] rows, float[:, ::1] out):
    """out[i] = how rows[i] differs from `base`, and then the squared length of that."""
    cdef Py_ssize_t i, j, size = base.shape[1]
    cdef const float* now
    cdef const float* before
    cdef float* delta
    with nogil:
        for i in range(rows.shape[0]):
            now, before, delta = &weights[rows[i], 0], &base[rows[i], 0], &out[i, 0]
            for j in range(size):
                delta[j] = now[j] - before[j]
            delta[size] = squared_length(delta, size)


def apply_deltas(float[:, ::1] weights, float[:, ::1] base, const int64_t[::1] rows, const float[:, ::1] sums):
    """Move the rows of both matrices to `base` plus a share of the sums of `take_deltas` over all replicas.

    The share is the sum of squared lengths over the squared length of the sum, at most 1. So deltas at right angles
    add up, as they would have in one process, and equal ones count once, where their sum would overshoot.
    """
    cdef Py_ssize_t i, j, size = base.shape[1]
    cdef float* now
    cdef float* before
    cdef const float* delta
    cdef float squared, share
    with nogil:
        for i in range(rows.shape[0]):
            now, before, delta = &weights[rows[i], 0], &base[rows[i], 0], &sums[i, 0]
            squared = squared_length(delta, size)
            share = delta[size] / squared if squared > delta[size] else 1
            for j in range(size):
                before[j] += share * delta[j]
            for j in range(size):
                now[j] = before[j]
