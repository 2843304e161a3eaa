"""Finding and reading files."""

import bz2
import codecs
import errno
import glob
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from cw2v._util.arrays import PathLike
from cw2v.errors import FormatError

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
UNPACKING_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
ZIP_INDEX_ERRORS = (NotImplementedError, UnicodeDecodeError, IndexError, OverflowError)
BLOCK = 1 << 18  # characters


class Decoding(NamedTuple):
    """How bytes become text."""

    encoding: str = "utf-8"
    errors: str | None = None
    """A handler such as "replace". None is "strict", for a caller that offers no `unicode_errors`."""


UTF8 = Decoding()


def is_clutter(path: PurePath) -> bool:
    """Whether this is a hidden file, or one that a file manager or an interpreter left."""
    left = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    return any(part.startswith(".") or part in left for part in path.parts)


def find_files(sources: Iterable[PathLike]) -> list[Path]:
    """The files that these files, folders and globs stand for. Each folder and glob is sorted."""
    found: list[Path] = []
    for source in sources:
        if not os.fspath(source):
            raise FileNotFoundError("the path is empty")
        path = Path(source).expanduser()
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
        if not matches:
            raise FileNotFoundError(errno.ENOENT, "no such file or folder", str(source))
        # A glob such as docs/** matches both a folder and its files, and each file counts once.
        files = dict.fromkeys(file for match in matches for file in files_under(match))
        if not files:
            raise FileNotFoundError(errno.ENOENT, "no files in this folder", str(source))
        found.extend(files)
    return found


def files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    entries = [entry for entry in sorted(path.iterdir()) if not is_clutter(PurePath(entry.name))]
    return [file for entry in entries for file in files_under(entry)]


@contextmanager
def unpacking(name: object) -> Iterator[None]:
    """Name the file in the errors that decompression raises."""
    try:
        yield
    except UNPACKING_ERRORS + ZIP_INDEX_ERRORS as error:
        if getattr(error, "errno", None) not in (None, errno.EINVAL):  # A bad offset in a zip gives EINVAL.
            raise
        reason = str(error) or "it ends early"
        raise FormatError(f"{name} is damaged, or not compressed as its name says: {reason}") from error


def open_members(path: PathLike) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and unpacked content of a file, or of each file in a zip archive."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    with unpacking(path):
        if suffix != ".zip":
            with OPENERS.get(suffix, open)(path, "rb") as stream:
                yield str(path), stream
            return
        with zipfile.ZipFile(path) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if member.flag_bits & 1:
                    raise FormatError(f"{path} is encrypted: unpack it first")
                if not member.is_dir() and not is_clutter(PurePath(member.filename)):
                    with archive.open(member) as stream:
                        yield f"{path}/{member.filename}", stream


def text_blocks(path: PathLike, decoding: Decoding = UTF8) -> Iterator[str]:
    """A file's text in pieces, with each line ended by "\\n" and no byte order mark."""
    for name, stream in open_members(path):
        yield from decoded_blocks(stream, name, decoding)


def is_plain_file(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() not in (*OPENERS, ".zip")


class Span(io.RawIOBase):
    """The next bytes of an open file."""

    def __init__(self, file: IO[bytes], length: int) -> None:
        self._file, self._left = file, length

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(self._left if size < 0 else min(size, self._left))
        self._left -= len(data)
        return data


def span_blocks(path: Path, start: int, stop: int, decoding: Decoding) -> Iterator[str]:
    """As `text_blocks`, for some bytes of a plain UTF-8 file."""
    with path.open("rb") as file:
        file.seek(start)
        name = f"{path}, from byte {start:,}" if start else str(path)
        yield from decoded_blocks(Span(file, max(0, stop - start)), name, decoding)


def decoded_blocks(stream: Any, name: str, decoding: Decoding) -> Iterator[str]:
    line, block, (encoding, errors) = 1, "\n", decoding
    codecs.lookup_error(errors or "strict")
    if codecs.lookup(encoding).name == "utf-8-sig":  # That decoder takes a cut byte order mark for an empty file.
        encoding = "utf-8"
    # With surrogateescape a bad byte survives as a character, so its line can be named.
    handler = "surrogateescape" if errors in (None, "strict") else errors
    with io.TextIOWrapper(stream, encoding, handler) as text, unpacking(name):
        try:
            for number, block in enumerate(iter(partial(text.read, BLOCK), "")):
                check_text(block, name, line, decoding)
                yield block if number else block.removeprefix("\ufeff")
                line += block.count("\n")
        except UnicodeError as error:
            raise not_text(name, line, decoding) from error
    if not block.endswith("\n"):
        yield "\n"


def check_text(block: str, name: str, line: int, decoding: Decoding) -> None:
    bad = block.find("\0")
    try:
        if not block.isascii():
            block.encode("utf-16")
    except UnicodeEncodeError as error:
        bad = error.start if bad < 0 else min(bad, error.start)
    if bad >= 0:
        raise not_text(
            name, line + block.count("\n", 0, bad), decoding if block[bad] != "\0" else Decoding(decoding.encoding)
        )


def not_text(name: str, line: int, decoding: Decoding) -> FormatError:
    remedy = "name its encoding with encoding= (--encoding), such as utf-16 or latin-1"
    if decoding.errors:
        remedy += "; if only a few characters are bad, pass unicode_errors='replace' or 'ignore' (--unicode-errors)"
    return FormatError(f"{name}, line {line}: this is not {decoding.encoding} text. If it is text, {remedy}")


def text_lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """The lines of a small file."""
    return "".join(text_blocks(path, Decoding(encoding))).split("\n")[:-1]


def content_suffix(path: PathLike) -> str:
    """The ending that says what a file holds: ".txt" for "a.txt" and for "a.txt.gz"."""
    name = PurePath(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in OPENERS else name).suffix
