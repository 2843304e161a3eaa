"""Vectors with subwords, from and to Facebook's fastText .bin."""

import codecs
from collections.abc import Iterator
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, PathLike, first_bad_row, row_blocks
from cw2v.errors import FormatError
from cw2v.formats.facebook import Content, Settings, read_facebook, write_facebook
from cw2v.formats.word2vec_reader import decode_keys, drop_duplicates
from cw2v.formats.word2vec_writer import spell_keys
from cw2v.vectors.subwords import Subwords, spelt

SEPARATORS = " \t\r\n\v\f\0"  # At which fastText splits text.


def read_vectors(
    cls: Any, path: PathLike, *, limit: int | None = None, encoding: str = "utf-8", unicode_errors: str = "strict"
) -> Any:
    """`cls` is KeyedVectors or a subclass."""
    return from_content(cls, str(path), read_facebook(path, limit), encoding, unicode_errors)


def from_content(cls: Any, name: str, content: Content, encoding: str, errors: str) -> Any:
    """This takes over the content's matrices. A word that decodes as an earlier one also loses its output row."""
    keys, vectors, settings = decode_keys(name, content.words, encoding, errors), content.word_rows, content.settings
    subwords = Subwords(settings.min_n, settings.max_n, settings.bucket, content.bucket_rows)
    # Words in another encoding are hashed as UTF-8, as unknown words will be, and as gensim does it.
    subwords.to_vectors(vectors, content.packed if codecs.lookup(encoding).name == "utf-8" else spelt(keys))
    if (bad := first_bad_row(vectors)) is not None:
        raise FormatError(f"{name} is a damaged fastText file: the vector of {keys[bad]!r:.40} overflows")
    distinct, counts = drop_duplicates(name, keys, vectors), content.counts
    if len(distinct) < len(keys):
        first = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        kept = [first[key] for key in distinct]
        counts, content.outputs = counts[kept], None if content.outputs is None else content.outputs[kept]
    wv = cls.from_arrays(distinct, vectors, counts)
    wv.subwords = subwords
    return wv


def input_blocks(subwords: Subwords, words: list[str], vectors: Array) -> Iterator[Array]:
    """The words' own rows, and then a row for each bucket."""
    size = vectors.shape[1]
    for block in row_blocks(len(words), size, 1 << 22):
        rows = np.array(vectors[block], order="C")
        with np.errstate(over="ignore"):  # The writer refuses such a row.
            subwords.to_own_rows(rows, spelt(words[block]))
        yield rows
    if subwords.stored is None:
        yield from (subwords.vectors[block] for block in row_blocks(subwords.bucket, size))
        return
    order = np.argsort(subwords.stored)
    buckets = subwords.stored[order]
    for block in row_blocks(subwords.bucket, size):
        rows = np.zeros((block.stop - block.start, size), dtype=np.float32)
        inside = slice(*np.searchsorted(buckets, [block.start, block.stop]))
        rows[buckets[inside] - block.start] = subwords.vectors[order[inside]]
        yield rows


def write_vectors(
    wv: Any,
    path: PathLike,
    settings: Settings | None = None,
    outputs: Array | None = None,
    replace_spaces: str | None = None,
) -> None:
    """The size and the n-grams' settings come from `wv`. Output rows that are not given are zeros."""
    subwords, size = wv.subwords, wv.vector_size
    if subwords is None:
        raise ValueError(
            f"cannot write {path} in fastText's format, since these vectors have no subwords: "
            "train a FastText model, or write word2vec's format"
        )
    if not len(wv):
        raise ValueError(f"cannot write {path}: fastText's format needs at least one word")
    if wv.vectors.shape != (len(wv), subwords.vectors.shape[1]):
        raise ValueError(f"cannot write {path}: the vectors were replaced, and no longer fit their keys and subwords")
    words = spell_keys(wv.index_to_key, SEPARATORS, replace_spaces)
    # fastText draws its negatives by the counts, so none may be zero.
    counts = np.arange(len(wv), 0, -1) if wv.counts is None or not wv.counts.any() else np.maximum(wv.counts, 1)
    if not (subwords.bucket and subwords.max_n):  # fastText would divide by the number of buckets.
        subwords = Subwords(subwords.min_n, 0, 0, subwords.vectors[:0])
    max_n = subwords.max_n
    settings = (settings or Settings())._replace(size=size, bucket=subwords.bucket, min_n=subwords.min_n, max_n=max_n)
    output_blocks = () if outputs is None else (outputs[block] for block in row_blocks(*outputs.shape))
    write_facebook(path, settings, words, counts, input_blocks(subwords, words, wv.vectors), output_blocks)
