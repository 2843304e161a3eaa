"""A corpus, encoded once."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, Self, Unpack

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._native.encode import encode_sentences
from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, Key, PathLike, checksum, row_blocks
from cw2v._util.extras import needs_extra
from cw2v._util.files import UTF8, Decoding, find_files, text_blocks
from cw2v._util.spool import Spool
from cw2v.corpus.documents import table_cells
from cw2v.corpus.parts import Part
from cw2v.corpus.stream import StreamWriter, sentences_of, whole_sentences, write_sentences
from cw2v.corpus.text_files import encode_texts, whole_tokens
from cw2v.errors import CorpusError
from cw2v.tables import Column, Layout, Request

TEXT_FILE = re.compile(r"[^\n]*\S\.(txt|text|md|rst|html?|csv|tsv|jsonl?|log|gz|bz2|xz|zip)", re.IGNORECASE)


class Corpus:
    """Sentences of tokens, read once and held as integer ids. Any number of models can train on one.

    >>> corpus = Corpus(line.split() for line in ["to be", "or not to be"])
    >>> len(corpus), corpus.total_tokens, list(corpus)[1]
    (2, 6, ['or', 'not', 'to', 'be'])
    """

    is_events = False
    """Whether it is of a table's items. A model then defaults to skip-gram."""

    def __init__(self, sentences: Iterable[Iterable[Key]] | Array) -> None:
        writer = StreamWriter(bounded=True)
        if isinstance(sentences, np.ndarray) and is_id_matrix(sentences):
            for block in row_blocks(len(sentences), sentences.shape[1], 1 << 18):
                values = np.ascontiguousarray(sentences[block], dtype=np.int64)
                ids = writer.table.add_integers(values.ravel()).reshape(values.shape)
                writer.append(np.pad(ids, [(0, 0), (0, 1)], constant_values=BREAK).ravel())
        else:
            encode_sentences(sentences, writer.table, writer.append)
        self._adopt(writer.finish())

    def _adopt(self, parts: list[Part], steps: tuple[Any, ...] = ()) -> Self:
        self.parts = parts
        """Only a corpus with over a million distinct tokens has more than one."""
        self.steps = steps
        """The preparation that it has had, which a model trained on it repeats on later input."""
        return self

    @classmethod
    def from_stream(cls, writer: StreamWriter) -> Self:
        return cls.__new__(cls)._adopt(writer.finish())

    @classmethod
    def from_corpora(cls, corpora: Iterable[Corpus]) -> Self:
        """The sentences of several, one after another."""
        return cls.__new__(cls)._adopt(joined((part for each in corpora for part in each._each_part()), bounded=True))

    @classmethod
    def from_files(
        cls,
        paths: PathLike | Iterable[PathLike],
        *,
        encoding: str = "utf-8",
        unicode_errors: str | None = "strict",
        workers: int | None = None,
    ) -> Self:
        """Read files, folders or globs, plain or compressed: a sentence a line, split at white space."""
        decoding = Decoding(encoding, unicode_errors)
        files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths)
        texts = (text for file in files for text in whole_tokens(text_blocks(file, decoding), file))
        return cls.from_stream(encode_texts(texts, workers))

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        """From strings, each read as a file would be: a sentence a line, split at white space."""

        def lines() -> Iterator[str]:
            for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
                if not isinstance(text, str):
                    raise CorpusError(f"text {number} is {text!r:.60}, not a string: remove it")
                yield text + "\n"

        return cls.from_stream(encode_texts(lines(), None))

    @classmethod
    def from_table(
        cls,
        table: Any,
        group: Column = None,
        item: Column = None,
        order: Column = None,
        *,
        text: Column = None,
        date_format: str | None = None,
        skip_missing: bool = False,
        **layout: Unpack[Layout],
    ) -> Self:
        """From a data frame, or from files or folders of CSV, JSON Lines or Parquet. Columns go by name or number.

        The `item`s of each `group` make a sequence, sorted by `order` or else as they stand. Or `item` alone
        names a column of lists; or `text` alone a column of text. `skip_missing` leaves out rows that lack a value,
        and warns of how many. The layout is as for `Graph.from_edgelist`.
        """
        if (item is None) == (text is None) or (text is not None and (group, order) != (None, None)):
            raise ValueError("name the columns: either item, with any group and order, or else text")
        with needs_extra("tables"):
            from cw2v.corpus.tables import read_sequences
        if text is not None:
            return cls.from_texts(cell for _, cell in table_cells(table, text, None, Request(**layout)))
        sequences = read_sequences(table, group, item, order, date_format, skip_missing, Request(**layout))
        corpus = cls.from_stream(sequences)
        corpus.is_events = True
        return corpus

    @cached_property
    def _whole(self) -> tuple[Array, KeyTable, Array]:
        """All parts as one, however much memory that takes. Training does without it."""
        (part,) = self.parts if len(self.parts) == 1 else joined(self._each_part(), bounded=False)
        return part.ids, *part.opened()

    @property
    def ids(self) -> Array:
        """The stream: int32 ids into `table`, with -1 after each sentence."""
        return self._whole[0]

    @property
    def table(self) -> KeyTable:
        return self._whole[1]

    @property
    def counts(self) -> Array:
        return self._whole[2]

    def _each_part(self) -> Iterator[Self]:
        return (self.__new__(type(self))._adopt([part], self.steps) for part in self.parts)

    def mapped(self, change: Callable[[Corpus], Corpus]) -> Corpus:
        """`change(self)`, a part at a time."""
        if len(self.parts) == 1:
            return change(self)
        parts = self._each_part()
        changed = change(first := next(parts))
        if changed is first:
            return self
        return self.__new__(type(self))._adopt(joined(chain([changed], map(change, parts)), True), changed.steps)

    def numbered(self, rows_of: Callable[[KeyTable], Array], row_count: int) -> tuple[Array, Array]:
        """(ids, rows): the stream, and for each of its ids the row that `rows_of` gives the key, or else -1."""
        if len(self.parts) == 1:
            return self.ids, rows_of(self.table)
        stream = Spool(np.int32)
        for part in self._each_part():
            rows = rows_of(part.table)
            new_ids = np.pad(np.where(rows < 0, row_count, rows), (0, 1), constant_values=BREAK)
            for block in row_blocks(len(part.ids), 1):
                stream.append(new_ids[part.ids[block]])
        return stream.finish(), np.pad(np.arange(row_count, dtype=np.int32), (0, 1), constant_values=-1)

    def fingerprint(self) -> int:
        """A checksum of the tokens."""
        return checksum(array for part in self._each_part() for array in (part.ids, *part.table.packed()))

    @property
    def total_tokens(self) -> int:
        """The number of tokens; `len(corpus)` is the number of sentences."""
        return sum(len(part.ids) - part.sentences for part in self.parts)

    def __len__(self) -> int:
        """The number of sentences."""
        return sum(part.sentences for part in self.parts)

    def __iter__(self) -> Iterator[list[Key]]:
        return sentences_of(whole_sentences(self.ids, 1 << 16), self.table.keys())

    @property
    def is_plain(self) -> bool:
        """Whether its sentences are its `parts`, which a subclass that overrides `__iter__` cannot promise."""
        return type(self).__iter__ is Corpus.__iter__

    @cached_property
    def _sentences(self) -> tuple[Array, list[Key]]:
        """The position before each sentence and after the last, and the keys."""
        return np.append(-1, np.flatnonzero(self.ids == BREAK)), self.table.keys()

    def __getitem__(self, index: int | slice) -> list[Any]:
        """A sentence, or a list of some."""
        if isinstance(numbers := range(len(self))[index], range):
            return [self[number] for number in numbers]
        ends, keys = self._sentences
        return [keys[id] for id in self.ids[ends[numbers] + 1 : ends[numbers + 1]].tolist()]

    def renamed(self, keys: list[Key]) -> Self:
        """A copy with these keys in place of those of `table`. Equal ones merge."""
        writer = StreamWriter()
        writer.append_copy(self.ids, writer.table.add_keys(keys))
        return self.__new__(type(self))._adopt(writer.finish(), self.steps)

    def save(self, path: PathLike, *, replace_spaces: str | None = None) -> None:
        """Write a sentence on each line, with spaces between its tokens."""
        write_sentences(path, whole_sentences(self.ids), self.table.keys(), replace_spaces)

    def __repr__(self) -> str:
        return f"<Corpus: {len(self):,} sentences, {self.total_tokens:,} tokens>"


def joined(corpora: Iterable[Corpus], bounded: bool) -> list[Part]:
    writer = StreamWriter()
    for corpus in corpora:
        writer.append_copy(corpus.ids, writer.table.ids_of(corpus.table, add=True))
        if bounded:
            writer.bound()
    return writer.finish()


type CorpusLike = Corpus | PathLike | Iterable[PathLike] | Iterable[Iterable[Key]] | Array


def is_id_matrix(array: Array) -> bool:
    return array.ndim == 2 and array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64)


def as_corpus(source: Any, decoding: Decoding = UTF8, workers: int | None = None, raw: bool = False) -> Corpus:
    """Encode anything that `Word2Vec` takes as a corpus. With `raw`, strings in a list are texts."""
    read_files = partial(Corpus.from_files, encoding=decoding.encoding, unicode_errors=decoding.errors, workers=workers)
    if isinstance(source, Corpus):
        return source if source.is_plain else Corpus(iter(source))
    if isinstance(source, str | os.PathLike):
        return read_files(source)
    if isinstance(source, np.ndarray) and source.ndim > 1:
        return Corpus(source)
    if hasattr(source, "columns"):
        raise CorpusError("the corpus is a table: name its columns, with Corpus.from_table")
    if isinstance(source, Mapping):
        raise CorpusError("the corpus is a mapping: pass its values, if those are the sentences")
    try:
        items = iter(source)
    except TypeError:
        raise CorpusError(f"a corpus is a path or an iterable of sentences, not {source!r:.60}") from None
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return read_files(chain(first, items))
    if raw and first and isinstance(first[0], str):
        first += islice(items, 9)
        if all(map(looks_like_path, first)):
            raise CorpusError(
                f"the texts are names of files, such as {first[0]!r}. To read the files, pass pathlib.Path objects "
                "or Corpus.from_files(names); to learn from the names themselves, Corpus.from_texts(names)"
            )
        return Corpus.from_texts(chain(first, items))
    return Corpus(chain(first, items))


def looks_like_path(text: object) -> bool:
    """Also one from `os.listdir`, which is not found from here."""
    if not isinstance(text, str) or len(text) > 4096:
        return False
    return os.path.exists(text) or bool(TEXT_FILE.fullmatch(text))
