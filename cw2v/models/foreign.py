"""The state of a model that another tool trained."""

import numpy as np

from cw2v._util.arrays import Array, row_blocks
from cw2v.training.evidence import Evidence
from cw2v.training.plan import Epoch
from cw2v.training.state import State
from cw2v.vectors.keyed_vectors import KeyedVectors

MOST_EPOCHS = 1000  # That a file's settings put in the history.


def has_learnt(outputs: dict[str, Array]) -> bool:
    return any(matrix[block].any() for matrix in outputs.values() for block in row_blocks(*matrix.shape))


def trained_state(wv: KeyedVectors, outputs: dict[str, Array], epochs: int) -> State:
    """In which the counts hold the old rows against new data. `outputs` is as in `Weights`."""
    counts, state = wv.vocabulary.counts, State.of(wv)
    if not has_learnt(outputs):
        state.evidence = Evidence(given=counts, latest=np.zeros_like(counts), is_whole=True)
        state.numbers["given_keys"] = len(wv)
        return state
    state.weights.outputs = outputs
    state.evidence = Evidence(latest=counts, is_whole=True)
    state.history = [Epoch(tokens_read=int(counts.sum()))] * min(epochs, MOST_EPOCHS)
    return state
