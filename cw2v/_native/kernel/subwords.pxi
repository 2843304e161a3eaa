# Subwords. A token's input is the mean of its parts, its own row and its n-grams' rows, and each part takes the whole
# of that input's change. The mean is made once, in a scratch row, when the steps first need the token. They train that
# row like any other, and its parts get the change when the steps have passed on.

from libc.math cimport sqrtf
from libc.stdint cimport intptr_t, uint32_t
from libc.string cimport memcpy

from cw2v._native.prefetch cimport prefetch_read
from cw2v._native.step cimport GAP

cdef enum:
    AT_ONCE = 64  # Parts that are summed in registers.

cdef float LONGEST_TOTAL = 1  # Of a token's change. The tokens of a run do not see each other's, and would overshoot.


cdef inline float* part_row(Batch* batch, Part part) noexcept nogil:
    """A hot row's copy, or else the shared row. Masks choose, since a branch would be unpredictable."""
    cdef intptr_t is_copy = part.place >> 31, shared = <intptr_t>batch.input_rows.shared
    cdef float* matrix = <float*>(shared ^ ((shared ^ <intptr_t>batch.input_rows.copies) & is_copy))
    return matrix + (part.place ^ is_copy) * batch.input_rows.stride


cdef inline void prefetch_parts(Batch* batch, Py_ssize_t token) noexcept nogil:
    """Each stage needs the one before, so they go to tokens at three distances."""
    cdef const Word* words = batch.settings.words
    cdef const Part* parts = batch.settings.parts
    cdef uint32_t row = batch.rows[token + 2]
    cdef Py_ssize_t j, queued = batch.block.queued, count = min(words[row].count, GAP - queued)
    prefetch_read(words + batch.rows[token + 8])
    for j in range(3):
        prefetch_read(parts + words[batch.rows[token + 5]].first + 8 * j)
    for j in range(count):
        batch.block.coming[queued + j] = part_row(batch, parts[words[row].first + j])
    batch.block.queued += count


cdef inline void mean_of_parts(Batch* batch, Py_ssize_t token, float* mean) noexcept nogil:
    cdef Word word = batch.settings.words[batch.rows[token]]
    cdef const Part* parts = batch.settings.parts + word.first
    cdef Py_ssize_t j, size = batch.settings.size
    cdef float* rows[AT_ONCE]
    for j in range(min(word.count, <int>AT_ONCE)):
        rows[j] = part_row(batch, parts[j])
    sum_rows(mean, rows, min(word.count, <int>AT_ONCE), word.share, size)
    for j in range(<int>AT_ONCE, word.count):
        add_row(mean, part_row(batch, parts[j]), word.share, size)
    batch.work += word.count


cdef float* input_of(Batch* batch, Py_ssize_t token) noexcept nogil:
    """A token's input, to be read once."""
    if batch.settings.words == NULL:
        return batch.inputs[token]
    mean_of_parts(batch, token, batch.hidden)
    return batch.hidden


cdef void open_token(Batch* batch, Py_ssize_t token) noexcept nogil:
    cdef Py_ssize_t stride = batch.settings.stride
    cdef float* mean = batch.open_rows + 2 * stride * (token & (batch.most_open - 1))
    mean_of_parts(batch, token, mean)
    memcpy(mean + stride, mean, stride * sizeof(float))
    batch.inputs[token] = mean
    prefetch_parts(batch, token)


cdef void close_token(Batch* batch, Py_ssize_t token) noexcept nogil:
    cdef Word word = batch.settings.words[batch.rows[token]]
    cdef const Part* parts = batch.settings.parts + word.first
    cdef Py_ssize_t j, size = batch.settings.size, stride = batch.settings.stride
    cdef float* change = batch.inputs[token]
    cdef float* rows[AT_ONCE]
    cdef float rates[AT_ONCE]
    cdef float sums[4]
    add_row(change, change + stride, -1, size)
    dot_and_square(change, change, stride, sums)
    cdef float clip = LONGEST_TOTAL / sqrtf(sums[1]) if sums[1] > LONGEST_TOTAL * LONGEST_TOTAL else 1
    for j in range(min(word.count, <int>AT_ONCE)):
        rows[j], rates[j] = part_row(batch, parts[j]), parts[j].rate
    spread_change(rows, min(word.count, <int>AT_ONCE), change, clip, rates, size)
    for j in range(<int>AT_ONCE, word.count):
        add_row(part_row(batch, parts[j]), change, clip * parts[j].rate, size)


cdef inline void hold_tokens(Batch* batch, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    """Have just these tokens open. Neither bound may fall within a stretch."""
    while batch.closed < min(first, batch.opened):
        close_token(batch, batch.closed)
        batch.closed += 1
    batch.closed, batch.opened = first, max(first, batch.opened)
    while batch.opened < end:
        open_token(batch, batch.opened)
        batch.opened += 1
