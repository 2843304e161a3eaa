"""Reads word2vec's text and binary files, GloVe's, fastText's .vec, and tables of vectors."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from cw2v._native.vector_rows import parse_text
from cw2v._util.arrays import Array, Key, PathLike, row_blocks
from cw2v._util.files import Decoding, open_members, text_blocks, unpacking
from cw2v._util.threads import ordered_map
from cw2v.errors import FormatError
from cw2v.formats.vector_table import is_table, read_table
from cw2v.formats.word2vec_binary import read_binary
from cw2v.formats.word2vec_layout import (
    BYTE_ORDER_MARK,
    NUMBER,
    BadRow,
    Rows,
    are_quoted,
    check_has_keys,
    check_signature,
    collect,
    detect_layout,
    trailing_numbers,
    unquoted,
)
from cw2v.tables import Request

BLOCK = 1 << 21  # bytes, which hold any one row


def byte_blocks(path: PathLike) -> Iterator[bytes]:
    names = [name for name, _ in open_members(path)] if Path(path).suffix.lower() == ".zip" else []
    if len(names) > 1:
        listed = ", ".join(Path(name).name for name in names[:8])
        raise FormatError(f"{path} holds several files ({listed}): unpack the one that you want")
    for name, stream in open_members(path):
        with unpacking(name):
            yield from iter(partial(stream.read, BLOCK), b"")


def whole_lines(name: str, blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        text = rest + block.replace(b"\r", b"\n")
        cut = text.rfind(b"\n") + 1
        rest = text[cut:]
        yield text  # The parser stops at the last newline.
        if len(rest) > BLOCK:
            raise FormatError(f"{name} has a line of over {BLOCK:,} bytes, from {rest[:40]!r} on")
    yield rest + b"\n"


def text_rows(lines: Iterable[bytes], size: int) -> Rows:
    for keys, vectors, bad in ordered_map(partial(parse_text, size=size), lines):
        yield keys, vectors
        if bad is not None:
            found = trailing_numbers(bad)
            problem = f"found {found}" if found < size else "but one is NaN, infinite or too large"
            raise BadRow(f"expected a key and {size} numbers, {problem}: {bad[:60]!r}")


def check_wide_rows(name: str, keys: list[bytes], size: int) -> None:
    """A row with too many numbers reads as a key that ends in a number, as "route 66" does."""
    spaced = (row for row, key in enumerate(keys) if 32 in key or 9 in key)
    wide = [row for row in spaced if NUMBER.fullmatch(keys[row].split()[-1])]
    if not wide:
        return
    where, key = f"{name}, row {wide[0] + 1}", keys[wide[0]]
    fractions = sum(b"." in keys[row].split()[-1] for row in wide)
    if fractions * 2 >= len(keys) or len(wide) == len(keys) > 1:
        raise FormatError(f"{where}: expected a key and {size} numbers, found {size + trailing_numbers(key)}")
    warnings.warn(f"{where}: read {key[:60]!r} as the key, since a vector has {size} numbers", stacklevel=5)


def decode_keys(name: str, keys: list[bytes], encoding: str, errors: str) -> list[str]:
    joined = b"\n".join(keys)
    if encoding == "utf-8" and joined.count(b"\n") == len(keys) - 1:  # One call is faster than one for each key.
        with suppress(UnicodeError):
            return joined.decode().split("\n")
    texts: list[str] = []
    try:
        for key in keys:
            texts.append(key.decode(encoding, errors))
    except UnicodeError:
        raise FormatError(
            f"{name}, row {len(texts) + 1}: the key {key[:40]!r} is not {encoding}. "
            "Pass unicode_errors='replace' or 'ignore' (--unicode-errors), or the right encoding="
        ) from None
    return texts


def drop_duplicates(name: str, keys: list[Key], vectors: Array) -> list[Key]:
    """Keep each key's first row, shrinking `vectors` in place."""
    if len(set(keys)) == len(keys):
        return keys
    first: dict[Key, int] = {}
    repeats = [key for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    message = f"{name}: ignored {len(repeats)} rows that repeat an earlier key, such as {repeats[0]!r}"
    warnings.warn(message, stacklevel=4)
    kept = np.fromiter(first.values(), dtype=np.int64)
    for block in row_blocks(len(kept), vectors.shape[1]):
        vectors[block] = vectors[kept[block]]
    vectors.resize((len(kept), vectors.shape[1]), refcheck=False)
    return list(first)


def read_rows(
    name: str,
    head: bytes,
    blocks: Iterator[bytes],
    binary: bool | None,
    no_header: bool | None,
    limit: int | None,
    encoding: str,
    errors: str,
) -> tuple[list[Key], Array]:
    check_signature(name, head)
    if not binary and is_table(head, no_header):
        header = None if no_header is None else not no_header
        return read_table(name, head, blocks, Request(header, encoding=encoding, unicode_errors=errors), limit)
    layout = detect_layout(name, head, binary, no_header)
    body = chain([head[layout.start :]], blocks)
    if layout.binary:
        keys, vectors = read_binary(name, body, layout.rows or 0, layout.size, limit, encoding)
    else:
        keys, vectors = collect(name, text_rows(whole_lines(name, body), layout.size), layout.rows, limit)
        check_wide_rows(name, keys[:limit], layout.size)
    texts = decode_keys(name, keys[:limit] if limit else keys, encoding, errors)
    if layout.rows is None:
        # Rows past the limit count too, since a vocabulary can start with a key such as 3.5.
        seen = texts + [key.decode("latin-1") for key in keys[len(texts) :]]
        if are_quoted(seen):
            return list(map(unquoted, texts)), vectors
        check_has_keys(name, seen, f"add the first line 'ROWS {layout.size}', with the number of rows")
    return texts, vectors


def read_word2vec(
    path: PathLike, binary: bool | None, no_header: bool | None, limit: int | None, encoding: str, errors: str
) -> tuple[list[Key], Array]:
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be 1 or more, not {limit}")
    name, path = str(path), Path(path).expanduser()
    blocks = byte_blocks(path)
    if " ".encode(encoding).removeprefix(BYTE_ORDER_MARK) != b" ":  # UTF-16 spells even numbers differently.
        blocks = (text.encode() for text in text_blocks(path, Decoding(encoding, errors)))
        encoding = "utf-8"
    with closing(blocks):  # type: ignore[type-var]
        head = b"".join(islice(blocks, 2))
        keys, vectors = read_rows(name, head, blocks, binary, no_header, limit, encoding, errors)
    del keys[limit or len(keys) :]
    vectors.resize((len(keys), vectors.shape[1]), refcheck=False)
    return drop_duplicates(name, keys, vectors), vectors
