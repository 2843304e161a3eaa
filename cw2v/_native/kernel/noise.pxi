# Negatives.
#
# Each draw serves in a few blocks, LAG draws apart, so that its row comes from memory only once.
#
# Skip-gram may take 1/w as many negatives as it owes, at weight w. The expected gradient is the same, but it is
# noisier, so the inputs subtract what is predictable (a control variate). A negative n has an expected sigmoid of
# about b(n) = c p / (p + negative q), where p is its frequency among the trained tokens and q in the noise. For its
# row u(n), an input then steps by
#
#     -alpha w ((sigmoid - b(n)) u(n) + mean of b u)
#
# which has the same expectation as -alpha w sigmoid u(n). c and the mean come from a sample, so nothing is stored.

from libc.math cimport expf
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from cw2v._native.sampling cimport below, draw, next_random

cdef enum:
    SAMPLE = 512
    AHEAD = 8  # Draws whose rows are on their way.

cdef float LARGEST_SCALE = 1.5


cdef void draw_noise(Batch* batch, Py_ssize_t first) noexcept nogil:
    """In short loops, so that many of their cache misses overlap."""
    cdef Settings settings = batch.settings
    cdef Rows rows = batch.output_rows
    cdef uint64_t random = batch.random
    cdef int32_t keys[KEPT + DRAWS]
    cdef float scale = batch.baseline_scale
    cdef Py_ssize_t i
    for i in range(first, KEPT + DRAWS):
        keys[i] = draw(settings.noise_table, settings.keys, next_random(&random))
    for i in range(first, KEPT + DRAWS if settings.baselines != NULL else 0):
        batch.baselines[i] = scale * settings.baselines[keys[i]]
    for i in range(first, KEPT + DRAWS):
        batch.noise[i] = row_at(rows, keys[i])
    batch.random = random


cdef void start_noise(Batch* batch) noexcept nogil:
    """Draw afresh, and fit c by least squares, to the sigmoids of draws against random tokens."""
    cdef Py_ssize_t i, size = batch.settings.stride
    cdef float across = 0, square = 1e-9
    cdef float sums[4]
    batch.taken, batch.fetched, batch.turn, batch.baseline_scale = USES * USES * LAG, USES * LAG, 0, 1
    batch.owed = (next_random(&batch.random) >> 40) / <float>(1 << 24)  # So that rounding down has no bias.
    draw_noise(batch, 0)
    if batch.settings.baselines == NULL:
        return
    memset(batch.mean, 0, size * sizeof(float))
    for i in range(KEPT + DRAWS - SAMPLE, KEPT + DRAWS):
        if batch.baselines[i]:
            dot_and_square(batch.noise[i], input_of(batch, below(next_random(&batch.random), batch.kept)), size, sums)
            across += batch.baselines[i] / (1 + expf(-sums[0]))
            square += batch.baselines[i] * batch.baselines[i]
    batch.baseline_scale = min(across / square, LARGEST_SCALE)
    for i in range(KEPT + DRAWS):
        batch.baselines[i] *= batch.baseline_scale
    for i in range(KEPT + DRAWS - SAMPLE, KEPT + DRAWS):
        add_row(batch.mean, batch.noise[i], batch.baselines[i] / <float>SAMPLE, size)


cdef inline void take_negatives(Batch* batch, int place, int count) noexcept nogil:
    """Put some into the block, from `place` on. It may go a cache line too far."""
    cdef Py_ssize_t newest = <size_t>batch.taken // USES, dropped, j = 0
    if newest + 2 * MOST_NEGATIVES > KEPT + DRAWS:
        dropped = newest - USES * LAG
        memmove(batch.noise, batch.noise + dropped, (KEPT + DRAWS - dropped) * sizeof(float*))
        memmove(batch.baselines, batch.baselines + dropped, (KEPT + DRAWS - dropped) * sizeof(float))
        draw_noise(batch, KEPT + DRAWS - dropped)
        batch.taken, batch.fetched, newest = batch.taken - USES * dropped, batch.fetched - dropped, newest - dropped
    while batch.fetched < newest + AHEAD:
        fetch_soon(&batch.block, batch.noise[batch.fetched + count])
        batch.fetched += 1
    cdef Py_ssize_t first = newest - <size_t>batch.turn % USES * LAG
    while j < count:
        memcpy(batch.block.rows + place + j, batch.noise + first + j, 8 * sizeof(float*))
        memcpy(batch.block.baselines + place + j, batch.baselines + first + j, 8 * sizeof(float))
        j += 8
    batch.taken += count
    batch.turn += 1
    first = <size_t>batch.taken // USES - <size_t>batch.turn % USES * LAG
    memcpy(batch.block.coming + batch.block.queued, batch.noise + first, 16 * sizeof(float*))  # The next block.
