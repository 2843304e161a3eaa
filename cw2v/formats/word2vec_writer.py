"""Writes word2vec's text and binary files, and the TensorBoard projector's pair."""

import re
from collections import Counter
from typing import IO

import numpy as np

from cw2v._native.keytable import pack_keys
from cw2v._native.vector_rows import format_rows
from cw2v._util.arrays import Array, Key, PathLike, first_bad_row, row_blocks
from cw2v._util.atomic import check_writable, writing
from cw2v._util.threads import ordered_map
from cw2v.formats.word2vec_layout import HEADER, are_quoted, are_values


def spell_keys(keys: list[Key], separators: str, replacement: str | None) -> list[str]:
    """The keys as distinct, non-empty text without `separators`, or else an error."""
    texts = [str(key) for key in keys]
    banned = re.compile(f"[{separators}]")
    if replacement is not None:
        texts = [banned.sub(lambda _: replacement, text) or replacement for text in texts]
    unfit = re.compile(f"[{separators}\ud800-\udfff]")
    if unfit.search("".join(texts)) or not all(text.strip(" ") for text in texts):
        key = next(key for key, text in zip(keys, texts, strict=True) if unfit.search(text) or not text.strip(" "))
        raise ValueError(
            f"this format cannot hold the key {key!r:.60}, which is empty or has white space or a broken "
            "character in it: pass replace_spaces='_' (--replace-spaces _), or save in cw2v's own format"
        )
    if texts != keys and len(set(texts)) < len(texts):
        raise ValueError(f"two keys would both be written as {Counter(texts).most_common(1)[0][0]!r}")
    return texts


def write_rows(file: IO[bytes], texts: list[str], vectors: Array, binary: bool, separator: str) -> None:
    keys, offsets = pack_keys(texts)

    def format_block(block: slice) -> Array:
        rows = np.ascontiguousarray(vectors[block])
        if (bad := first_bad_row(rows)) is not None:
            raise ValueError(f"row {block.start + bad} of the vectors holds NaN or infinity")
        return format_rows(keys, offsets[block.start :], rows, binary, ord(separator))

    for data in ordered_map(format_block, row_blocks(len(texts), vectors.shape[1], 1 << 19)):
        file.write(data.data)


def write_word2vec(
    path: PathLike, keys: list[Key], vectors: Array, binary: bool, header: bool, replacement: str | None
) -> None:
    texts, size = spell_keys(keys, " \t\r\n\0", replacement), vectors.shape[1]
    mistakable = not texts or texts[0].startswith("\ufeff") or (size == 1 and HEADER.match(f"{texts[0]} 1".encode()))
    if not header and (binary or mistakable or are_values(texts) or are_quoted(texts)):
        raise ValueError("this file could not be read back without its header: leave write_header on")
    with writing(path) as file:
        if header:
            file.write(f"{len(texts)} {size}\n".encode())
        write_rows(file, texts, vectors, binary, " ")


def write_projector(
    vectors_path: PathLike, keys_path: PathLike, keys: list[Key], vectors: Array, replacement: str | None
) -> None:
    """A file of one column has no header line, or the projector would take that for the first label."""
    # The projector skips a line that is only white space, which would shift every later label.
    keys = [key if str(key).replace("\ufeff", "").strip() else "\t" * len(str(key)) for key in keys]
    texts = spell_keys(keys, "\t\r\n", replacement)
    if check_writable(vectors_path) == check_writable(keys_path):
        raise ValueError(f"the vectors and their labels need two files, but both are {vectors_path}")
    with writing(vectors_path) as numbers, writing(keys_path) as labels:
        labels.write("".join(text + "\n" for text in texts).encode())
        write_rows(numbers, [""] * len(texts), vectors, False, "\t")
