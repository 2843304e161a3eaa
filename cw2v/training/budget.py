"""Refuses a model that cannot fit in memory, before it is made."""

import math

import numpy as np

from cw2v._native.constants import LINE
from cw2v._util.arrays import Array
from cw2v._util.group import Group
from cw2v._util.limits import available_memory
from cw2v.config import Config
from cw2v.training.spelling import Spelling
from cw2v.training.state import State
from cw2v.training.weights import padded_size

KEY_BYTES = 250  # A key's string, its places in a list and a dictionary, and the tables that training builds.
PATH_BYTES = 150  # Its path in the tree.
ALWAYS_FITS = 1 << 26  # Bytes for which the system is not asked.


def check_fits(
    state: State,
    counts: Array,
    config: Config,
    group: Group,
    is_watched: bool = False,
    spelling: Spelling | None = None,
) -> None:
    """`counts` has an entry for each row that `state` is to have. `is_watched` says that callbacks see the vectors."""
    matrices = (1 + bool(config.negative) + config.hs) * (2 if group.size > 1 else 1)
    if is_watched or state.weights.outputs:  # Then a matrix is copied, to or from the kernel's layout.
        matrices += 1
    extra = KEY_BYTES + PATH_BYTES * config.hs
    if spelling:  # Its rows are held for the kernel, and are published.
        matrices += 1 + math.ceil(2 * len(spelling.subwords.vectors) / len(counts))
    row_bytes = 4 * matrices * padded_size(config.vector_size) + extra
    in_memory = [matrix for matrix in state.weights.unpadded().values() if not isinstance(matrix, np.memmap)]
    needed, held = len(counts) * row_bytes, sum(matrix.nbytes for matrix in in_memory) + len(state.wv) * KEY_BYTES
    if needed < ALWAYS_FITS or needed <= (room := available_memory() // group.on_this_machine + held):
        return
    usable = int(0.9 * room)  # The advice should still hold when the run is started again.
    keys, size = usable // row_bytes, (usable // len(counts) - extra) // (4 * matrices) // LINE * LINE
    remedies = [f"vector_size={size}"] if size > 0 else []
    if 2 <= keys < len(counts):
        first_dropped = int(np.sort(counts)[-keys - 1])
        if np.count_nonzero(counts > first_dropped) >= 2:
            remedies.append(f"min_count={first_dropped + 1}")
        remedies.append(f"max_final_vocab={keys}")
    raise MemoryError(
        f"{len(counts):,} keys of size {config.vector_size:,} need {needed / 1e9:,.2f} GB to train, "
        f"but {room / 1e9:,.2f} GB is available"
        + (f": a new model would fit with {' or '.join(remedies)}" if remedies else "")
    )
