"""Reads files that hold one sentence a line, on several threads."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cw2v._native.constants import BREAK
from cw2v._native.encode import encode_text
from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array
from cw2v._util.threads import ordered_map
from cw2v.corpus.stream import StreamWriter
from cw2v.errors import CorpusError

# In characters:
LONGEST_TOKEN = 1 << 20
JOB = 400_000


def whole_tokens(blocks: Iterable[str], path: Path) -> Iterator[str]:
    """A file's text in pieces that end between lines, or in a very long line between tokens."""
    unfinished = ""
    for block in blocks:
        block = unfinished + block
        _, newline, unfinished = block.rpartition("\n")
        if not newline:
            unfinished = block.rsplit(maxsplit=1)[-1] if block and not block[-1].isspace() else ""
        if len(unfinished) > LONGEST_TOKEN:
            raise CorpusError(
                f"{path} has over {LONGEST_TOKEN:,} characters without white space, "
                f"from {unfinished[:20]!r} on: put spaces between its tokens"
            )
        yield block[: len(block) - len(unfinished)]


def jobs(texts: Iterable[str]) -> Iterator[str]:
    """Pieces of even size, whether the files are many and small or few and large."""
    pieces: list[str] = []
    size = 0
    for text in texts:
        pieces.append(text)
        size += len(text)
        if size > JOB:
            yield "".join(pieces)
            pieces, size = [], 0
    yield "".join(pieces)


def encode_piece(text: str) -> tuple[Array, KeyTable]:
    table = KeyTable()
    return encode_text(text.encode(errors="replace"), table), table


def encode_texts(texts: Iterable[str], workers: int | None) -> StreamWriter:
    """Encode pieces that end between tokens. They are merged in order, so threads change no id."""
    writer = StreamWriter(bounded=True)
    for ids, table in ordered_map(encode_piece, jobs(texts), workers):
        blank_line = len(ids) > 0 and ids[0] == BREAK and not writer.mid_sentence
        writer.append(ids[int(blank_line) :], writer.table.ids_of(table, add=True))
    return writer
