# The one update: logistic regression of some input rows against some output rows, which both move.
#
# With z = score for label 1 and z = -score for label 0, the loss is log(1 + exp(-z)), and descent adds
# +-alpha * sigmoid(-z) times each row to the other.
#
# Threads read and write shared rows here without locks (Hogwild). A race can lose one small step.

from libc.math cimport exp, fabsf, log1p
from libc.stdint cimport int32_t, uint8_t

from cw2v._native.constants cimport TILE_INPUTS, TILE_OUTPUTS

cdef enum:
    TABLE_SIZE = 1024
    TABLE_RANGE = 8   # The table covers -8 < z < 8.
    LOOKAHEAD = 12    # An output row is prefetched this many rows before its use, or half as many if rows are long.


cdef struct Logistic:
    float error  # sigmoid(-z)
    float loss


cdef Logistic logistic_table[TABLE_SIZE]


cdef void fill_logistic_table() noexcept:
    cdef int i
    cdef double z
    for i in range(TABLE_SIZE):
        z = ((i + 0.5) * 2 / <double>TABLE_SIZE - 1) * <double>TABLE_RANGE
        logistic_table[i] = Logistic(1 / (1 + exp(z)), log1p(exp(-z)))
    logistic_table[0].error = 1
    logistic_table[TABLE_SIZE - 1] = Logistic(0, 0)


fill_logistic_table()


cdef inline int32_t table_slot(float score) noexcept nogil:
    cdef float top = TABLE_SIZE - 1, bottom = 0
    cdef float slot = score * <float>(TABLE_SIZE // (2 * TABLE_RANGE)) + <float>(TABLE_SIZE // 2)
    slot = slot if slot > bottom else bottom  # This way round, NaN lands inside the table too.
    return <int32_t>(slot if slot < top else top)


cdef inline float learn_tile(
    float** inputs, int m, float** outputs, const uint8_t* labels, int n, Py_ssize_t size, float alpha
) noexcept nogil:
    cdef float scores[TILE_INPUTS * TILE_OUTPUTS + 4]
    cdef int32_t slots[TILE_INPUTS * TILE_OUTPUTS + 4]
    cdef float steps[TILE_INPUTS * TILE_OUTPUTS]
    cdef float rate[TILE_OUTPUTS]
    cdef float losses[TILE_OUTPUTS]
    cdef int32_t mirror[TILE_OUTPUTS]
    cdef int32_t slot
    cdef float loss = 0
    cdef Py_ssize_t i, j
    score_tile(inputs, m, outputs, n, size, scores)
    for i in range(0, m * n, 4):  # Fours, so that the compiler makes each one vector.
        for j in range(4):
            slots[i + j] = table_slot(scores[i + j])
    for j in range(n):
        rate[j] = alpha * (2 * labels[j] - 1)
        mirror[j] = (labels[j] - 1) & (TABLE_SIZE - 1)  # slot ^ mirror is the slot of -score.
        losses[j] = 0
    for i in range(m):
        for j in range(n):
            slot = slots[i * n + j] ^ mirror[j]
            steps[i * n + j] = rate[j] * logistic_table[slot].error
            losses[j] += logistic_table[slot].loss if slot else fabsf(scores[i * n + j])
    update_tile(inputs, m, outputs, n, size, steps, outputs + (LOOKAHEAD if size <= 160 else LOOKAHEAD // 2))
    for j in range(n):
        loss += losses[j]
    return loss


cdef float learn(
    float** inputs, int m, float** outputs, const uint8_t* labels, Py_ssize_t count, Py_ssize_t size,
    float alpha
) noexcept nogil:
    """One step for m inputs against `count` outputs, a tile at a time. Returns the loss before it."""
    cdef float loss = 0
    cdef int n
    while count:
        # The last two tiles are made even: 4 + 3 is faster than 6 + 1.
        n = count if count <= TILE_OUTPUTS else min(<Py_ssize_t>TILE_OUTPUTS, (count + 1) // 2)
        if n == 6:
            loss += learn_tile(inputs, m, outputs, labels, 6, size, alpha)
        elif n == 5:
            loss += learn_tile(inputs, m, outputs, labels, 5, size, alpha)
        elif n == 4:
            loss += learn_tile(inputs, m, outputs, labels, 4, size, alpha)
        elif n == 3:
            loss += learn_tile(inputs, m, outputs, labels, 3, size, alpha)
        elif n == 2:
            loss += learn_tile(inputs, m, outputs, labels, 2, size, alpha)
        else:
            loss += learn_tile(inputs, m, outputs, labels, 1, size, alpha)
        outputs += n
        labels += n
        count -= n
    return loss
