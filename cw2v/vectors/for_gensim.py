"""What gensim's programs expect of vectors, beyond cw2v's own queries."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, Key, PathLike
from cw2v._util.atomic import writing
from cw2v._util.extras import needs_extra
from cw2v._util.files import Decoding, text_blocks
from cw2v.errors import FormatError
from cw2v.vectors.search import unit

COUNTED = re.compile(r"(.+)[ \t]+(\d{1,18})\s*")
MOST_WORDS = 10_000  # Distinct ones, in a document of which the mover's distance is wanted.


def movers_distance(wv: Any, documents: Sequence[Iterable[Key]], norm: bool) -> float:
    from scipy.spatial.distance import cdist

    if any(isinstance(document, str) for document in documents):
        raise TypeError("a document is a list of words, not a string: split it first")
    with needs_extra("wmd"):
        from ot import emd2
    bags = [Counter(word for word in document if word in wv) for document in documents]
    if not all(bags):
        return math.inf
    if max(map(len, bags)) > MOST_WORDS:
        raise ValueError(f"a document may have {MOST_WORDS:,} distinct words: compare longer ones with embed")
    vectors = [unit(wv[list(bag)]) if norm else wv[list(bag)] for bag in bags]
    shares = [np.array(list(bag.values())) / bag.total() for bag in bags]
    return float(emd2(*shares, cdist(*vectors), numItermax=10**8))


def in_gensims_class(wv: Any) -> Any:
    try:
        from gensim.models import KeyedVectors, fasttext
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("to_gensim needs gensim: install it", name=error.name) from error
    if (subwords := wv.subwords) is None:
        theirs = KeyedVectors(wv.vector_size)
    else:
        theirs = fasttext.FastTextKeyedVectors(wv.vector_size, subwords.min_n, subwords.max_n, subwords.bucket)
        theirs.vectors_ngrams, theirs.vectors_vocab = wv.vectors_ngrams, wv.vectors_vocab
    theirs.index_to_key, theirs.key_to_index = list(wv.index_to_key), dict(wv.key_to_index)
    theirs.vectors, theirs.next_index = np.array(wv.vectors), len(wv)
    if wv.counts is not None:
        theirs.expandos["count"] = wv.counts.copy()
    return theirs


def read_counts(path: PathLike, keys: list[Key], decoding: Decoding) -> Array:
    """From `key count` lines. A key that has no line counts 0."""
    counts = {}
    for number, line in enumerate("".join(text_blocks(path, decoding)).split("\n"), 1):
        if found := COUNTED.fullmatch(line):
            counts[found[1].rstrip(" \t")] = int(found[2])
        elif line.strip():
            raise FormatError(f"{path}, line {number}: expected a key and its count, found {line!r:.60}")
    if counts.keys().isdisjoint(keys):
        raise FormatError(f"{path} has a count for none of the keys")
    return np.array([counts.get(key, 0) for key in keys], dtype=np.int64)


def write_counts(path: PathLike, words: list[str], counts: Array) -> None:
    with writing(path) as file:
        file.writelines(f"{word} {count}\n".encode() for word, count in zip(words, counts.tolist(), strict=True))
