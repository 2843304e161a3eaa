# One query against every row. Lengths are computed in the same pass over memory as the products, which
# costs next to nothing, so there are no cached norms to go stale when a user edits the vectors.

from libc.math cimport sqrtf

from cw2v._native.constants cimport LINE
from cw2v._native.prefetch cimport prefetch_read

cdef enum:
    AHEAD = 1024  # floats


def scan(const float[:, ::1] rows, const float[::1] query, float[::1] out):
    """out[i] = rows[i] . query / |rows[i]|, or 0 for a row of zeros."""
    cdef Py_ssize_t i, line, size = rows.shape[1]
    cdef float sums[4]
    with nogil:
        for i in range(rows.shape[0]):
            for line in range((size + LINE - 1) // LINE):
                prefetch_read(&rows[i, 0] + AHEAD + line * LINE)
            dot_and_square(&rows[i, 0], &query[0], size, sums)
            out[i] = sums[0] / sqrtf(sums[1]) if sums[1] > 0 else 0
