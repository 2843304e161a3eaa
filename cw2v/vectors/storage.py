"""A set of vectors in the model file."""

from typing import Any

import numpy as np

from cw2v._native.keytable import pack_keys, unpack_keys
from cw2v._util.arrays import Array
from cw2v.errors import FormatError
from cw2v.formats.model_file import ModelFile, key_arrays, require
from cw2v.preparation import pack_steps, unpack_steps


def to_arrays(wv: Any) -> dict[str, Array]:
    if len(wv) != len(wv._matrix.array):
        raise ValueError(f"there are {len(wv):,} keys but {len(wv._matrix.array):,} vectors")
    arrays = {"vectors": wv._matrix.array} | key_arrays("keys", pack_keys(wv.index_to_key))
    if wv.counts is not None:
        arrays["counts"] = wv.counts.astype(np.int64)
    if wv.steps:
        arrays["preparation"] = pack_steps(wv.steps)
    return arrays


def from_file(cls: Any, file: ModelFile) -> Any:
    if file.description["kind"] == "Phrases":
        raise FormatError(f"{file.path} holds phrases, not vectors: open it with Phrases.load")
    keys = unpack_keys(*file.packed_keys("keys"))
    counts = file.array("counts", "I64", len(keys)) if "counts" in file else None
    vectors = file.array("vectors", "F32", len(keys), None)
    require(vectors.shape[1], "its vectors are empty")
    wv = cls.from_arrays(keys, vectors, counts)
    if "preparation" in file:
        wv.steps = unpack_steps(file.array("preparation", "U8", None))
    return wv
