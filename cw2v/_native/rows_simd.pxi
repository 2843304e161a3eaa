# Arithmetic on rows, in vector registers. rows_blas.pxi has the same functions.
#
# Every function is inlined, with `n` a constant, so the small arrays of `vec` live in registers.
# Loops run past `size` to the end of a vector, into the zeros that pad each row.

from cw2v._native.constants cimport LINE, TILE_OUTPUTS
from cw2v._native.prefetch cimport prefetch

cdef extern from "simd.h" nogil:
    enum: LANES
    ctypedef float vec  # Really a vector of LANES floats; a * b + c compiles to a fused multiply-add.
    vec load(const float* address)
    void store(float* address, vec value)
    vec splat(float x)
    vec in_register(vec value)
    void store_sums(float* out, vec a, vec b, vec c, vec d)

cdef enum:
    RUN = 13  # The most vectors of a row that CBOW holds in registers at once.


cdef inline void score_inputs(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, float* scores
) noexcept nogil:
    cdef vec total[2 * TILE_OUTPUTS]
    cdef vec output
    cdef Py_ssize_t at = 0
    cdef int i, j
    for j in range(2 * TILE_OUTPUTS):
        total[j] = splat(0)
    while at < size:
        for j in range(n):
            output = in_register(load(outputs[j] + at))
            for i in range(m):
                total[i * n + j] += load(inputs[i] + at) * output
        at += LANES
    for j in range((m * n + 3) // 4):
        store_sums(scores + 4 * j, total[4 * j], total[4 * j + 1], total[4 * j + 2], total[4 * j + 3])


cdef inline void score_tile(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, float* scores
) noexcept nogil:
    """scores[i * n + j] = inputs[i] . outputs[j]. May write three floats more."""
    cdef int i = 0
    while i + 1 < m:
        score_inputs(inputs + i, 2, outputs, n, size, scores + i * n)
        i += 2
    if i < m:
        score_inputs(inputs + i, 1, outputs, n, size, scores + i * n)


cdef inline void update_inputs(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, const float* steps, float** upcoming
) noexcept nogil:
    cdef vec step[2 * TILE_OUTPUTS]
    cdef vec before[2]
    cdef vec after[2]
    cdef float* input_rows[2]  # Local copies of the pointers, which no store below can alias.
    cdef float* output_rows[TILE_OUTPUTS]
    cdef vec output
    cdef Py_ssize_t at = 0
    cdef int i, j
    for j in range(n):
        output_rows[j] = outputs[j]
        for i in range(m):
            input_rows[i] = inputs[i]
            step[i * n + j] = splat(steps[i * n + j])
    while at < size:
        if upcoming != NULL and at % LINE == 0:
            for j in range(n):
                prefetch(upcoming[j] + at)
        for i in range(m):
            before[i] = after[i] = load(input_rows[i] + at)
        if m == 1:
            after[1] = splat(0)  # A lone input sums in two halves, since one chain would wait on itself.
        for j in range(n):
            output = load(output_rows[j] + at)
            for i in range(m):
                after[i if m == 2 else j % 2] += step[i * n + j] * output
            for i in range(m):
                output += step[i * n + j] * before[i]
            store(output_rows[j] + at, output)
        for i in range(m):
            store(input_rows[i] + at, after[i] if m == 2 else after[0] + after[1])
        at += LANES


cdef inline void update_tile(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, const float* steps, float** upcoming
) noexcept nogil:
    """inputs[i] += steps[i * n + j] * outputs[j], and the reverse. Prefetches n upcoming rows meanwhile."""
    cdef int i = 0
    while i < m:
        # A pair is read before it is written, so one row twice would lose a step: it goes singly.
        if i + 1 < m and inputs[i] != inputs[i + 1]:
            update_inputs(inputs + i, 2, outputs, n, size, steps + i * n, upcoming)
            i += 2
        else:
            update_inputs(inputs + i, 1, outputs, n, size, steps + i * n, upcoming)
            i += 1
        upcoming = NULL


cdef inline Py_ssize_t sum_columns(
    float* out, float* copy, float** rows, Py_ssize_t count, float scale, Py_ssize_t at, int n
) noexcept nogil:
    cdef vec total[RUN]
    cdef Py_ssize_t i, j
    for j in range(n):
        total[j] = splat(0)
    for i in range(count):
        for j in range(n):
            total[j] += load(rows[i] + at + j * LANES)
    for j in range(n):
        store(out + at + j * LANES, total[j] * splat(scale))
        store(copy + at + j * LANES, total[j] * splat(scale))
    return at + n * LANES


cdef inline void sum_rows(
    float* out, float* copy, float** rows, Py_ssize_t count, float scale, Py_ssize_t size
) noexcept nogil:
    """out = copy = scale * sum(rows)."""
    cdef Py_ssize_t at = 0
    while at + (RUN - 1) * LANES < size:
        at = sum_columns(out, copy, rows, count, scale, at, RUN)
    while at + 6 * LANES < size:
        at = sum_columns(out, copy, rows, count, scale, at, 7)
    while at + 2 * LANES < size:
        at = sum_columns(out, copy, rows, count, scale, at, 3)
    while at < size:
        at = sum_columns(out, copy, rows, count, scale, at, 1)


cdef inline Py_ssize_t spread_columns(
    float** rows, Py_ssize_t count, float* after, float* before, float scale, Py_ssize_t at, int n
) noexcept nogil:
    cdef vec change[RUN]
    cdef Py_ssize_t i, j
    cdef float* row
    for j in range(n):
        change[j] = splat(scale) * (load(after + at + j * LANES) - load(before + at + j * LANES))
    for i in range(count):
        row = rows[i] + at
        for j in range(n):
            store(row + j * LANES, load(row + j * LANES) + change[j])
    return at + n * LANES


cdef inline void spread_change(
    float** rows, Py_ssize_t count, float* after, float* before, float scale, Py_ssize_t size
) noexcept nogil:
    """Each of the rows += scale * (after - before). May overwrite `after`."""
    cdef Py_ssize_t at = 0
    while at + (RUN - 1) * LANES < size:
        at = spread_columns(rows, count, after, before, scale, at, RUN)
    while at + 6 * LANES < size:
        at = spread_columns(rows, count, after, before, scale, at, 7)
    while at + 2 * LANES < size:
        at = spread_columns(rows, count, after, before, scale, at, 3)
    while at < size:
        at = spread_columns(rows, count, after, before, scale, at, 1)


cdef inline void add_row(float* out, const float* row, float scale, Py_ssize_t size) noexcept nogil:
    """out += scale * row."""
    cdef Py_ssize_t at = 0
    while at < size:
        store(out + at, load(out + at) + splat(scale) * load(row + at))
        at += LANES


cdef inline void dot_and_square(
    const float* row, const float* other, Py_ssize_t size, float* out
) noexcept nogil:
    """out[0] = row . other and out[1] = row . row, for rows without padding. Writes four floats."""
    cdef vec dot = splat(0), square = splat(0), late_dot = splat(0), late_square = splat(0), part
    cdef Py_ssize_t at = 0, i
    while at + 2 * LANES <= size:
        part = load(row + at)
        dot += part * load(other + at)
        square += part * part
        part = load(row + at + LANES)
        late_dot += part * load(other + at + LANES)
        late_square += part * part
        at += 2 * LANES
    if at + LANES <= size:
        part = load(row + at)
        dot += part * load(other + at)
        square += part * part
        at += LANES
    store_sums(out, dot + late_dot, square + late_square, dot, dot)
    for i in range(size % LANES):
        out[0] += row[at + i] * other[at + i]
        out[1] += row[at + i] * row[at + i]
