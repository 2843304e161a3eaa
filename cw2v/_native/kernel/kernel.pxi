# From a batch of ids to updated weights: subsample the batch, and give each two neighbouring tokens their windows
# and their step.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from cw2v._native.constants cimport BREAK, LINE
from cw2v._native.prefetch cimport prefetch_read
from cw2v._native.sampling cimport AliasSlot, below, next_random, substream

import numpy as np

include "hot_rows.pxi"
include "logistic.pxi"
include "batch.pxi"
include "subwords.pxi"
include "noise.pxi"
include "skipgram.pxi"
include "cbow.pxi"

cdef enum:
    REACH = 8    # A batch looks this many windows beyond its ends, since subsampling thins them.
    MARGIN = 16  # Tokens past the last, which prefetching and whole-line copies may read.
    STRETCH = 1 << 26  # Floats of work, some milliseconds, after which a batch can be stopped and later resumed.
    OWN_ROWS = 4       # Of a batch: two changes, the noise's mean and CBOW's input.
    ROW_COST = 64      # What a row costs beside its floats.


cdef struct Token:
    uint32_t row
    uint32_t keep  # The token survives subsampling if 31 random bits are below this.


cdef inline void learn_window(Batch* batch, Py_ssize_t centre, Window window, float alpha) noexcept nogil:
    """The steps whose inputs are the context. The window's first word stands in for the centre, to close the gap."""
    cdef float* centre_row = batch.inputs[centre]
    batch.inputs[centre] = batch.inputs[window.low]
    if batch.settings.skip_gram:
        learn_path(batch, centre, batch.inputs + window.low + 1, window.high - window.low, alpha)
    else:
        learn_cbow(batch, centre, window, batch.inputs + window.low + 1, alpha)
    batch.inputs[centre] = centre_row


cdef inline Py_ssize_t input_reach(Settings settings) noexcept nogil:
    """How far from its centres a step takes its inputs."""
    return 0 if settings.skip_gram and settings.path_offsets == NULL else settings.window


cdef Py_ssize_t train_stretch(
    Batch* batch, Py_ssize_t centre, Py_ssize_t last, float first_alpha, float alpha_step
) noexcept nogil:
    """Train from `centre` on, at the rate first_alpha + centre * alpha_step. Returns where it stopped."""
    cdef Settings settings = batch.settings
    cdef Py_ssize_t start = centre, stop = centre, radius = settings.window, ahead, examples, predictions
    cdef Py_ssize_t end_of_work = batch.work + STRETCH // (settings.stride + ROW_COST)
    cdef bint by_pairs = settings.skip_gram and settings.negative
    cdef Py_ssize_t reach = input_reach(settings)
    cdef Window windows[2]
    cdef float alpha
    cdef int i, m
    while start > 0 and batch.sentences[start - 1] == batch.sentences[centre]:
        start -= 1
    batch.closed = batch.opened = 0
    while centre < last and batch.work < end_of_work:
        if centre == stop:
            start = start if batch.sentences[start] == batch.sentences[centre] else centre
            while stop < batch.kept and batch.sentences[stop] == batch.sentences[centre]:
                stop += 1
        m = 2 if centre + 1 < min(stop, last) else 1
        if settings.shrink_windows:
            radius = 1 + below(next_random(&batch.random), settings.window)
        alpha, ahead = first_alpha + centre * alpha_step, min(centre + settings.window + 4, batch.kept)
        for i in range(m):
            windows[i] = Window(max(start, centre + i - radius), min(stop - 1, centre + i + radius))
            if settings.words == NULL:
                fetch_soon(&batch.block, batch.inputs[(centre + 4 if by_pairs else ahead) + i])
            if settings.negative:
                fetch_soon(&batch.block, batch.outputs[(ahead if by_pairs else centre + 4) + i])
        if settings.words != NULL and stop - start > 1:
            hold_tokens(batch, max(start, centre - reach), min(stop, centre + m + reach))
        if by_pairs and m == 2:
            learn_contexts(batch, centre, 2, windows, alpha)
        elif by_pairs and stop - start > 1:
            learn_contexts(batch, centre, 1, windows, alpha)
        for i in range(m if stop - start > 1 else 0):
            examples = windows[i].high - windows[i].low if settings.skip_gram else 1
            predictions = settings.negative + (settings.negative > 0)
            if settings.path_offsets != NULL:
                prefetch_path(batch, centre + i)
                predictions += settings.path_offsets[batch.rows[centre + i] + 1]
                predictions -= settings.path_offsets[batch.rows[centre + i]]
            if settings.path_offsets != NULL or not settings.skip_gram:
                learn_window(batch, centre + i, windows[i], alpha)
            batch.examples += examples
            batch.predictions += examples * predictions
        centre += m
    hold_tokens(batch, batch.opened, batch.opened)
    return centre


@cython.final
cdef class Kernel:
    """Trains the given weights in place. Any number of threads may call `train` at once."""

    cdef list arrays  # Keeps the memory behind the pointers below alive.
    cdef Settings settings
    cdef Rows input_rows, output_rows, node_rows
    cdef const uint32_t[:, ::1] tokens
    cdef float merge_scale
    cdef public bint stopped

    def __init__(
        self, *, matrices, hot_rows, rates, tokens, const uint32_t[:, ::1] noise_table, const float[::1] baselines,
        paths, spelling, size, window, negative, negative_weight, skip_gram, cbow_mean, shrink_windows, merge_scale
    ):
        cdef const int64_t[::1] offsets
        cdef const uint32_t[::1] links
        offsets, links = paths or (None, None)
        self.arrays = [noise_table, baselines, offsets, links]
        self.input_rows = shared_rows(matrices[0], hot_rows[0], rates[0], self.arrays)
        self.output_rows = shared_rows(matrices[1], hot_rows[1], rates[1], self.arrays)
        self.node_rows = shared_rows(matrices[2], hot_rows[2], rates[2], self.arrays)
        self.settings = Settings(
            size, self.input_rows.stride, window, negative, skip_gram, cbow_mean, shrink_windows, negative_weight,
            negative / negative_weight, <const AliasSlot*>&noise_table[0, 0], NULL, noise_table.shape[0], NULL, NULL,
            NULL, NULL)
        if baselines is not None:
            self.settings.baselines = &baselines[0]
        if paths:
            self.settings.path_offsets, self.settings.path_links = &offsets[0], &links[0]
        self.tokens, self.merge_scale = tokens, merge_scale
        if spelling is not None:
            self.list_parts(spelling, hot_rows[0], rates[0])

    cdef list_parts(self, spelling, hot_rows, rates):
        """All that a token needs is put side by side. The input rows are then parts, whose rates apply here alone."""
        keys, places = np.arange(len(spelling.divisors)), np.arange(len(rates), dtype=np.int32)
        places[hot_rows] = ~np.arange(len(hot_rows))
        rows = np.insert(spelling.rows, spelling.starts[:len(keys)], keys)
        listed = np.empty(len(keys), [("first", np.int64), ("count", np.int32), ("share", np.float32)])
        listed["first"], listed["count"] = spelling.starts[:len(keys)] + keys, np.diff(spelling.starts) + 1
        listed["share"] = 1 / spelling.divisors
        cdef const Word[::1] words = listed
        cdef const int32_t[:, ::1] parts = np.column_stack([places, rates.view(np.int32)])[rows]
        self.arrays += [words, parts]
        self.settings.words, self.settings.parts, self.input_rows.rates = &words[0], <const Part*>&parts[0, 0], NULL

    def train(
        self, const int32_t[::1] ids, Py_ssize_t begin, Py_ssize_t end, double first_alpha, double last_alpha,
        uint64_t seed, Py_ssize_t skip=0
    ):
        """Train on the centres ids[begin:end].

        Returns the summed loss, and the numbers of examples, predictions, tokens read and tokens trained.
        Last comes 0, or if `stopped` cut the batch short, the number of centres that are done. The same call with
        that as `skip` trains the rest, with the same result: each stretch starts from a seed of its own.
        """
        cdef Py_ssize_t start = begin, stop = end, first, last, centre, read, reach = REACH * self.settings.window
        cdef double alpha_step
        cdef Batch* batch
        cdef void* memory
        if begin >= end:
            return 0.0, 0, 0, 0, 0, 0
        with nogil:
            while start > max(0, begin - reach) and ids[start - 1] != BREAK:
                start -= 1
            while stop < min(ids.shape[0], end + reach) and ids[stop - 1] != BREAK:
                stop += 1
            memory = self.allocate(&batch, stop - start)
            batch.random = seed
            first = self.select(batch, &ids[0] + start, begin - start)
            last = self.select(batch, &ids[0] + begin, end - begin)
            read = end - begin - batch.sentences[last]
            self.select(batch, &ids[0] + end, stop - end)
            self.find_rows(batch)
            centre, alpha_step = min(first + skip, last), (last_alpha - first_alpha) / max(1, last - first)
            while centre < last:
                batch.random = substream(seed, centre)
                if self.settings.negative:
                    start_noise(batch)
                centre = train_stretch(batch, centre, last, first_alpha - first * alpha_step, alpha_step)
                if self.stopped:
                    break
            merge_hot_rows(batch.input_rows, 1)
            merge_hot_rows(batch.output_rows, self.merge_scale)
            merge_hot_rows(batch.node_rows, self.merge_scale)
        sums = batch.loss, batch.examples, batch.predictions
        free(memory)
        return (*sums, 0, 0, centre - first) if centre < last else (*sums, read, last - first, 0)

    cdef void* allocate(self, Batch** result, Py_ssize_t tokens) except NULL nogil:
        """One allocation for a batch and all its arrays, widest items first. It copies the hot rows."""
        cdef Py_ssize_t i, stride = self.settings.stride
        cdef Py_ssize_t rows = OWN_ROWS + 2 * (self.input_rows.hot + self.output_rows.hot + self.node_rows.hot)
        cdef Py_ssize_t most_open = self.settings.words != NULL
        while 0 < most_open < min(tokens, 2 * input_reach(self.settings) + 2):
            most_open *= 2
        tokens += MARGIN
        rows += 2 * most_open
        cdef void* memory = malloc(
            (LINE + rows * stride) * sizeof(float) + sizeof(Batch) + tokens * 2 * (sizeof(float*) + sizeof(uint32_t)))
        if memory == NULL:
            with gil:
                raise MemoryError("no memory for a batch")
        cdef float* spare = <float*>((<uintptr_t>memory + 63) // 64 * 64)
        cdef Batch* batch = <Batch*>(spare + rows * stride)
        memset(spare, 0, (OWN_ROWS + 2 * most_open) * stride * sizeof(float))
        memset(batch, 0, sizeof(Batch))
        batch.settings = self.settings
        batch.inputs = <float**>(batch + 1)
        batch.outputs = batch.inputs + tokens
        batch.rows = <uint32_t*>(batch.outputs + tokens)
        batch.sentences = batch.rows + tokens
        batch.sentences[0] = 0
        batch.changes[0], batch.changes[1] = spare, spare + stride
        batch.mean, batch.hidden = spare + 2 * stride, spare + 3 * stride
        batch.open_rows, batch.most_open = spare + OWN_ROWS * stride, most_open
        spare += (OWN_ROWS + 2 * most_open) * stride
        for i in range(2 * GAP):
            batch.block.coming[i] = batch.mean
        batch.input_rows = copy_hot_rows(self.input_rows, &spare)
        batch.output_rows = copy_hot_rows(self.output_rows, &spare)
        batch.node_rows = copy_hot_rows(self.node_rows, &spare)
        result[0] = batch
        return memory

    cdef Py_ssize_t select(self, Batch* batch, const int32_t* ids, Py_ssize_t count) noexcept nogil:
        """Append the tokens that survive subsampling, without a branch. Returns the number kept so far."""
        cdef const Token* tokens = <const Token*>&self.tokens[0, 0] + 1  # Entry -1 drops BREAK.
        cdef uint32_t* rows = batch.rows
        cdef uint32_t* sentences = batch.sentences
        cdef Py_ssize_t i, kept = batch.kept
        cdef uint32_t sentence = sentences[kept]
        cdef uint64_t random = batch.random
        cdef Token token
        for i in range(count):
            prefetch_read(tokens + ids[min(i + MARGIN, count - 1)])
            token = tokens[ids[i]]
            rows[kept], sentences[kept] = token.row, sentence
            sentence += ids[i] == BREAK
            kept += (next_random(&random) >> 33) < token.keep
        sentences[kept], batch.random, batch.kept = sentence, random, kept
        return kept

    cdef void find_rows(self, Batch* batch) noexcept nogil:
        cdef Rows inputs = batch.input_rows, outputs = batch.output_rows
        cdef Py_ssize_t i
        memset(batch.rows + batch.kept, 0, MARGIN * sizeof(uint32_t))
        for i in range(batch.kept + MARGIN if self.settings.words == NULL else 0):
            batch.inputs[i] = row_at(inputs, batch.rows[i])
        for i in range(batch.kept + MARGIN if self.settings.negative else 0):
            batch.outputs[i] = row_at(outputs, batch.rows[i])
