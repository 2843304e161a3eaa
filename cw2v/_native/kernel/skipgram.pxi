# Skip-gram. Both steps have two inputs where they can, so that each output row is read once for two examples.

from libc.string cimport memcpy

from cw2v._native.prefetch cimport prefetch_read


cdef inline void learn_rows(
    Batch* batch, float** inputs, int m, float alpha, const float* mean, const float* pulls
) noexcept nogil:
    cdef float clips[2]
    cdef Py_ssize_t i, size = batch.settings.size
    batch.loss += learn(inputs, m, &batch.block, alpha, mean, pulls, size, batch.scratch, batch.changes, clips)
    batch.work += batch.block.count
    for i in range(m):
        if batch.input_rows.rates != NULL:
            clips[i] *= rate_of(&batch.input_rows, inputs[i])
        add_row(inputs[i], batch.changes[i], clips[i], size)


cdef inline void learn_contexts(Batch* batch, Py_ssize_t centre, int m, Window* windows, float alpha) noexcept nogil:
    """Negative sampling. The inputs are m neighbouring tokens, and the outputs their joint window and negatives.

    A token with k contexts owes k * `negative` negatives. Those of the token with more contexts serve both.
    """
    cdef Block* block = &batch.block
    cdef Py_ssize_t low = windows[0].low, length = windows[m - 1].high + 1 - low, part, first = 0, last, j
    cdef float pulls[2]
    cdef float weights[2]
    cdef float most = max(windows[0].high - windows[0].low, windows[m - 1].high - windows[m - 1].low)
    cdef float owed = most * batch.settings.negatives_drawn
    cdef int i, contexts, negatives
    cdef Py_ssize_t parts = 1
    # The usual block is whole, and a branch spares it the wait for these divisions.
    if most * (1 + batch.settings.negative) * alpha >= HEAVIEST_BLOCK or owed + length >= <float>MOST_OTHERS:
        parts += <Py_ssize_t>max(
            min(most * (1 + batch.settings.negative) * alpha / HEAVIEST_BLOCK, most + owed),
            owed / (<float>MOST_NEGATIVES - 1), length / <float>MOST_OTHERS)
        owed /= parts
    for i in range(m):
        weights[i] = batch.settings.negative_weight * (windows[i].high - windows[i].low) / most
    for part in range(parts):
        last = length if part + 1 == parts else length * (part + 1) // parts
        batch.owed += owed
        contexts, negatives = last - first, <int>batch.owed
        batch.owed -= negatives
        j = 0
        while j < contexts:
            memcpy(block.rows + j, batch.outputs + low + first + j, 8 * sizeof(float*))
            j += 8
        set_weights(block.baselines, 0, contexts)
        take_negatives(batch, contexts, negatives)
        for i in range(m):
            set_weights(block.weights[i], 1, contexts)
            set_weights(block.weights[i] + contexts, -weights[i], negatives)
            pulls[i] = -alpha * weights[i] * negatives
            if first <= centre + i - low < last:
                block.weights[i][centre + i - low - first] = 0  # A token is not its own context.
        if m == 2 and last == length and contexts and windows[0].high < windows[1].high:
            block.weights[0][contexts - 1] = 0
        if m == 2 and first == 0 and contexts and windows[0].low < windows[1].low:
            block.weights[1][0] = 0
        close_block(block, contexts + negatives, &batch.output_rows)
        learn_rows(batch, batch.inputs + centre, m, alpha, batch.mean, pulls)
        first = last


cdef inline Py_ssize_t take_path(Batch* batch, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Fill the block with links of a path in the tree, as many as fit. Returns the next link."""
    cdef Block* block = &batch.block
    cdef Rows nodes = batch.node_rows
    cdef int j, count = min(end - first, <Py_ssize_t>MOST_OTHERS)
    cdef uint32_t link
    for j in range(count):
        link = batch.settings.path_links[first + j]
        block.rows[j] = row_at(nodes, link >> 1)
        block.weights[0][j] = block.weights[1][j] = 2 * <int>(link & 1) - 1
    close_block(block, count, &batch.node_rows)
    return first + count


cdef inline void prefetch_path(Batch* batch, Py_ssize_t centre) noexcept nogil:
    """Each stage needs the one before, so they go to tokens at three distances. The top of the tree is in cache."""
    cdef const int64_t* offsets = batch.settings.path_offsets
    cdef const uint32_t* links = batch.settings.path_links
    cdef Rows nodes = batch.node_rows
    cdef int j
    cdef uint32_t row = batch.rows[centre + 2]
    prefetch_read(offsets + batch.rows[centre + 8])
    prefetch_read(links + offsets[batch.rows[centre + 5]])
    prefetch_read(links + offsets[batch.rows[centre + 5] + 1] - 1)
    for j in range(8):
        fetch_soon(&batch.block, row_at(nodes, links[max(offsets[row], offsets[row + 1] - 1 - j)] >> 1))


cdef inline void learn_path(
    Batch* batch, Py_ssize_t centre, float** context, Py_ssize_t words, float alpha
) noexcept nogil:
    """Hierarchical softmax. The inputs are the context words, two at a time, and the outputs the centre's path."""
    cdef Py_ssize_t link = batch.settings.path_offsets[batch.rows[centre]], i
    cdef Py_ssize_t end = batch.settings.path_offsets[batch.rows[centre] + 1]
    while link < end:
        link = take_path(batch, link, end)
        for i in range(words // 2):
            learn_rows(batch, context + 2 * i, 2, alpha, NULL, NULL)
        if words % 2:
            learn_rows(batch, context + words - 1, 1, alpha, NULL, NULL)
