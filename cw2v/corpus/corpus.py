"""A corpus, encoded once."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, Self, TypeAlias

import numpy as np

from cw2v._native.encode import encode_sentences
from cw2v.arrays import Array, Key, PathLike, row_blocks
from cw2v.corpus.stream import BREAK, StreamWriter, sentences_of
from cw2v.corpus.text_files import encode_texts, whole_tokens
from cw2v.errors import CorpusError
from cw2v.files import find_files


class Corpus:
    """Sentences of tokens, read once and held as integer ids. Any number of models can train on one.

    >>> corpus = Corpus(line.split() for line in ["to be", "or not to be"])
    >>> len(corpus), corpus.total_tokens, list(corpus)[1]
    (2, 6, ['or', 'not', 'to', 'be'])
    """

    def __init__(self, sentences: Iterable[Iterable[Key]] | Array) -> None:
        writer = StreamWriter()
        if isinstance(sentences, np.ndarray) and is_id_matrix(sentences):
            for block in row_blocks(*sentences.shape):
                values = np.ascontiguousarray(sentences[block], dtype=np.int64)
                ids = writer.table.add_integers(values.ravel()).reshape(values.shape)
                writer.append(np.pad(ids, [(0, 0), (0, 1)], constant_values=BREAK).ravel())
        else:
            encode_sentences(sentences, writer.table, writer.append)
        self._adopt(writer)

    def _adopt(self, writer: StreamWriter) -> Self:
        self.table = writer.table
        self.ids, self.counts = writer.finish()
        self._sentences = writer.sentences
        return self

    @classmethod
    def from_stream(cls, writer: StreamWriter) -> Self:
        return cls.__new__(cls)._adopt(writer)

    @classmethod
    def from_files(
        cls, paths: PathLike | Iterable[PathLike], *, encoding: str = "utf-8", workers: int | None = None
    ) -> Self:
        """Read files, folders or globs, plain or compressed: a sentence a line, split at white space."""
        files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths)
        texts = (text for file in files for text in whole_tokens(file, encoding))
        return cls.from_stream(encode_texts(texts, workers))

    @property
    def total_tokens(self) -> int:
        return len(self.ids) - self._sentences

    def __len__(self) -> int:
        """The number of sentences."""
        return self._sentences

    def __iter__(self) -> Iterator[list[Key]]:
        pieces = (self.ids[block] for block in row_blocks(len(self.ids), 1, 1 << 16))
        return sentences_of(pieces, self.table.keys())

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} sentences, {self.total_tokens:,} tokens, {len(self.table):,} distinct>"


CorpusLike: TypeAlias = Corpus | PathLike | Iterable[PathLike] | Iterable[Iterable[Key]] | Array


def is_id_matrix(array: Array) -> bool:
    return array.ndim == 2 and array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64)


def as_corpus(source: Any, encoding: str = "utf-8", workers: int | None = None) -> Corpus:
    """Encode anything that `Word2Vec` takes as a corpus."""
    if isinstance(source, Corpus):
        return source
    if isinstance(source, str | os.PathLike):
        return Corpus.from_files(source, encoding=encoding, workers=workers)
    if isinstance(source, np.ndarray) and source.ndim:
        return Corpus(source)
    if isinstance(source, Mapping):
        raise CorpusError("the corpus is a mapping: pass its values, if those are the sentences")
    try:
        items = iter(source)
    except TypeError:
        raise CorpusError(f"a corpus is a path or an iterable of sentences, not {source!r:.60}") from None
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return Corpus.from_files(chain(first, items), encoding=encoding, workers=workers)
    return Corpus(chain(first, items))
