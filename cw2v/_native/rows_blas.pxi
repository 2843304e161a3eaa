# Arithmetic on rows, through SciPy's BLAS. rows_simd.pxi has the same functions, and documents them.

from libc.string cimport memset
from scipy.linalg.cython_blas cimport saxpy, sdot

from cw2v._native.constants cimport LINE
from cw2v._native.lanes cimport vec
from cw2v._native.prefetch cimport prefetch_row
from cw2v._native.step cimport GAP, Step


cdef inline int padded(Py_ssize_t size) noexcept nogil:
    """With the padding included, BLAS needs no scalar tail."""
    return (size + LINE - 1) // LINE * LINE


cdef inline void add_row(float* out, const float* row, float scale, Py_ssize_t size) noexcept nogil:
    cdef int length = padded(size), one = 1
    saxpy(&length, &scale, <float*>row, &one, out, &one)


cdef inline void score_rows(
    float** inputs, int m, float** outputs, int count, Py_ssize_t size, float* scores
) noexcept nogil:
    cdef int length = padded(size), one = 1, i, j
    for j in range(count):
        for i in range(m):
            scores[i * GAP + j] = sdot(&length, inputs[i], &one, outputs[j], &one)


cdef inline void step_rows(Step step, int m, vec* squares, Py_ssize_t size) noexcept nogil:
    cdef int length = padded(size), one = 1, i, j
    for i in range(m):
        memset(step.changes[i], 0, length * sizeof(float))
        if step.start != NULL:
            add_row(step.changes[i], step.start, step.start_scales[i], size)
    for j in range(step.count):
        prefetch_row(step.coming[j], size)
        for i in range(m):
            add_row(step.changes[i], step.outputs[j], step.input_steps[i * GAP + j], size)
        for i in range(m):
            add_row(step.outputs[j], step.inputs[i], step.output_steps[i * GAP + j], size)
    for i in range(m):
        squares[i] += sdot(&length, step.changes[i], &one, step.changes[i], &one)


cdef inline void sum_rows(float* out, float** rows, Py_ssize_t count, float scale, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    memset(out, 0, size * sizeof(float))
    for i in range(count):
        add_row(out, rows[i], scale, size)


cdef inline void spread_change(
    float** rows, Py_ssize_t count, const float* change, float scale, const float* rates, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        add_row(rows[i], change, scale if rates == NULL else scale * rates[i], size)


cdef inline void dot_and_square(
    const float* row, const float* other, Py_ssize_t size, float* out
) noexcept nogil:
    cdef int length = size, one = 1
    out[0] = sdot(&length, <float*>row, &one, <float*>other, &one)
    out[1] = sdot(&length, <float*>row, &one, <float*>row, &one)
