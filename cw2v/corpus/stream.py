"""Streams of ids: collecting and counting one, and turning one back into sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._native.encode import tally
from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, Key, PathLike, row_blocks
from cw2v._util.atomic import writing
from cw2v._util.spool import Spool
from cw2v.corpus import parts
from cw2v.corpus.parts import FiledKeys, Part
from cw2v.formats.endings import check_ending
from cw2v.formats.word2vec_writer import spell_keys


class StreamWriter:
    """Takes pieces of a stream: int32 ids into `table`, with BREAK after each sentence.

    If it is `bounded`, it calls `bound` after each piece.
    """

    def __init__(self, bounded: bool = False) -> None:
        self.table = KeyTable()
        self.mid_sentence = False
        self._bounded = bounded
        self._ids = Spool(np.int32)
        self._start = self._sentences = 0
        self._counts = np.zeros(0, dtype=np.int64)
        self._files: list[Spool] = []
        self._filed: list[tuple[slice, int, list[slice]]] = []

    def append(self, ids: Array, renumber: Array | None = None) -> None:
        """Add a piece. If its ids are another table's, `renumber` maps them, in place, to this one's."""
        if not len(ids):
            return
        if len(self._counts) < len(self.table):
            self._counts = np.pad(self._counts, (0, len(self.table)))
        self._sentences += tally(ids, self._counts, renumber)
        self.mid_sentence = ids[-1] != BREAK
        self._ids.append(ids)
        if self._bounded:
            self.bound()

    def append_copy(self, ids: Array, renumber: Array) -> None:
        """Add another table's whole stream, a block at a time, leaving it as it is."""
        for block in row_blocks(len(ids), 1):
            self.append(ids[block].copy(), renumber)

    def bound(self) -> None:
        """If the table is full, end a part and empty the table."""
        if self.table.nbytes > parts.TABLE_BUDGET:
            self._file_part()

    def _file_part(self) -> None:
        keys = FiledKeys.of(self.table, self._counts)
        self._files = self._files or [Spool(array.dtype, on_disk=True) for array in keys]
        places = [file.append(array) for file, array in zip(self._files, keys, strict=True)]
        self._filed.append((slice(self._start, self._ids.length), self._sentences, places))
        self._start, self._sentences, self._counts = self._ids.length, 0, self._counts[:0]
        self.table.clear()

    def finish(self) -> list[Part]:
        self._counts = np.pad(self._counts, (0, len(self.table)))[: len(self.table)].copy()
        if not self._filed:
            return [Part(self._ids.finish(), self._sentences, (self.table, self._counts))]
        self._file_part()
        ids, arrays = self._ids.finish(), [file.finish() for file in self._files]
        return [
            Part(ids[span], sentences, FiledKeys(*(array[place] for array, place in zip(arrays, places, strict=True))))
            for span, sentences, places in self._filed
        ]


def sentences_of(pieces: Iterable[Array], keys: list[Key]) -> Iterator[list[Key]]:
    """The sentences in pieces of a stream, each of which ends with one."""
    names = np.fromiter([*keys, None], dtype=object)
    for ids in pieces:
        tokens, start = names[ids].tolist(), 0
        for end in np.flatnonzero(ids == BREAK).tolist():
            yield tokens[start:end]
            start = end + 1


def whole_sentences(ids: Array, length: int = 1 << 20) -> Iterator[Array]:
    """A stream in pieces of about this length, each of which ends with a sentence."""
    start = 0
    for block in row_blocks(len(ids), 1, length):
        if len(ends := np.flatnonzero(ids[block] == BREAK)):
            stop = block.start + int(ends[-1]) + 1
            yield ids[start:stop]
            start = stop
    if start < len(ids):  # A part that was cut inside a very long line.
        yield np.pad(ids[start:], (0, 1), constant_values=BREAK)


def check_sentences_path(path: PathLike) -> None:
    check_ending(path, "lines of text", (".txt", ".text"))


def write_sentences(path: PathLike, pieces: Iterable[Array], keys: list[Key], replace_spaces: str | None) -> None:
    """A sentence on each line, as `Corpus.from_files` reads them."""
    check_sentences_path(path)
    words = [text.encode() for text in spell_keys(keys, r"\s\0", replace_spaces)]
    with writing(path) as file:
        file.writelines(b" ".join(sentence) + b"\n" for sentence in sentences_of(pieces, words))
