# CBOW: the context's mean or sum is the one input row, and its words then follow that row's change.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

# A wide context can blow up in two ways: a word that fills much of it takes the step many times over,
# and a long input row moves the outputs too far. Past these bounds the step is scaled down.
cdef enum:
    WIDE = 20
    MOST_REPEATS = 4
    MOST_SQUARED_LENGTH = 16


cdef float mean_repeats(const uint32_t* rows, Py_ssize_t words) noexcept nogil:
    """About how often a word of the window occurs in it, from counts in 256 buckets."""
    cdef uint32_t counts[256]
    cdef Py_ssize_t i, bucket, squares = 0
    memset(counts, 0, sizeof(counts))
    for i in range(words):
        bucket = rows[i] % 256
        squares += 2 * counts[bucket] + 1
        counts[bucket] += 1
    return <float>squares / words - words / 256.0


cdef inline float learn_cbow(
    float** context, const uint32_t* window_rows, Py_ssize_t words, float** outputs, const uint8_t* labels,
    Py_ssize_t count, Py_ssize_t size, float alpha, bint mean, float* hidden, float* before
) noexcept nogil:
    # Under a mean each word takes the whole change, and under a sum its share, so both move alike.
    cdef float share = 1.0 / words, scale = 1 if mean else share, damping, loss
    cdef float sums[4]
    sum_rows(hidden, before, context, words, share if mean else 1, size)
    if words > WIDE:
        dot_and_square(hidden, hidden, size, sums)
        damping = max(1.0, sums[1] / <float>MOST_SQUARED_LENGTH)
        alpha /= damping
        scale *= damping / max(1.0, mean_repeats(window_rows, words + 1) / <float>MOST_REPEATS)
    loss = learn(&hidden, 1, outputs, labels, count, size, alpha)
    spread_change(context, words, hidden, before, scale, size)
    return loss
