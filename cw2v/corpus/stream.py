"""Streams of ids: collecting and counting one, and turning one back into sentences."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from cw2v._native.encode import tally
from cw2v._native.keytable import KeyTable
from cw2v.arrays import Array, Key, PathLike, row_blocks
from cw2v.files import writing
from cw2v.formats.word2vec_writer import spell_keys

BREAK = -1
MEMORY_BUDGET = 1 << 28  # Bytes of ids held in memory. A longer stream goes to a temporary file.


class StreamWriter:
    """Takes pieces of a stream: int32 ids into `table`, with BREAK after each sentence."""

    def __init__(self, table: KeyTable | None = None) -> None:
        self.table = KeyTable() if table is None else table
        self.sentences = 0
        self.mid_sentence = False
        self._counts = np.zeros(0, dtype=np.int64)
        self._memory = bytearray()
        self._file: IO[bytes] | None = None

    def append(self, ids: Array, renumber: Array | None = None) -> None:
        """Add a piece. If its ids are another table's, `renumber` maps them, in place, to this one's."""
        if not len(ids):
            return
        if len(self._counts) < len(self.table):
            self._counts = np.pad(self._counts, (0, len(self.table)))
        self.sentences += tally(ids, self._counts, renumber)
        self.mid_sentence = ids[-1] != BREAK
        self._memory += ids.data
        if self._file or len(self._memory) > MEMORY_BUDGET:
            # The file has no name, so the system removes it however the process ends.
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.write(self._memory)
            self._memory = bytearray()

    def finish(self) -> tuple[Array, Array]:
        """The whole stream, and the count of each id."""
        counts = np.pad(self._counts, (0, len(self.table)))[: len(self.table)].copy()
        if self._file is None:
            return np.frombuffer(self._memory, dtype=np.int32), counts
        with self._file:
            self._file.flush()
            return np.asarray(np.memmap(self._file, dtype=np.int32, mode="r")), counts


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


def write_sentences(path: PathLike, pieces: Iterable[Array], keys: list[Key], replace_spaces: str | None) -> None:
    """A sentence on each line, as `Corpus.from_files` reads them."""
    words = [text.encode() for text in spell_keys(keys, r"\s\0", replace_spaces)]
    with writing(path) as file:
        file.writelines(b" ".join(sentence) + b"\n" for sentence in sentences_of(pieces, words))
