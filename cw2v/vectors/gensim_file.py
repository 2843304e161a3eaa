"""The vectors in one of gensim's files."""

import warnings
from itertools import islice, takewhile
from operator import eq
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, Key, PathLike, no_rows
from cw2v.formats.gensim_file import GensimFile, Saved, reading_gensim_file
from cw2v.formats.model_file import require
from cw2v.formats.pickled import columns, listed, named
from cw2v.vectors.storage import check_subwords
from cw2v.vectors.subwords import Subwords, spelt

OWN_ATTRIBUTES = {"count", "index", "sample_int", "sample_probability", "code", "point"}
FEWEST_RANKS = 100  # Fewer counts may fall one by one to 1 by chance.


class Entries:
    """The keys, and what gensim keeps about each: in columns since 4.0, and before that in an object for each key."""

    def __init__(self, saved: Saved) -> None:
        self._pickle, self._is_old = saved.file.pickle, "index_to_key" not in saved
        self.keys = self._pickle.keys(listed(saved[saved.first("index_to_key", "index2word")]))
        while self.keys and self.keys[-1] is None:  # Rows that were set aside, and never filled.
            self.keys.pop()
        indexed, values = columns(saved.pop("vocab" if self._is_old else "key_to_index"))
        if self._is_old:
            self._pickle.spend(sum(len(value.state.items) for value in values))
            records = [dict(named(value.state)) for value in values]
            values = [self._pickle.plain(record["index"]) for record in records]
        if not indexed and self.keys == list(range(len(self.keys))):  # Doc2Vec does not index tags that are rows.
            indexed = values = self.keys
        if not (indexed == self.keys and all(map(eq, values, range(len(values)), strict=True))):
            indexed, rows = self._pickle.keys(indexed), self._integers(values)
            order = np.argsort(rows).tolist()
            in_step = np.array_equal(rows[order], range(len(rows))) and [indexed[i] for i in order] == self.keys
            cause = "as after a key that was repeated or NaN, or rows that were set aside"
            remedy = "In gensim, save wv.vectors_for_all(wv.key_to_index)"
            require(in_step, f"its list of keys and its index of them disagree, {cause}. {remedy}")
            records = [records[i] for i in order] if self._is_old else []
        self._columns: dict[str, Any] = {}
        if self._is_old:
            for record in records:
                for name, value in record.items():
                    self._columns.setdefault(name, []).append(value)
        elif "expandos" in saved:
            self._columns = dict(named(saved.pop("expandos")))
        if others := self._columns.keys() - OWN_ATTRIBUTES:
            warnings.warn(f"{saved.file.path}: the keys' attribute {min(others)!r:.40} is left out", stacklevel=2)

    def _integers(self, values: list[Any]) -> Array:
        return np.fromiter(map(self._pickle.plain, values), np.int64, len(values))

    def counts(self) -> Array | None:
        if (column := self._columns.get("count")) is None or (self._is_old and None in column):
            return None
        counts = (self._integers(column) if self._is_old else self._pickle.array(column))[: len(self.keys)]
        is_sane = counts.ndim == 1 and ((counts >= 0) & (counts < 2.0**61)).all()
        require(is_sane and counts.sum(dtype=np.float64) < 2.0**61, "a count is out of range")
        return np.pad(counts.astype(np.int64), (0, len(self.keys) - len(counts)))

    def paths(self, name: str) -> tuple[Array, Array]:
        """The "code" or "point" of the keys in the tree, end to end, and the length of each."""
        arrays = listed(self._columns.pop(name))
        return self._pickle.flat(list(takewhile(bool, islice(arrays, len(self.keys)))))


def read_gensim_vectors(cls: Any, path: PathLike, mmap: str | None = None) -> Any:
    """`cls` is KeyedVectors or a subclass."""
    with reading_gensim_file(path, mmap) as file:
        return from_file(cls, file)


def from_file(cls: Any, file: GensimFile) -> Any:
    file.check_kind("KeyedVectors", "Word2Vec", "FastText")
    saved = file.root.part("wv")
    entries = Entries(saved)
    keys, counts = entries.keys, entries.counts()
    del entries
    if counts is not None and len(keys) >= FEWEST_RANKS and np.array_equal(counts, np.arange(len(keys), 0, -1)):
        counts = None  # gensim makes these up for vectors from a word2vec file.
    return from_saved(cls, saved, keys, counts)


def from_saved(cls: Any, saved: Saved, keys: list[Key], counts: Array | None) -> Any:
    has_ngrams = saved.class_name == "FastTextKeyedVectors"
    if has_ngrams:
        check_hash(saved, keys)
    is_derived = has_ngrams and "vectors" not in saved
    vectors = saved.matrix("vectors_vocab") if is_derived else saved.matrix("vectors", "syn0")
    require(len(vectors) >= len(keys), "it has fewer vectors than keys")
    vectors, is_empty = vectors[: len(keys)], not keys and "vectors_ngrams" not in saved
    subwords = read_subwords(saved, vectors.shape[1], is_empty) if has_ngrams else None
    if subwords and is_derived:
        vectors = vectors if vectors.flags.writeable else np.array(vectors)
        with np.errstate(all="ignore"):
            subwords.to_vectors(vectors, spelt(keys))
    wv = cls.from_arrays(keys, vectors, counts)
    wv.subwords = subwords
    return wv


def check_hash(saved: Saved, keys: list[Key]) -> None:
    """gensim once hashed characters, where fastText hashes bytes, and took a lone bracket for an n-gram."""
    remedy = "Open it in that version, and export its words with wv.save_word2vec_format"
    if "syn0" in saved:
        raise saved.file.refusal(f"whose n-grams are not kept by their buckets. {remedy}")
    is_same = saved.plain("compatible_hash") or (saved.plain("min_n") > 1 and all(key.isascii() for key in keys))
    if not is_same:
        raise saved.file.refusal(f"whose n-grams have gensim's old hash, which is not fastText's. {remedy}")


def read_subwords(saved: Saved, size: int, is_empty: bool) -> Subwords:
    """Vectors with no keys yet have no rows for n-grams either."""
    min_n, max_n, bucket = (saved.plain(name) for name in ("min_n", "max_n", "bucket"))
    require(type(min_n) is type(max_n) is type(bucket) is int, "its n-grams' settings are missing")
    if bucket and not is_empty:
        vectors, stored = saved.matrix("vectors_ngrams", size=size), None
    else:
        vectors, stored = np.zeros((0, size), np.float32), no_rows() if bucket else None
    if "hash2index" in saved and saved["hash2index"].items:  # Up to 3.7.0, only the buckets in use had rows.
        buckets, rows = (np.array(saved.file.pickle.plain(tuple(c)), np.int64) for c in columns(saved["hash2index"]))
        require(np.array_equal(np.sort(rows), range(len(vectors))), "its n-grams' rows and buckets disagree")
        stored = buckets[np.argsort(rows)]
        require(stored.ndim == 1, "a bucket is not a number")
    check_subwords(min_n, max_n, bucket, stored)
    require(stored is not None or len(vectors) == bucket, "it does not have a row for each bucket")
    return Subwords(min_n, max_n, bucket, vectors, stored)
