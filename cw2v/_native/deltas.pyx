"""Merging what the replicas of a model have learnt since they were last equal.

Suppose that a row's visits on all n replicas would, one after another, have corrected x times its error in some
direction: x is the rate times the visits times the loss's curvature there. If x is small the deltas add up, as in one
process. If it is large each replica has made the whole correction, and their mean is right. The share of their sum
that fits both is (1 + x / n) / (1 + x).

Curvature is high along a few axes, which get their own shares, and about even across them.
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy

cdef enum:
    PARTIAL_SUMS = 8  # Separate sums, so that the compiler may use vectors.


cdef inline float dot(const float* a, const float* b, Py_ssize_t size) noexcept nogil:
    cdef float sums[PARTIAL_SUMS]
    cdef Py_ssize_t i, j
    for j in range(PARTIAL_SUMS):
        sums[j] = 0
    for i in range(size // PARTIAL_SUMS):
        for j in range(PARTIAL_SUMS):
            sums[j] += a[i * PARTIAL_SUMS + j] * b[i * PARTIAL_SUMS + j]
    for i in range(size - size % PARTIAL_SUMS, size):
        sums[0] += a[i] * b[i]
    for j in range(1, PARTIAL_SUMS):
        sums[0] += sums[j]
    return sums[0]


cdef inline void add(float* out, const float* row, float scale, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        out[i] += scale * row[i]


cdef inline double share(double x, int replicas) noexcept nogil:
    return (1 + x / replicas) / (1 + x)


def take_deltas(const float[:, ::1] weights, const float[:, ::1] base, const int64_t[::1] rows, float[:, ::1] out):
    """out[i] = how rows[i] differs from `base`."""
    cdef Py_ssize_t i, size = base.shape[1]
    with nogil:
        for i in range(rows.shape[0]):
            memcpy(&out[i, 0], &weights[rows[i], 0], size * sizeof(float))
            add(&out[i, 0], &base[rows[i], 0], -1, size)


def apply_deltas(
    float[:, ::1] weights, float[:, ::1] base, const int64_t[::1] rows, const float[:, ::1] sums,
    const double[::1] steps, const float[:, ::1] axes, const double[::1] curvatures, double longest, int replicas
):
    """Move the rows of both matrices from `base`, given the sums of `take_deltas` over all replicas.

    steps[i] is the rate times the visits of rows[i]. `axes` are orthonormal, and `curvatures` has an entry for each,
    and a last one for all other directions. No row's squared length grows past `longest`: early in a run, the words
    of a repetitive passage would outrun the rarer ones beside them, which are merged less often.
    """
    cdef Py_ssize_t i, j, size = base.shape[1], count = axes.shape[0]
    cdef double even, extra, allowed, squared
    cdef const float* delta
    cdef float* row
    with nogil:
        for i in range(rows.shape[0]):
            row, delta = &base[rows[i], 0], &sums[i, 0]
            even, allowed = share(steps[i] * curvatures[count], replicas), max(longest, dot(row, row, size))
            add(row, delta, even, size)
            for j in range(count):
                extra = share(steps[i] * curvatures[j], replicas) - even
                add(row, &axes[j, 0], extra * dot(delta, &axes[j, 0], size), size)
            squared = dot(row, row, size)
            if squared > allowed:
                add(row, row, sqrt(allowed / squared) - 1, size)
            memcpy(&weights[rows[i], 0], row, size * sizeof(float))
