# Arithmetic on rows, through SciPy's BLAS. rows_simd.pxi has the same functions, and documents them.

from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport saxpy, sdot

from cw2v._native.constants cimport LINE
from cw2v._native.prefetch cimport prefetch_row

cdef enum:
    PART = 256  # Floats of a row that are updated at once.


cdef inline int padded(Py_ssize_t size) noexcept nogil:
    """With the padding included, BLAS needs no scalar tail."""
    return (size + LINE - 1) // LINE * LINE


cdef inline void add_row(float* out, const float* row, float scale, Py_ssize_t size) noexcept nogil:
    cdef int length = padded(size), one = 1
    saxpy(&length, &scale, <float*>row, &one, out, &one)


cdef inline void score_tile(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, float* scores
) noexcept nogil:
    cdef int length = padded(size), one = 1, i, j
    for i in range(m):
        for j in range(n):
            scores[i * n + j] = sdot(&length, inputs[i], &one, outputs[j], &one)


cdef inline void update_tile(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, const float* steps, float** upcoming
) noexcept nogil:
    cdef float change[PART]  # An input must not move until the outputs have used it.
    cdef Py_ssize_t at = 0, part
    cdef int i, j
    while at < size:
        part = min(size - at, <Py_ssize_t>PART)
        for i in range(m):
            memset(change, 0, padded(part) * sizeof(float))
            for j in range(n):
                if i == 0:
                    prefetch_row(upcoming[j] + at, part)
                add_row(change, outputs[j] + at, steps[i * n + j], part)
                add_row(outputs[j] + at, inputs[i] + at, steps[i * n + j], part)
            add_row(inputs[i] + at, change, 1, part)
        at += part


cdef inline void sum_rows(
    float* out, float* copy, float** rows, Py_ssize_t count, float scale, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    memset(out, 0, size * sizeof(float))
    for i in range(count):
        add_row(out, rows[i], scale, size)
    memcpy(copy, out, size * sizeof(float))


cdef inline void spread_change(
    float** rows, Py_ssize_t count, float* after, float* before, float scale, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    add_row(after, before, -1, size)
    for i in range(count):
        add_row(rows[i], after, scale, size)


cdef inline void dot_and_square(
    const float* row, const float* other, Py_ssize_t size, float* out
) noexcept nogil:
    cdef int length = size, one = 1
    out[0] = sdot(&length, <float*>row, &one, <float*>other, &one)
    out[1] = sdot(&length, <float*>row, &one, <float*>row, &one)
