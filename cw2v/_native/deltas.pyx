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

from cw2v._native.lanes cimport LANES, load, splat, store, store_sums, vec
from cw2v._native.prefetch cimport prefetch_row

cpdef enum:
    AXES = 6
    # Rows have a multiple of this many floats. Vectors are never wider, so that ranks on unlike CPUs get equal bits.
    WIDTH = 4

cdef enum:
    AHEAD = 4  # Rows that are on their way from memory.


cdef inline double share(double x, int replicas) noexcept nogil:
    return (replicas + x) / (replicas * (1 + x))


def take_deltas(const float[:, ::1] weights, const float[:, ::1] base, const int64_t[::1] rows, float[:, ::1] out):
    """out[i] = how rows[i] differs from `base`."""
    cdef Py_ssize_t i, j, size = base.shape[1]
    cdef const float* after
    cdef const float* before
    cdef float* delta
    with nogil:
        for i in range(rows.shape[0]):
            j = rows[min(i + AHEAD, rows.shape[0] - 1)]
            prefetch_row(&weights[j, 0], size)
            prefetch_row(&base[j, 0], size)
            after, before, delta = &weights[rows[i], 0], &base[rows[i], 0], &out[i, 0]
            for j in range(size):
                delta[j] = after[j] - before[j]


def apply_deltas(
    float[:, ::1] weights, float[:, ::1] base, const int64_t[::1] rows, const float[:, ::1] sums,
    const double[::1] steps, const float[:, ::1] axes, const double[::1] curvatures, double longest, int replicas
):
    """Move the rows of both matrices from `base`, given the sums of `take_deltas` over all replicas.

    steps[i] is the rate times the visits of rows[i]. The AXES `axes` are orthonormal or zero, and `curvatures` has
    an entry for each, and a last one for all other directions. No row's squared length grows past `longest`: early in
    a run, the words of a repetitive passage would outrun the rarer ones beside them, which are merged less often.
    """
    cdef Py_ssize_t i, j, k, size = base.shape[1]
    cdef float even, scale
    cdef float found[8]
    cdef vec totals[8]  # The delta along each axis, and the row's squared length before and after.
    cdef vec value
    cdef const float* axis = &axes[0, 0]
    cdef const float* delta
    cdef float* row
    with nogil:
        for i in range(rows.shape[0]):
            row, delta, even = &base[rows[i], 0], &sums[i, 0], share(steps[i] * curvatures[AXES], replicas)
            for k in range(8):
                totals[k] = splat(0)
            for j in range(size // LANES):
                for k in range(AXES):
                    totals[k] += load(delta + j * LANES) * load(axis + k * size + j * LANES)
                totals[6] += load(row + j * LANES) * load(row + j * LANES)
            store_sums(found, totals[0], totals[1], totals[2], totals[3])
            store_sums(found + 4, totals[4], totals[5], totals[6], totals[7])
            for k in range(AXES):
                totals[k] = splat(found[k] * (share(steps[i] * curvatures[k], replicas) - even))
            for j in range(size // LANES):
                value = load(row + j * LANES) + splat(even) * load(delta + j * LANES)
                for k in range(AXES):
                    value += totals[k] * load(axis + k * size + j * LANES)
                store(row + j * LANES, value)
                totals[7] += value * value
            store_sums(found + 4, totals[4], totals[5], totals[6], totals[7])
            if found[7] > max(longest, found[6]):
                scale = sqrt(max(longest, found[6]) / found[7])
                for j in range(size):
                    row[j] *= scale
            memcpy(&weights[rows[i], 0], row, size * sizeof(float))
