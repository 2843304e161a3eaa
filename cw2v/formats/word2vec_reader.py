"""Reads word2vec's text and binary files, GloVe's, and fastText's .vec."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from cw2v._native.vector_rows import parse_binary, parse_text
from cw2v.arrays import Array, PathLike, first_bad_row, row_blocks
from cw2v.errors import FormatError
from cw2v.files import open_members, text_blocks, unpacking
from cw2v.formats.word2vec_layout import NUMBER, Layout, detect_layout, trailing_numbers
from cw2v.threads import ordered_map

BLOCK = 1 << 21  # bytes, which hold any one row

Rows = Iterator[tuple[list[bytes], Array]]


class BadRow(Exception):
    """A fault in the row after those that have been read."""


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


def binary_rows(blocks: Iterable[bytes], size: int) -> Rows:
    rest = b""
    for block in blocks:
        keys, vectors, rest = parse_binary(rest + block, size)
        bad = first_bad_row(vectors)
        yield keys[:bad], vectors[:bad]
        if bad is not None:
            raise BadRow(f"the vector of {keys[bad][:40]!r} holds NaN or infinity")
        if len(rest) > BLOCK:
            break
    if rest.strip():
        raise BadRow(f"the file is cut: expected {size} numbers, found {len(rest.partition(b' ')[2]) // 4}")


def collect(name: str, rows: Rows, layout: Layout, limit: int | None) -> tuple[list[bytes], Array]:
    """The matrix grows as rows arrive, in place, so a wrong header costs nothing."""
    keys: list[bytes] = []
    vectors = np.empty((0, layout.size), dtype=np.float32)
    try:
        for new_keys, new_vectors in rows:
            done = len(keys)
            keys += new_keys if limit is None else new_keys[: limit - done]
            if len(keys) > len(vectors):
                vectors.resize((max(len(keys), done + done // 16), layout.size), refcheck=False)
            vectors[done : len(keys)] = new_vectors[: len(keys) - done]
            if len(keys) == limit:
                break
    except BadRow as error:
        raise FormatError(f"{name}, row {len(keys) + 1}: {error}") from None
    if len(keys) != limit and len(keys) < (layout.rows or 0):
        raise FormatError(
            f"{name} is cut at row {len(keys) + 1}: expected {layout.rows} rows, as its header says, "
            f"but found {len(keys)}"
        )
    vectors.resize((len(keys), layout.size), refcheck=False)
    return keys, vectors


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
    warnings.warn(f"{where}: read {key[:60]!r} as the key, since a vector has {size} numbers", stacklevel=4)


def decode_keys(name: str, keys: list[bytes], encoding: str, errors: str) -> list[str]:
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


def drop_duplicates(name: str, keys: list[str], vectors: Array) -> list[str]:
    """Keep each key's first row, shrinking `vectors` in place."""
    if len(set(keys)) == len(keys):
        return keys
    first: dict[str, int] = {}
    repeats = [key for row, key in enumerate(keys) if first.setdefault(key, row) != row]
    message = f"{name}: ignored {len(repeats)} rows that repeat an earlier key, such as {repeats[0]!r}"
    warnings.warn(message, stacklevel=4)
    kept = np.fromiter(first.values(), dtype=np.int64)
    for block in row_blocks(len(kept), vectors.shape[1]):
        vectors[block] = vectors[kept[block]]
    vectors.resize((len(kept), vectors.shape[1]), refcheck=False)
    return list(first)


def read_word2vec(
    path: PathLike, binary: bool | None, no_header: bool | None, limit: int | None, encoding: str, errors: str
) -> tuple[list[str], Array]:
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be 1 or more, not {limit}")
    name, path = str(path), Path(path).expanduser()
    blocks = byte_blocks(path)
    if " ".encode(encoding).removeprefix(b"\xef\xbb\xbf") != b" ":  # UTF-16 spells even numbers differently.
        blocks = (text.encode() for text in text_blocks(path, encoding))
        encoding = "utf-8"
    with closing(blocks):  # type: ignore[type-var]
        head = b"".join(islice(blocks, 2))
        layout = detect_layout(name, head, binary, no_header)
        body = chain([head[layout.start :]], blocks)
        rows = binary_rows(body, layout.size) if layout.binary else text_rows(whole_lines(name, body), layout.size)
        raw_keys, vectors = collect(name, rows, layout, limit)
    if not layout.binary:
        check_wide_rows(name, raw_keys, layout.size)
    return drop_duplicates(name, decode_keys(name, raw_keys, encoding, errors), vectors), vectors
