"""Reads word2vec's text and binary files, GloVe's, fastText's .vec, and tables of vectors."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from cw2v._native.vector_rows import parse_binary, parse_text
from cw2v._util.arrays import Array, Key, PathLike, row_blocks
from cw2v._util.files import Decoding, open_members, text_blocks, unpacking
from cw2v._util.threads import ordered_map
from cw2v.errors import FormatError
from cw2v.formats.word2vec_columns import detect_table
from cw2v.formats.word2vec_layout import (
    BYTE_ORDER_MARK,
    NUMBER,
    BadRow,
    Rows,
    are_quoted,
    are_values,
    check_signature,
    detect_layout,
    finite_rows,
    trailing_numbers,
)
from cw2v.formats.word2vec_parquet import SIGNATURE, parquet_rows
from cw2v.formats.word2vec_table import table_keys, table_rows, unquoted

BLOCK = 1 << 21  # bytes, which hold any one row
LONGEST_BINARY_ROW = 1 << 21  # bytes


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


def binary_rows(blocks: Iterable[bytes], size: int, newlines: bool) -> Rows:
    rest, previous = b"", 0.0
    for block in chain(filter(None, blocks), [b""]):
        keys, vectors, rest = parse_binary(rest + block, size, newlines, not block, previous)
        yield from finite_rows(keys, vectors)
        previous = vectors[-1, -1] if keys else previous
        if len(rest) > LONGEST_BINARY_ROW:
            break
    if not rest.strip():
        return
    found = len(rest.partition(b" ")[2]) // 4
    if found < size:
        raise BadRow(f"the file is cut: expected {size} numbers, found {found}")
    raise BadRow(f"cannot tell where the key that starts with {rest[:40]!r} ends: save the vectors as text")


def collect(name: str, rows: Rows, expected: int | None, limit: int | None) -> tuple[list[Key], Array]:
    """Whole blocks of rows, until there are `limit`. The matrix grows in place, so a wrong header costs nothing."""
    keys: list[Key] = []
    vectors = np.empty((0, 0), dtype=np.float32)
    try:
        for new_keys, new_vectors in rows:
            done = len(keys)
            keys += new_keys
            if len(keys) > len(vectors) or not done:
                vectors.resize((max(len(keys), done + done // 16), new_vectors.shape[1]), refcheck=False)
            vectors[done : len(keys)] = new_vectors
            if limit is not None and len(keys) >= limit:
                return keys, vectors
    except BadRow as error:
        raise FormatError(f"{name}, row {len(keys) + 1}: {error}") from None
    if len(keys) < (expected or 0):
        raise FormatError(
            f"{name} is cut at row {len(keys) + 1}: expected {expected} rows, as its header says, but found {len(keys)}"
        )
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


def check_has_keys(name: str, first_fields: list[str], remedy: str) -> None:
    if are_values(first_fields):
        raise FormatError(
            f"{name}, row 1: the rows are numbers alone, such as {first_fields[0]:.30}, with no keys. Put a key "
            f"before each row, or use KeyedVectors.from_arrays(keys, matrix). If those numbers are the keys, {remedy}"
        )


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
    table = None if binary else detect_table(name, head, no_header)
    if table:
        keys, vectors = collect(name, table_rows(chain([head[table.start :]], blocks), table), None, limit)
        if not table.names_its_keys:
            check_has_keys(name, as_latin1(keys), "name their column 'key' in a header line")
        return table_keys(decode_keys(name, keys[:limit], encoding, errors), table), vectors
    layout = detect_layout(name, head, binary, no_header)
    body = chain([head[layout.start :]], blocks)
    if layout.binary:
        keys, vectors = collect(name, binary_rows(body, layout.size, layout.newlines), layout.rows, limit)
    else:
        keys, vectors = collect(name, text_rows(whole_lines(name, body), layout.size), layout.rows, limit)
        check_wide_rows(name, keys[:limit], layout.size)
    texts = decode_keys(name, keys[:limit] if limit else keys, encoding, errors)
    if layout.rows is None:
        # Rows past the limit count too, since a vocabulary can start with a key such as 3.5.
        seen = texts + as_latin1(keys[len(texts) :])
        if are_quoted(seen):
            return list(map(unquoted, texts)), vectors
        check_has_keys(name, seen, f"add the first line 'ROWS {layout.size}', with the number of rows")
    return texts, vectors


def as_latin1(keys: list[bytes]) -> list[str]:
    return [key.decode("latin-1") for key in keys]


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
        if head.startswith(SIGNATURE):
            keys, vectors = collect(name, parquet_rows(name, path, chain([head], blocks)), None, limit)
        else:
            keys, vectors = read_rows(name, head, blocks, binary, no_header, limit, encoding, errors)
    del keys[limit or len(keys) :]
    vectors.resize((len(keys), vectors.shape[1]), refcheck=False)
    return drop_duplicates(name, keys, vectors), vectors
