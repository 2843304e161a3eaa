# The training step, from a batch of ids to updated weights:
#
#   select   subsample the batch into a list of rows
#   plan     turn each position into blocks: its context (inputs) and what that should predict (outputs)
#   run      apply logistic.pxi to the planned blocks
#
# Planning runs a few hundred blocks ahead, so that rows can be prefetched before they are needed.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from cw2v._native.sampling cimport AliasSlot, below, draw, next_random, substream
from cw2v._native.constants cimport BREAK, LINE, TILE_INPUTS
from cw2v._native.prefetch cimport prefetch_read, prefetch_row

import numpy as np

include "logistic.pxi"
include "cbow.pxi"
include "hot_rows.pxi"

cdef enum:
    PLANNED = 1024      # Output rows planned before they are run.
    CACHED = 28_000     # Floats that stay in a core's cache while other rows pass through.
    REACH = 8           # A batch looks this many windows beyond its ends, since subsampling thins them.
    LONG_BLOCK = 256    # A CBOW block with more inputs than this is run at once, so that a stop is soon noticed.


cdef struct Token:
    uint32_t row
    uint32_t keep  # The token survives subsampling if 31 random bits are below this.


cdef struct Block:
    Py_ssize_t centre
    Py_ssize_t window_start
    Py_ssize_t first    # The block's inputs are the context words first to first + inputs.
    Py_ssize_t inputs
    Py_ssize_t outputs


cdef struct Batch:
    uint64_t random, noise_random
    float alpha, alpha_step
    # The tokens that survived subsampling:
    Py_ssize_t kept
    uint32_t* rows
    uint32_t* sentences
    float** inputs
    Rows input_rows, output_rows, node_rows
    # Recent negatives, and the next of them to use:
    uint32_t* noise
    Py_ssize_t noise_at, noise_rounds
    # The plan:
    Py_ssize_t block_count, output_count
    Block* blocks
    float** outputs
    uint8_t* labels
    # The blocks so far, those that an earlier call has trained, and whether a stop came before the last:
    int64_t blocks_done, blocks_to_skip
    bint is_cut
    # Two rows for CBOW:
    float* hidden
    # Results:
    double loss
    int64_t examples, predictions, read, trained


@cython.final
cdef class Kernel:
    """Trains the given weights in place. Any number of threads may call `train` at once."""

    cdef list arrays  # Keeps the memory behind the three below alive.
    cdef Rows input_rows, output_rows, node_rows
    cdef const uint32_t[:, ::1] tokens, noise_table
    cdef const int64_t[::1] path_offsets
    cdef const uint32_t[::1] path_links
    cdef const uint8_t[::1] frozen
    cdef Py_ssize_t size, stride, window, negative, most_outputs, noise_size, noise_uses, widest
    cdef bint skip_gram, hierarchical, any_frozen, cbow_mean, shrink_windows
    cdef double stable_block
    cdef float merge_scale
    cdef public bint stopped

    def __init__(
        self, *, matrices, hot_rows, tokens, noise_table, paths, size, window, negative, skip_gram, cbow_mean,
        shrink_windows, noise_uses, widest, stable_block, merge_scale, frozen
    ):
        self.arrays = []
        self.input_rows = shared_rows(matrices[0], hot_rows[0], self.arrays)
        self.output_rows = shared_rows(matrices[1], hot_rows[1], self.arrays)
        self.node_rows = shared_rows(matrices[2], hot_rows[2], self.arrays)
        self.tokens = tokens
        self.noise_table = noise_table
        self.path_offsets, self.path_links = paths or (None, None)
        self.stable_block = stable_block
        self.merge_scale = merge_scale
        self.frozen = frozen
        self.any_frozen = frozen is not None
        self.size = size
        self.stride = self.input_rows.stride
        self.window = window
        self.negative = negative
        self.noise_uses = noise_uses
        # A negative comes round again when the window has moved on, and if possible while it is still in cache.
        self.noise_size = max(1, negative) * min(48, max(16, 3 * window, CACHED // (self.stride * max(1, negative))))
        self.widest = min(widest, TILE_INPUTS)
        self.skip_gram = skip_gram
        self.hierarchical = paths is not None
        self.cbow_mean = cbow_mean
        self.shrink_windows = shrink_windows
        self.most_outputs = 1 + negative + (np.diff(paths[0]).max() if self.hierarchical else 0)

    def train(
        self, const int32_t[::1] ids, Py_ssize_t begin, Py_ssize_t end, double first_alpha, double last_alpha,
        uint64_t seed, int64_t skip=0
    ):
        """Train on the centres ids[begin:end].

        Returns the summed loss, and the numbers of examples, predictions, tokens read and tokens trained.
        Last comes 0, or if `stopped` cut the batch short, the number of blocks that are done. The same call with
        that as `skip` trains the rest: it plans the same blocks, since a plan does not depend on the weights.
        """
        cdef Batch batch
        memset(&batch, 0, sizeof(batch))
        batch.blocks_to_skip = skip
        batch.noise_random = seed
        batch.random = substream(seed, 0)
        if begin < end:
            with nogil:
                self.train_batch(&batch, &ids[0], ids.shape[0], begin, end, first_alpha, last_alpha)
        if batch.is_cut:
            return batch.loss, batch.examples, batch.predictions, 0, 0, max(batch.blocks_done, skip)
        return batch.loss, batch.examples, batch.predictions, batch.read, batch.trained, 0

    cdef int train_batch(
        self, Batch* batch, const int32_t* ids, Py_ssize_t length, Py_ssize_t begin, Py_ssize_t end,
        double first_alpha, double last_alpha
    ) except -1 nogil:
        cdef Py_ssize_t start = begin, stop = end, first, last
        while start > max(0, begin - REACH * self.window) and ids[start - 1] != BREAK:
            start -= 1
        while stop < min(length, end + REACH * self.window) and ids[stop - 1] != BREAK:
            stop += 1
        cdef void* memory = self.allocate(batch, stop - start)
        cdef float* spare = batch.hidden + 2 * self.stride
        batch.input_rows = copy_hot_rows(self.input_rows, &spare)
        batch.output_rows = copy_hot_rows(self.output_rows, &spare)
        batch.node_rows = copy_hot_rows(self.node_rows, &spare)
        self.refresh_noise(batch)
        first = self.select(batch, ids + start, begin - start)
        last = self.select(batch, ids + begin, end - begin)
        batch.read, batch.trained = end - begin - batch.sentences[last], last - first
        self.select(batch, ids + end, stop - end)
        if self.any_frozen:
            self.copy_frozen(batch, spare)
        batch.alpha_step = (last_alpha - first_alpha) / max(1, last - first)
        batch.alpha = first_alpha - first * batch.alpha_step
        self.plan(batch, first, last)
        merge_hot_rows(batch.input_rows, 1)
        merge_hot_rows(batch.output_rows, self.merge_scale)
        merge_hot_rows(batch.node_rows, self.merge_scale)
        free(memory)
        return 0

    cdef void* allocate(self, Batch* batch, Py_ssize_t tokens) except NULL nogil:
        """One allocation for all of a batch's arrays, widest items first."""
        cdef Py_ssize_t outputs = PLANNED + self.most_outputs + LOOKAHEAD
        cdef Py_ssize_t rows = 2 + 2 * (self.input_rows.hot + self.output_rows.hot + self.node_rows.hot)
        tokens += 2
        rows += tokens if self.any_frozen else 0
        cdef void* memory = malloc(
            (LINE + rows * self.stride) * sizeof(float) + PLANNED * sizeof(Block)
            + outputs * (sizeof(float*) + 1) + tokens * (sizeof(float*) + 2 * sizeof(uint32_t))
            + self.noise_size * sizeof(uint32_t))
        if memory == NULL:
            with gil:
                raise MemoryError("no memory for a batch")
        batch.hidden = <float*>((<uintptr_t>memory + 63) // 64 * 64)
        batch.blocks = <Block*>(batch.hidden + rows * self.stride)
        batch.outputs = <float**>(batch.blocks + PLANNED)
        batch.inputs = batch.outputs + outputs
        batch.rows = <uint32_t*>(batch.inputs + tokens)
        batch.sentences = batch.rows + tokens
        batch.noise = batch.sentences + tokens
        batch.labels = <uint8_t*>(batch.noise + self.noise_size)
        memset(batch.hidden, 0, 2 * self.stride * sizeof(float))
        memset(batch.outputs, 0, outputs * sizeof(float*))
        batch.sentences[0] = 0
        return memory

    cdef Py_ssize_t select(self, Batch* batch, const int32_t* ids, Py_ssize_t count) noexcept nogil:
        """Append the tokens that survive subsampling, without a branch. Returns the number kept so far."""
        cdef const Token* tokens = <const Token*>&self.tokens[0, 0] + 1  # Entry -1 drops BREAK.
        cdef Rows inputs = batch.input_rows
        cdef Py_ssize_t i, kept = batch.kept
        cdef uint32_t sentence = batch.sentences[kept]
        cdef uint64_t random = batch.random
        cdef Token token
        for i in range(count):
            token = tokens[ids[i]]
            batch.rows[kept] = token.row
            batch.inputs[kept] = row_at(inputs, token.row)
            batch.sentences[kept] = sentence
            sentence += ids[i] == BREAK
            kept += (next_random(&random) >> 33) < token.keep
        batch.sentences[kept] = sentence
        batch.random = random
        batch.kept = kept
        return kept

    cdef void copy_frozen(self, Batch* batch, float* spare) noexcept nogil:
        """Each occurrence of a frozen key trains a copy of its vector, which is then thrown away."""
        cdef Py_ssize_t i
        for i in range(batch.kept):
            if self.frozen[batch.rows[i]]:
                batch.inputs[i] = <float*>memcpy(spare, batch.inputs[i], self.stride * sizeof(float))
                spare += self.stride

    cdef void plan(self, Batch* batch, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        cdef Py_ssize_t centre, start = 0, stop = 0, radius = self.window, context, widest, left
        cdef Block block
        # All inputs of a block push on the same outputs before those can answer. That is stable
        # only while inputs * alpha stays well below 1, so a wider window becomes several blocks.
        cdef double alpha = batch.alpha + first * batch.alpha_step
        widest = <Py_ssize_t>max(1.0, min(<double>self.widest, (self.stable_block + 0.001) / (alpha + 1e-9)))
        for centre in range(first, last):
            while stop <= centre:
                start = stop
                while stop < batch.kept and batch.sentences[stop] == batch.sentences[start]:
                    stop += 1
            if self.shrink_windows:
                radius = 1 + below(next_random(&batch.random), self.window)
            if self.hierarchical and centre + 8 < last:
                prefetch_read(&self.path_offsets[batch.rows[centre + 8]])
                prefetch_read(&self.path_links[self.path_offsets[batch.rows[centre + 4]]])
            block.centre = centre
            block.window_start = max(start, centre - radius)
            context = min(stop - 1, centre + radius) - block.window_start
            block.first = 0
            while block.first < context:
                left = context - block.first
                block.inputs = left
                if self.skip_gram and left > widest:
                    block.inputs = min(widest, (left + 1) // 2)
                block.outputs = self.plan_outputs(batch, batch.rows[centre])
                batch.blocks[batch.block_count] = block
                batch.block_count += 1
                batch.output_count += block.outputs
                block.first += block.inputs
                if batch.output_count >= PLANNED or block.inputs > LONG_BLOCK:
                    self.run(batch)
                    if self.stopped:
                        batch.is_cut = True
                        return
        self.run(batch)

    cdef inline Py_ssize_t plan_outputs(self, Batch* batch, uint32_t target) noexcept nogil:
        """The objective: the target's path in the tree, or the target and fresh negatives, or both."""
        cdef float** outputs = batch.outputs + batch.output_count
        cdef uint8_t* labels = batch.labels + batch.output_count
        cdef Py_ssize_t count = 0, i, _
        cdef uint32_t row, link
        cdef Rows rows
        if self.hierarchical:
            rows = batch.node_rows
            for i in range(self.path_offsets[target], self.path_offsets[target + 1]):
                link = self.path_links[i]
                outputs[count] = row_at(rows, link >> 1)
                labels[count] = link & 1
                count += 1
        if self.negative:
            rows = batch.output_rows
            outputs[count] = row_at(rows, target)
            labels[count] = 1
            count += 1
            for _ in range(self.negative):
                if batch.noise_at == self.noise_size:
                    self.refresh_noise(batch)
                row = batch.noise[batch.noise_at]
                batch.noise_at += 1
                outputs[count] = row_at(rows, row)
                labels[count] = 0
                count += row != target
        return count

    cdef void refresh_noise(self, Batch* batch) noexcept nogil:
        """Replace one in `noise_uses` of the negatives, or all of them the first time.

        A negative comes round again dozens of positions later, when the context has changed but its row
        is still in this core's cache. That saves most of the traffic to memory.
        """
        cdef const AliasSlot* table = <const AliasSlot*>&self.noise_table[0, 0]
        cdef uint64_t random = batch.noise_random
        cdef Py_ssize_t i = batch.noise_rounds % self.noise_uses
        cdef Py_ssize_t step = self.noise_uses if batch.noise_rounds else 1
        while i < self.noise_size:
            batch.noise[i] = draw(table, self.noise_table.shape[0], next_random(&random))
            i += step
        batch.noise_random = random
        batch.noise_at = 0
        batch.noise_rounds += 1

    cdef void run(self, Batch* batch) noexcept nogil:
        cdef float** outputs = batch.outputs
        cdef uint8_t* labels = batch.labels
        cdef float** context
        cdef float* centre_row
        cdef float alpha
        cdef Block block
        cdef Py_ssize_t i, examples
        batch.blocks_done += batch.block_count
        if batch.blocks_done <= batch.blocks_to_skip:
            batch.block_count = 0
        for i in range(batch.block_count):
            block = batch.blocks[i]
            alpha = batch.alpha + block.centre * batch.alpha_step
            prefetch_row(batch.inputs[min(block.centre + self.window + 2, batch.kept - 1)], self.size)
            # The window's first word stands in for the centre, which makes the context one run of rows.
            centre_row = batch.inputs[block.centre]
            batch.inputs[block.centre] = batch.inputs[block.window_start]
            context = batch.inputs + block.window_start + 1 + block.first
            if self.skip_gram:
                batch.loss += learn(context, block.inputs, outputs, labels, block.outputs, self.size, alpha)
                examples = block.inputs
            else:
                batch.loss += learn_cbow(
                    context, batch.rows + block.window_start, block.inputs, outputs, labels, block.outputs,
                    self.size, alpha, self.cbow_mean, batch.hidden, batch.hidden + self.stride)
                examples = 1
            batch.inputs[block.centre] = centre_row
            batch.examples += examples
            batch.predictions += examples * block.outputs
            outputs += block.outputs
            labels += block.outputs
        batch.block_count = batch.output_count = 0
