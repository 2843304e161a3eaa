"""Reads and writes Facebook's fastText .bin: a signature, settings, a dictionary, and the input and output matrices.

All is little-endian and unpadded. Old files lack the signature, the dictionary's prune count and the matrices' flags.
"""

import os
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from cw2v._util.arrays import Array, PathLike, first_bad_row, row_blocks
from cw2v._util.atomic import writing
from cw2v._util.files import OPENERS, UNPACKING_ERRORS, is_plain_file, unpacking
from cw2v._util.limits import available_memory
from cw2v.config import LONGEST_NGRAM, MOST_BUCKETS
from cw2v.errors import FormatError
from cw2v.formats.word2vec_layout import LARGEST_SIZE

SIGNATURE = struct.pack("<i", 793712314)
OLD, VERSIONS = 0, (11, 12)
HIERARCHICAL, NEGATIVE = 1, 2  # Losses. 3 is the whole softmax, and 4 is one against all.
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3
SETTINGS, SIZES, SHAPE = struct.Struct("<12id"), struct.Struct("<3iq"), struct.Struct("<2q")
TAIL = np.dtype([("nul", "u1"), ("count", "<i8"), ("is_label", "u1")])  # Of an entry, after its word.
ENTRY = re.compile(rb"[^\0]*+\0.{9}|.+", re.DOTALL)  # Or a cut one, which must not be searched again.
FLORET_EXTRA = 8  # bytes of settings
LONGEST_WORD = 1 << 24  # bytes
BEST_GZIP_RATIO = 1032
BLOCK = 1 << 20  # bytes


class Settings(NamedTuple):
    """In the file's order, with fastText's defaults."""

    size: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    negative: int = 5
    word_ngrams: int = 1
    loss: int = NEGATIVE
    model: int = SKIP_GRAM
    bucket: int = 2_000_000
    min_n: int = 3
    max_n: int = 6
    rate_interval: int = 100
    sample: float = 1e-4

    def is_plausible(self) -> bool:
        is_known = 1 <= self.loss <= 4 and CBOW <= self.model <= SUPERVISED
        return is_known and 1 <= self.size <= LARGEST_SIZE and min(self.bucket, self.min_n, self.max_n) >= 0


class Sizes(NamedTuple):
    entries: int
    words: int
    labels: int
    tokens: int

    def is_plausible(self) -> bool:
        return self.words > 0 and self.labels >= 0 and self.entries == self.words + self.labels


@dataclass
class Content:
    """Without a classifier's labels. If the model uses no character n-grams, it has no buckets."""

    settings: Settings
    words: list[bytes]
    packed: tuple[Array, Array]
    """The words end to end, and the offsets between them."""
    counts: Array
    word_rows: Array
    bucket_rows: Array
    """The input matrix is `word_rows` and then these."""
    outputs: Array | None


class Source:
    """An open file that may be a pipe or compressed, and so can only go forward."""

    def __init__(self, name: str, path: Path, stream: IO[bytes]) -> None:
        self.name, self._stream, self._ahead = name, stream, b""
        self._length = os.fstat(stream.fileno()).st_size if path.is_file() else None
        self._is_plain, self._is_gzip = is_plain_file(path), path.suffix.lower() == ".gz"

    def damaged(self, problem: str) -> FormatError:
        return FormatError(f"{self.name} is a damaged fastText file: {problem}")

    def cut(self, part: str) -> FormatError:
        return FormatError(f"{self.name} is cut, or its sizes are damaged: it ends within {part}")

    def read(self, length: int) -> bytes:
        data, self._ahead = self._ahead[:length], self._ahead[length:]
        return data + self._stream.read(length - len(data))

    def put_back(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def take(self, length: int, part: str) -> bytes:
        if len(data := self.read(length)) < length:
            raise self.cut(part)
        return data

    def check_room(self, length: int, part: str) -> None:
        """Fail now if so many more bytes cannot follow."""
        if self._length is not None and (self._is_plain or self._is_gzip):
            most = self._length * (BEST_GZIP_RATIO if self._is_gzip else 1)
            if length > most - self._stream.tell() + len(self._ahead):
                raise self.cut(part)

    def skip(self, length: int, part: str) -> None:
        self.check_room(length, part)
        if self._is_plain:
            self._stream.seek(length - len(self._ahead), os.SEEK_CUR)
            self._ahead = b""
            return
        for start in range(0, length, BLOCK):
            self.take(min(BLOCK, length - start), part)

    def fill(self, rows: Array, part: str) -> None:
        memory = rows.reshape(-1).view(np.uint8).data
        done = min(len(memory), len(self._ahead))
        memory[:done] = self.read(done)
        if done + self._stream.readinto(memory[done:]) < len(memory):  # type: ignore[attr-defined]
            raise self.cut(part)


@contextmanager
def opened(path: PathLike) -> Iterator[Source]:
    name, path = str(path), Path(path).expanduser()
    with unpacking(name), OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
        yield Source(name, path, stream)


def starts_a_header(data: bytes, extra: int = 0) -> bool:
    """Whether these are settings and then, `extra` bytes later, the sizes of a dictionary."""
    if len(data) < SETTINGS.size + extra + SIZES.size:
        return False
    sizes = Sizes(*SIZES.unpack_from(data, SETTINGS.size + extra))
    return Settings(*SETTINGS.unpack_from(data)).is_plausible() and sizes.is_plausible()


def is_facebook_file(path: PathLike) -> bool:
    """A pipe is not looked into. No file that starts with text passes, since a vector's size has two zero bytes."""
    if not Path(path).expanduser().is_file():
        return False
    try:
        with opened(path) as source:
            head = source.read(SETTINGS.size + SIZES.size)
    except (FormatError, *UNPACKING_ERRORS):
        return False
    return head.startswith(SIGNATURE) or starts_a_header(head)


def quantized(name: str) -> FormatError:
    return FormatError(f"{name} is a quantized fastText model (.ftz), which cw2v cannot read: use the whole .bin")


def read_header(source: Source) -> tuple[int, Settings, Sizes]:
    name, version, head = source.name, OLD, source.read(8 + SETTINGS.size + FLORET_EXTRA + SIZES.size)
    if head.startswith(SIGNATURE):
        if len(head) < 8 + SETTINGS.size + SIZES.size:
            raise source.cut("its settings")
        version, head = int.from_bytes(head[4:8], "little"), head[8:]
        if version not in VERSIONS:
            raise FormatError(f"{name} is a fastText file of version {version}, but only 11 and 12 are known")
    if not starts_a_header(head):
        if version == OLD:
            raise FormatError(
                f"{name} is not a fastText .bin file, but starts with {head[:20]!r}. If it is compressed, unpack it "
                "or end its name with .gz, .bz2 or .xz. KeyedVectors.load_any reads .vec and word2vec files"
            )
        if starts_a_header(head, FLORET_EXTRA):
            raise FormatError(f"{name} is a floret model, whose hashing is not fastText's: use its .vec file")
        raise source.damaged("its settings are out of range")
    source.put_back(head[SETTINGS.size + SIZES.size :])
    settings, sizes = Settings(*SETTINGS.unpack_from(head)), Sizes(*SIZES.unpack_from(head, SETTINGS.size))
    if version != OLD and int.from_bytes(source.take(8, "its settings"), "little", signed=True) >= 0:
        raise quantized(name)  # Nothing else prunes a dictionary.
    if settings.model == SUPERVISED and version < 12:  # Those classifiers ignored the setting.
        settings = settings._replace(max_n=0)
    if max(settings.min_n, settings.max_n) > LONGEST_NGRAM or settings.bucket > MOST_BUCKETS:
        raise FormatError(
            f"{name} has n-grams of {settings.min_n:,} to {settings.max_n:,} characters in {settings.bucket:,} "
            f"buckets, but the limits are {LONGEST_NGRAM} characters and {MOST_BUCKETS:,} buckets"
        )
    return version, settings, sizes


def is_supervised(path: PathLike) -> bool:
    with opened(path) as source:
        return read_header(source)[1].model == SUPERVISED


def entry_blocks(source: Source, entries: int) -> Iterator[tuple[list[bytes], Array]]:
    """The words of the dictionary, and their tails."""
    rest = b""
    while entries:
        if len(rest) > LONGEST_WORD:
            raise source.damaged(f"a word is of over {LONGEST_WORD:,} bytes")
        if not (more := source.read(max(BLOCK, len(rest)))):
            raise source.cut("its dictionary")
        data = rest + more
        found = ENTRY.findall(data)
        if not 0 <= found[-1].find(0) <= len(found[-1]) - TAIL.itemsize:
            found.pop()
        del found[entries:]
        ends = np.cumsum(np.fromiter(map(len, found), np.int64, len(found)))
        rest, entries = data[ends[-1] if found else 0 :], entries - len(found)
        tails = np.frombuffer(data, np.uint8)[ends[:, None] + np.arange(-TAIL.itemsize, 0)]
        yield [entry[: -TAIL.itemsize] for entry in found], tails.reshape(-1).view(TAIL)
    source.put_back(rest)


def read_dictionary(source: Source, sizes: Sizes, kept: int) -> tuple[list[bytes], Array]:
    words: list[bytes] = []
    counts, done = [], 0
    for new, tails in entry_blocks(source, sizes.entries):
        is_label = np.arange(done, done + len(new)) >= sizes.words
        if (tails["is_label"] != is_label).any() or (tails["count"] < 0).any() or new.count(b"") > 1:
            raise source.damaged("its dictionary is not a list of words with their counts")
        room, done = kept - len(words), done + len(new)
        words += new[:room]
        counts.append(tails["count"][:room].astype(np.int64))
    if sum(part.sum(dtype=np.float64) for part in counts) >= 2.0**60:
        raise source.damaged("its counts are out of range")
    return words, np.concatenate(counts)


def read_shape(source: Source, version: int, shape: tuple[int, int], is_input: bool) -> None:
    part = f"its {'input' if is_input else 'output'} matrix"
    flag = source.take(1, part) if version != OLD else b"\0"
    if is_input and flag == b"\1":  # The output's flag may be set in any file, and counts only if this one is.
        raise quantized(source.name)
    if (found := SHAPE.unpack(source.take(SHAPE.size, part))) != shape:
        raise source.damaged(f"{part} has the shape {found}, where its settings need {shape}")


def allocated(name: str, rows: list[int], size: int) -> list[Array]:
    needed = 4 * size * sum(rows)
    problem = (
        f"{name} says that it has {sum(rows):,} rows of size {size:,}, which need {needed / 1e9:,.1f} GB, "
        "but there is less memory free: pass limit= (--limit) to keep only its first words, or use its .vec file"
    )
    if needed > available_memory():
        raise FormatError(problem)
    try:
        return [np.empty((count, size), dtype="<f4") for count in rows]
    except MemoryError:
        raise FormatError(problem) from None


def read_rows(source: Source, matrix: Array, first: int, stop: int, part: str) -> None:
    """Fill the matrix from the file's row `first` on, and pass over the other rows before `stop`."""
    for block in row_blocks(len(matrix), matrix.shape[1], BLOCK // 4):
        source.fill(matrix[block], part)
        if (bad := first_bad_row(matrix[block])) is not None:
            raise source.damaged(f"row {first + block.start + bad + 1} of {part} holds NaN or infinity")
    source.skip(4 * matrix.shape[1] * (stop - first - len(matrix)), part)


def read_facebook(path: PathLike, limit: int | None = None, for_training: bool = False) -> Content:
    """`limit` keeps the first words. The output rows are kept only `for_training`, and only if they are words'."""
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be 1 or more, not {limit}")
    with opened(path) as source:
        version, settings, sizes = read_header(source)
        if for_training and settings.model == SUPERVISED:
            raise FormatError(f"{path} is a supervised fastText model: load_facebook_vectors reads its word vectors")
        size, kept, inputs = settings.size, min(sizes.words, limit or sizes.words), sizes.words + settings.bucket
        targets = sizes.labels if settings.model == SUPERVISED else sizes.words
        source.check_room(TAIL.itemsize * sizes.entries, "its dictionary")
        words, counts = read_dictionary(source, sizes, kept)
        read_shape(source, version, (inputs, size), is_input=True)
        source.check_room(4 * size * (inputs + targets), "its matrices")
        if not settings.max_n:  # Any buckets are for a classifier's runs of words.
            settings = settings._replace(bucket=0)
        has_outputs = for_training and settings.loss != HIERARCHICAL
        word_rows, bucket_rows, outputs = allocated(source.name, [kept, settings.bucket, kept * has_outputs], size)
        read_rows(source, word_rows, 0, sizes.words, "its input matrix")
        read_rows(source, bucket_rows, sizes.words, inputs, "its input matrix")
        read_shape(source, version, (targets, size), is_input=False)
        read_rows(source, outputs, 0, targets, "its output matrix")
        if source.read(1):  # This also makes a compressed file compare its checksum.
            raise source.damaged("it goes on after its output matrix")
    offsets = np.concatenate([[0], np.cumsum(np.fromiter(map(len, words), np.int64, kept))])
    packed = np.frombuffer(b"".join(words), np.uint8), offsets
    return Content(settings, words, packed, counts, word_rows, bucket_rows, outputs if has_outputs else None)


def write_matrix(file: IO[bytes], blocks: Iterable[Array], rows: int, size: int, part: str) -> None:
    file.write(b"\0" + SHAPE.pack(rows, size))
    done = 0
    for block in blocks:
        if (bad := first_bad_row(block)) is not None:
            raise ValueError(f"row {done + bad} of the {part} matrix would hold NaN or infinity")
        file.write(np.ascontiguousarray(block, dtype="<f4").reshape(-1).data)
        done += len(block)
    for gap in row_blocks(rows - done, size):
        file.write(bytes(4 * size * (gap.stop - gap.start)))


def write_facebook(
    path: PathLike,
    settings: Settings,
    words: list[str],
    counts: Array,
    inputs: Iterable[Array],
    outputs: Iterable[Array],
) -> None:
    """The matrices come as blocks of rows. Rows that they lack at the end are zeros."""
    with writing(path) as file:
        file.write(SIGNATURE + struct.pack("<i", VERSIONS[-1]) + SETTINGS.pack(*settings))
        file.write(SIZES.pack(len(words), len(words), 0, int(counts.sum())) + struct.pack("<q", -1))
        for block in row_blocks(len(words), 16):
            entries = zip(words[block], counts[block].tolist(), strict=True)
            file.write(b"".join(word.encode() + struct.pack("<xqx", count) for word, count in entries))
        write_matrix(file, inputs, len(words) + settings.bucket, settings.size, "input")
        write_matrix(file, outputs, len(words), settings.size, "output")
