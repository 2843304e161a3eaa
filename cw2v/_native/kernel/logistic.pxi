# The one update: logistic regression of one or two input rows against a list of output rows, which all move.
#
# Each (input, output) has a weight w: above 0 for the label 1, below 0 for the label 0, and 0 for no example. With
# the score s = input . output, its loss is |w| log(1 + exp(-sign(w) s)), and descent adds
#
#     alpha (max(w, 0) - |w| sigmoid(s))
#
# times each row to the other. An input's change is clipped in length, so that no run of tokens can make it blow up.
#
# Threads read and write shared rows here without locks (Hogwild). A race can lose one small step.

from libc.math cimport exp, log1p, sqrtf

from cw2v._native.lanes cimport (
    LANES, at_most, load, load_sums, look_up, magnitude, splat, store, store_sums, times_sign, vec
)
from cw2v._native.prefetch cimport prefetch_row
from cw2v._native.step cimport GAP, Step

cdef enum:
    SLOTS = 16      # Of the sigmoid table, which is so small that it is looked up in registers.
    TABLE_END = 8   # It covers 0 <= |s| < 8, with a straight line in each slot. Past that the error is 0 or 1.

cdef float LONGEST_CHANGE = 0.5


cdef struct Block:
    float* rows[GAP]
    float weights[2][GAP]
    float baselines[GAP]  # See noise.pxi.
    float rates[GAP]      # The part of alpha at which each row moves, if `has_rates`.
    bint has_rates
    int count
    # Rows that later steps need. A step prefetches one as it moves each output, since a burst would stall it.
    float* coming[2 * GAP]
    int queued


cdef struct Line:
    float offsets[SLOTS]
    float slopes[SLOTS]


cdef Line sigmoid_table, loss_table  # sigmoid(-|s|) and log(1 + exp(-|s|)), at the place |s| * SLOTS / TABLE_END


cdef void fill_table(Line* table, list values) noexcept:
    """`values` are those at the start of each slot. The last line ends at 0."""
    cdef int slot
    for slot in range(SLOTS):
        table.slopes[slot] = (values[slot + 1] if slot + 1 < SLOTS else 0) - values[slot]
        table.offsets[slot] = values[slot] - slot * table.slopes[slot]


fill_table(&sigmoid_table, [1 / (1 + exp(_slot * TABLE_END / <double>SLOTS)) for _slot in range(<int>SLOTS)])
fill_table(&loss_table, [log1p(exp(-_slot * TABLE_END / <double>SLOTS)) for _slot in range(<int>SLOTS)])


cdef inline vec interpolate(const Line* table, vec place) noexcept nogil:
    return look_up(table.offsets, place) + look_up(table.slopes, place) * place


cdef inline void set_weights(float* weights, float weight, int count) noexcept nogil:
    """It may go a vector too far."""
    cdef int j = 0
    while j < count:
        store(weights + j, splat(weight))
        j += LANES


cdef inline void fetch_soon(Block* block, float* row) noexcept nogil:
    block.coming[block.queued] = row
    block.queued += block.queued < GAP


cdef inline void close_block(Block* block, int count, const Rows* matrix) noexcept nogil:
    """Its rows are of `matrix`. Whole vectors of weights are read, and outputs are scored four at a time."""
    cdef int j
    block.count, block.has_rates = count, matrix.rates != NULL
    for j in range(count if block.has_rates else 0):
        block.rates[j] = rate_of(matrix, block.rows[j])
    for j in range(3):
        block.rows[count + j] = block.rows[0]
    for j in range(2):
        store(block.weights[j] + count, splat(0))


cdef inline float learn(
    float** inputs, int m, Block* block, float alpha, const float* mean, const float* pulls, Py_ssize_t size,
    float* scratch, float** changes, float* clips
) noexcept nogil:
    """Move the outputs, and give each input's change and the factor that clips it. Returns the loss before the step.

    If there is a `mean`, an input steps by its errors less the baselines, and by pulls[i] * mean.
    `scratch` has 6 * GAP floats, which must be finite.
    """
    cdef float* output_steps = scratch + 2 * GAP
    cdef float* input_steps = scratch + 4 * GAP
    cdef vec score, weight, mass, place, step, signed, loss = splat(0), half = splat(0.5)
    cdef vec squares[2]
    cdef float sums[4]
    cdef int i, j
    score_rows(inputs, m, block.rows, block.count, size, scratch)
    for i in range(m):
        j = 0
        while j < block.count:
            score, weight = load_sums(scratch + i * GAP + j), load(block.weights[i] + j)
            mass, signed = magnitude(weight), weight * score
            place = at_most(magnitude(score) * splat(<float>SLOTS / <float>TABLE_END), splat(<float>SLOTS - 1e-5))
            # max(w, 0) = (w + |w|) / 2, and sigmoid(s) = 1/2 + sign(s) (1/2 - sigmoid(-|s|)).
            step = splat(alpha) * (half * weight - mass * times_sign(half - interpolate(&sigmoid_table, place), score))
            loss += mass * interpolate(&loss_table, place) + half * (magnitude(signed) - signed)
            store(output_steps + i * GAP + j, step * load(block.rates + j) if block.has_rates else step)
            if mean != NULL:
                step += splat(alpha) * mass * load(block.baselines + j)
            store(input_steps + i * GAP + j, step)
            j += LANES
    squares[0] = squares[1] = splat(0)
    step_rows(
        Step(inputs, &block.rows[0], block.count, input_steps, output_steps, mean, pulls, changes, &block.coming[0]),
        m, squares, size)
    for j in range(block.count, block.queued):
        prefetch_row(block.coming[j], size)
    block.queued = 0
    store_sums(sums, squares[0], squares[1], loss, loss)
    for i in range(m):
        clips[i] = LONGEST_CHANGE / sqrtf(sums[i]) if sums[i] > LONGEST_CHANGE * LONGEST_CHANGE else 1
    return sums[2]
