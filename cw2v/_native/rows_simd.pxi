# Arithmetic on rows, in vector registers. rows_blas.pxi has the same functions.
#
# Every function is inlined, with `m` and `n` constants, so the small arrays of `vec` live in registers.
# Loops run past `size` to the end of a vector, into the zeros that pad each row.

from cw2v._native.constants cimport LINE
from cw2v._native.lanes cimport LANES, in_register, load, opaque, splat, store, store_sums, vec
from cw2v._native.prefetch cimport prefetch
from cw2v._native.step cimport GAP, Step

cdef enum:
    RUN = 7  # The most vectors of a row that are held in registers at once.


cdef inline int run_length(Py_ssize_t left, int most) noexcept nogil:
    """How many vectors of the floats that are `left` to take next. Even runs are faster than a long and a short one."""
    cdef int vectors = (left + LANES - 1) // LANES
    return vectors if vectors <= most else (vectors + 1) // 2 if vectors <= 2 * most else most


cdef inline void score_some(
    float** inputs, int m, float** outputs, int n, Py_ssize_t size, float* scores
) noexcept nogil:
    cdef vec total[8]
    cdef vec output
    cdef Py_ssize_t at = 0
    cdef int i, j
    for j in range(8):
        total[j] = splat(0)
    while at < size:
        for j in range(n):
            output = in_register(load(outputs[j] + at))
            for i in range(m):
                total[4 * i + j] += load(inputs[i] + at) * output
        at += LANES
    store_sums(scores, total[0], total[1], total[2], total[3])
    if m * n > 4:
        store_sums(scores + (<int>GAP if m == 2 else 4), total[4], total[5], total[6], total[7])


cdef inline void score_rows(
    float** inputs, int m, float** outputs, int count, Py_ssize_t size, float* scores
) noexcept nogil:
    """scores[i * GAP + j] = inputs[i] . outputs[j], for one or two inputs. It may go three outputs too far."""
    cdef int j = 0
    while j < count:
        if m == 1 and 4 < count - j <= 6:
            score_some(inputs, 1, outputs + j, 6, size, scores + j)
            return
        score_some(inputs, m, outputs + j, 4, size, scores + j)
        j += 4


cdef inline void step_columns(Step step, int m, vec* squares, Py_ssize_t at, int n) noexcept nogil:
    cdef vec before[2][RUN]
    cdef vec change[2][RUN]
    cdef vec output
    cdef float* row
    cdef float* coming
    cdef int i, j, k
    for i in range(m):
        for k in range(n):
            before[i][k] = load(step.inputs[i] + at + k * LANES)
            change[i][k] = splat(0)
            if step.start != NULL:
                change[i][k] = splat(step.start_scales[i]) * load(step.start + at + k * LANES)
    cdef vec to_output[2]
    cdef vec to_input[2]
    for j in range(step.count):
        row, coming = opaque(step.outputs[j] + at), opaque(step.coming[j] + at)
        for i in range(m):
            to_output[i], to_input[i] = splat(step.output_steps[i * GAP + j]), splat(step.input_steps[i * GAP + j])
        for k in range(n):
            if (n - 1 - k) * LANES % LINE == 0:
                prefetch(coming + k * LANES)
            output = in_register(load(row + k * LANES))
            for i in range(m):
                change[i][k] += to_input[i] * output
            for i in range(m):
                output += to_output[i] * before[i][k]
            store(row + k * LANES, output)
    for i in range(m):
        for k in range(n):
            store(step.changes[i] + at + k * LANES, change[i][k])
            squares[i] += change[i][k] * change[i][k]


cdef inline void step_rows(Step step, int m, vec* squares, Py_ssize_t size) noexcept nogil:
    """Take a `Step` for one or two inputs. The lanes of squares[i] gain the squared length of changes[i]."""
    cdef Py_ssize_t at = 0
    cdef int n, most = 3 if LANES == 8 and m == 2 else <int>RUN  # AVX2 has half as many registers.
    while at < size:
        n = run_length(size - at, most)
        if n == 1:
            step_columns(step, m, squares, at, 1)
        elif n == 2:
            step_columns(step, m, squares, at, 2)
        elif n == 3 or most == 3:
            step_columns(step, m, squares, at, 3)
        elif n == 4:
            step_columns(step, m, squares, at, 4)
        elif n == 5:
            step_columns(step, m, squares, at, 5)
        elif n == 6:
            step_columns(step, m, squares, at, 6)
        else:
            step_columns(step, m, squares, at, 7)
        at += n * LANES


cdef inline Py_ssize_t sum_columns(
    float* out, float** rows, Py_ssize_t count, float scale, Py_ssize_t at, int n
) noexcept nogil:
    cdef vec total[2 * RUN]
    cdef float* row
    cdef Py_ssize_t i, j
    for j in range(n):
        total[j] = splat(0)
    for i in range(count):
        row = opaque(rows[i] + at)
        for j in range(n):
            total[j] += load(row + j * LANES)
    for j in range(n):
        store(out + at + j * LANES, total[j] * splat(scale))
    return at + n * LANES


cdef inline void sum_rows(float* out, float** rows, Py_ssize_t count, float scale, Py_ssize_t size) noexcept nogil:
    """out = scale * sum(rows)."""
    cdef Py_ssize_t at = 0
    while at + 12 * LANES < size:
        at = sum_columns(out, rows, count, scale, at, 13)
    while at + 6 * LANES < size:
        at = sum_columns(out, rows, count, scale, at, 7)
    while at + 2 * LANES < size:
        at = sum_columns(out, rows, count, scale, at, 3)
    while at < size:
        at = sum_columns(out, rows, count, scale, at, 1)


cdef inline Py_ssize_t spread_columns(
    float** rows, Py_ssize_t count, const float* change, float scale, const float* rates, Py_ssize_t at, int n
) noexcept nogil:
    cdef vec scaled[2 * RUN]
    cdef vec rate
    cdef Py_ssize_t i, j
    cdef float* row
    for j in range(n):
        scaled[j] = splat(scale) * load(change + at + j * LANES)
    for i in range(count):
        row, rate = opaque(rows[i] + at), splat(1 if rates == NULL else rates[i])
        for j in range(n):
            store(row + j * LANES, load(row + j * LANES) + rate * scaled[j])
    return at + n * LANES


cdef inline void spread_change(
    float** rows, Py_ssize_t count, const float* change, float scale, const float* rates, Py_ssize_t size
) noexcept nogil:
    """rows[i] += scale * rates[i] * change. Without `rates`, each is 1."""
    cdef Py_ssize_t at = 0
    while at + 12 * LANES < size:
        at = spread_columns(rows, count, change, scale, rates, at, 13)
    while at + 6 * LANES < size:
        at = spread_columns(rows, count, change, scale, rates, at, 7)
    while at + 2 * LANES < size:
        at = spread_columns(rows, count, change, scale, rates, at, 3)
    while at < size:
        at = spread_columns(rows, count, change, scale, rates, at, 1)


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
