# What one call of the kernel works with.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from cw2v._native.constants cimport USES
from cw2v._native.sampling cimport AliasSlot
from cw2v._native.step cimport GAP

cdef enum:
    DRAWS = 1024  # Negatives that are drawn at once.
    LAG = 32      # Draws between the uses of one, after which the window has moved on but its row is still in cache.
    MOST_NEGATIVES = 64  # In a block. With its other rows and a vector to spare, they must fit in GAP.
    MOST_OTHERS = 44
    KEPT = USES * LAG + 2 * MOST_NEGATIVES  # Draws that are still needed when more are made.

cdef float HEAVIEST_BLOCK = 3  # An input's summed weights times the rate. A heavier block overshoots, so it is cut.


cdef struct Part:
    int32_t place  # Its row, or for a hot one the complement of its slot.
    float rate


cdef struct Word:
    int64_t first  # Of its parts.
    int32_t count
    float share    # Of each part in its mean.


cdef struct Settings:
    Py_ssize_t size, stride, window, negative
    bint skip_gram, cbow_mean, shrink_windows
    float negative_weight, negatives_drawn  # Their product is `negative`.
    const AliasSlot* noise_table
    const float* baselines
    Py_ssize_t keys
    const int64_t* path_offsets  # NULL without hierarchical softmax
    const uint32_t* path_links
    const Word* words  # NULL without subwords
    const Part* parts


cdef struct Window:
    Py_ssize_t low, high  # The first and last of a centre's tokens, which include it.


cdef struct Batch:
    # For a step. These come first, where they start on cache lines.
    float scratch[6 * GAP]
    Block block
    float* changes[2]
    float* hidden
    Settings settings
    uint64_t random
    Rows input_rows, output_rows, node_rows
    # The tokens that survived subsampling:
    Py_ssize_t kept
    uint32_t* rows
    uint32_t* sentences
    float** inputs
    float** outputs
    # Subwords; see subwords.pxi. The tokens from `closed` to `opened` each have a mean, and a copy of it as it was.
    float* open_rows
    Py_ssize_t closed, opened, most_open
    # Negatives; see noise.pxi:
    float* noise[KEPT + DRAWS]
    float baselines[KEPT + DRAWS]
    Py_ssize_t taken, fetched, turn
    float owed, baseline_scale
    float* mean
    # Results, with `work` in rows:
    double loss
    int64_t examples, predictions, work
