"""A set of vectors in the model file."""

from typing import Any

import numpy as np

from cw2v._native.keytable import pack_keys, unpack_keys
from cw2v._util.arrays import Array
from cw2v.config import LONGEST_NGRAM, MOST_BUCKETS
from cw2v.errors import FormatError
from cw2v.formats.model_file import ModelFile, key_arrays, require
from cw2v.preparation import pack_steps, unpack_steps
from cw2v.vectors.subwords import Subwords


def to_arrays(wv: Any) -> dict[str, Array]:
    if len(wv) != len(wv._matrix.array):
        raise ValueError(f"there are {len(wv):,} keys but {len(wv._matrix.array):,} vectors")
    arrays = {"vectors": wv._matrix.array} | key_arrays("keys", pack_keys(wv.index_to_key))
    if wv.counts is not None:
        arrays["counts"] = wv.counts.astype(np.int64)
    if wv.steps:
        arrays["preparation"] = pack_steps(wv.steps)
    if subwords := wv.subwords:
        arrays["ngrams.vectors"] = subwords.vectors
        arrays["ngrams.settings"] = np.array([subwords.min_n, subwords.max_n, subwords.bucket], dtype=np.int64)
        if subwords.stored is not None:
            arrays["ngrams.buckets"] = subwords.stored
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
    if "ngrams.vectors" in file:
        wv.subwords = read_subwords(file, vectors.shape[1])
    return wv


def read_subwords(file: ModelFile, size: int) -> Subwords:
    min_n, max_n, bucket = file.array("ngrams.settings", "I64", 3).tolist()
    stored = file.array("ngrams.buckets", "I64", None) if "ngrams.buckets" in file else None
    check_subwords(min_n, max_n, bucket, stored)
    vectors = file.array("ngrams.vectors", "F32", bucket if stored is None else len(stored), size)
    return Subwords(min_n, max_n, bucket, vectors, stored)


def check_subwords(min_n: int, max_n: int, bucket: int, stored: Array | None) -> None:
    in_range = 0 <= min_n <= LONGEST_NGRAM and 0 <= max_n <= LONGEST_NGRAM and 0 <= bucket <= MOST_BUCKETS
    require(in_range, "its n-grams' settings are out of range")
    require(stored is None or ((stored >= 0) & (stored < bucket)).all(), "a bucket is out of range")
