# CBOW: the context's mean or sum is the one input row, and its words then follow that row's change.

from libc.stdint cimport uint32_t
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


cdef inline void learn_context(Batch* batch, Window window, float** context, float alpha) noexcept nogil:
    """Against the block."""
    # Under a mean each word takes the whole change, and under a sum its part, so both move alike.
    cdef Py_ssize_t i, words = window.high - window.low, size = batch.settings.size
    cdef float part = <float>1 / words, scale = 1 if batch.settings.cbow_mean else part, damping, clip
    cdef float sums[4]
    sum_rows(batch.hidden, context, words, part if batch.settings.cbow_mean else 1, size)
    if words > WIDE:
        dot_and_square(batch.hidden, batch.hidden, size, sums)
        damping = max(1.0, sums[1] / <float>MOST_SQUARED_LENGTH)
        alpha /= damping
        scale *= damping / max(1.0, mean_repeats(batch.rows + window.low, words + 1) / <float>MOST_REPEATS)
    batch.loss += learn(&batch.hidden, 1, &batch.block, alpha, NULL, NULL, size, batch.scratch, batch.changes, &clip)
    batch.work += batch.block.count + words
    if batch.input_rows.rates == NULL:
        spread_change(context, words, batch.changes[0], scale * clip, NULL, size)
    else:
        for i in range(words):
            add_row(context[i], batch.changes[0], scale * clip * rate_of(&batch.input_rows, context[i]), size)


cdef inline void learn_cbow(
    Batch* batch, Py_ssize_t centre, Window window, float** context, float alpha
) noexcept nogil:
    cdef Block* block = &batch.block
    cdef Py_ssize_t link = 0, end = 0, left = batch.settings.negative
    cdef float* target = batch.outputs[centre] if left else NULL
    cdef int j, negatives, first = 1
    if batch.settings.path_offsets != NULL:
        link, end = batch.settings.path_offsets[batch.rows[centre]], batch.settings.path_offsets[batch.rows[centre] + 1]
    while link < end or left:
        if link < end:
            link = take_path(batch, link, end)
        else:
            negatives = min(left, <Py_ssize_t>MOST_NEGATIVES)
            if negatives * alpha > HEAVIEST_BLOCK:
                negatives = min(negatives, <int>(1 + HEAVIEST_BLOCK / alpha))
            block.rows[0], block.weights[0][0] = target, 1
            take_negatives(batch, first, negatives)
            for j in range(first, first + negatives):
                block.weights[0][j] = -(block.rows[j] != target)
            close_block(block, first + negatives, &batch.output_rows)
            left, first = left - negatives, 0
        learn_context(batch, window, context, alpha)
