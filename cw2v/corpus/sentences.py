"""gensim's classes for sentences in files. Each is a `Corpus`, which is read when it is made."""

import io
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import batched, chain, islice
from typing import Any

from cw2v._util.files import Decoding, find_files, text_blocks
from cw2v.corpus.corpus import Corpus
from cw2v.corpus.parts import Part


class LineSentence(Corpus):
    """A sentence on each line of a file, folder or glob, or of an open file.

    `limit` takes only the first lines of each file. `max_sentence_length` cuts longer sentences into pieces, which
    training does not need. A subclass may override `__iter__`, and then training goes by that.
    """

    source: Any = None
    steps: tuple[Any, ...] = ()

    def __init__(
        self,
        source: Any,
        max_sentence_length: int | None = None,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        workers: int | None = None,
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit
        self._decoding, self._workers = Decoding(encoding, unicode_errors), workers
        if self.is_plain:  # A subclass may have its own way to read the source.
            _ = self.parts

    @cached_property
    def parts(self) -> list[Part]:  # type: ignore[override]
        if self.source is None:
            raise TypeError(f"this {type(self).__name__} has no source")
        if self.limit is None and not hasattr(self.source, "read"):
            encoding, errors = self._decoding.encoding, self._decoding.errors
            corpus = Corpus.from_files(self.source, encoding=encoding, unicode_errors=errors, workers=self._workers)
        else:
            corpus = Corpus.from_texts(chain.from_iterable(islice(lines, self.limit) for lines in self._files()))
        if self.max_sentence_length:
            corpus = Corpus(piece for each in corpus for piece in batched(each, self.max_sentence_length, strict=False))
        return corpus.parts

    def _files(self) -> Iterator[Iterator[str]]:
        """Each one's lines."""
        source, decoding = self.source, self._decoding
        if hasattr(source, "read"):
            if source.seekable():
                source.seek(0)
            yield (
                line if isinstance(line, str) else line.decode(decoding.encoding, decoding.errors) for line in source
            )
            return
        for path in find_files([source] if isinstance(source, str | os.PathLike) else source):
            yield lines_of(text_blocks(path, decoding))


def lines_of(blocks: Iterator[str]) -> Iterator[str]:
    start: list[str] = []
    for line in chain.from_iterable(map(io.StringIO, blocks)):
        start.append(line)
        if line.endswith("\n"):
            yield "".join(start)
            start = []


class PathLineSentences(LineSentence):
    """As `LineSentence`."""


class Text8Corpus(LineSentence):
    """As `LineSentence`. A file of one line is one sentence, unless `max_sentence_length` is given."""
