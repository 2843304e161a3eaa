"""Writes each key's neighbours as a table."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

from cw2v.arrays import Array, Key, PathLike, row_blocks
from cw2v.files import content_suffix, writing

COLUMNS = ("key", "rank", "neighbor", "similarity")
DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
SUFFIXES = (*DELIMITERS, ".jsonl")


def inert(key: Key) -> Key:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first."""
    risky = isinstance(key, str) and (key.lstrip().startswith(tuple("=+-@")) or key.startswith(tuple("\t\r")))
    return "'" + key if risky else key


def records(keys: list[Key], neighbors: Array, scores: Array) -> Iterator[tuple[Any, ...]]:
    for block in row_blocks(len(keys), scores.shape[1], 1 << 16):
        rounded = scores[block].astype(float).round(6).tolist()
        for key, found, cosines in zip(keys[block], neighbors[block].tolist(), rounded, strict=True):
            for rank, (neighbor, cosine) in enumerate(zip(found, cosines, strict=True), 1):
                if neighbor is not None:
                    yield key, rank, neighbor, cosine


def write_neighbors(path: PathLike, keys: list[Key], neighbors: Array, scores: Array) -> None:
    """One line for each (key, neighbour) pair. The name's ending is one of SUFFIXES."""
    rows, suffix = records(keys, neighbors, scores), content_suffix(path)
    with writing(path) as file, io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="") as text:
        if suffix in DELIMITERS:
            writer = csv.writer(text, delimiter=DELIMITERS[suffix])
            writer.writerow(COLUMNS)
            writer.writerows((inert(key), rank, inert(other), cosine) for key, rank, other, cosine in rows)
        else:
            encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
            text.writelines(encode(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)
