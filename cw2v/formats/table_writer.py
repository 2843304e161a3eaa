"""Writes vectors and neighbours as tables: CSV, TSV, JSON Lines or Parquet."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, Key, PathLike, row_blocks
from cw2v._util.atomic import replacing, writing
from cw2v._util.extras import needs_extra
from cw2v._util.files import content_suffix
from cw2v.formats.endings import check_compression
from cw2v.formats.word2vec_writer import write_rows

NEIGHBOR_COLUMNS = ("key", "rank", "neighbor", "similarity")
DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
NEIGHBOR_SUFFIXES = (*DELIMITERS, ".jsonl", ".parquet")
NUMBERS = ("vector", "rank", "similarity", "score")
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")


def inert(key: Key) -> Key:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first.

    A key that already looks guarded gets one more, so that `unguarded` has only one answer.
    """
    return "'" + key if isinstance(key, str) and FORMULA.match(key) else key


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def vector_header(size: int) -> list[str]:
    return ["key", *(f"v{i}" for i in range(size))]


def load_arrow() -> Any:
    with needs_extra("tables"):
        import pyarrow.parquet
    return pyarrow


def key_column(keys: list[Key]) -> Any:
    """Integers if all keys are, and otherwise text."""
    arrow = load_arrow()
    integers = all(type(key) is int and -(2**63) <= key < 2**63 for key in keys)
    return arrow.array(keys, arrow.int64()) if integers else arrow.array(list(map(str, keys)), arrow.large_string())


def write_parquet(path: PathLike, columns: dict[str, Any]) -> None:
    check_compression(path)
    arrow = load_arrow()
    with replacing(path) as temporary:
        arrow.parquet.write_table(
            arrow.table(columns), temporary, use_dictionary=[name for name in columns if name not in NUMBERS]
        )


def write_vectors(path: PathLike, keys: list[Key], vectors: Array) -> None:
    if content_suffix(path) == ".parquet":
        lists = load_arrow().FixedSizeListArray.from_arrays(np.ravel(vectors), vectors.shape[1])
        return write_parquet(path, {"key": key_column(keys), "vector": lists})
    if content_suffix(path) != ".csv":
        raise ValueError(f"cannot write {path} as a table: end the name with .csv or .parquet")
    # Text is always quoted, so that no separator inside it can start a cell, whichever a spreadsheet assumes.
    cells = [str(key) if type(key) is int else '"' + str(inert(key)).replace('"', '""') + '"' for key in keys]
    with writing(path) as file:
        file.write(",".join(vector_header(vectors.shape[1])).encode() + b"\n")
        write_rows(file, cells, vectors, False, ",")


def records(keys: list[Key], neighbors: Array, scores: Array) -> Iterator[tuple[Any, ...]]:
    for block in row_blocks(len(keys), scores.shape[1], 1 << 16):
        rounded = scores[block].astype(float).round(6).tolist()
        for key, found, cosines in zip(keys[block], neighbors[block].tolist(), rounded, strict=True):
            for rank, (neighbor, cosine) in enumerate(zip(found, cosines, strict=True), 1):
                if neighbor is not None:
                    yield key, rank, neighbor, cosine


def check_neighbors_path(path: PathLike) -> None:
    if content_suffix(path) not in NEIGHBOR_SUFFIXES:
        raise ValueError(f"end the output's name with one of {', '.join(NEIGHBOR_SUFFIXES)}")
    if content_suffix(path) == ".parquet":
        check_compression(path)
        load_arrow()


def write_ranked(
    path: PathLike,
    columns: tuple[str, ...],
    keys: list[Key],
    found: Array,
    scores: Array,
    titles: Mapping[str, Mapping[Key, str]] = MappingProxyType({}),
) -> None:
    """One row for each key, rank, key found and score. The columns that have `titles` get one more, with those."""
    check_neighbors_path(path)
    header, suffix = [*columns, *(f"{column}_name" for column in titles)], content_suffix(path)
    named = [(columns.index(column), names) for column, names in titles.items()]
    if suffix == ".parquet":
        query, rank = np.nonzero(scores > -np.inf)
        listed = {0: np.fromiter(keys, dtype=object)[query] if named else [], 2: found[query, rank].tolist()}
        values = [key_column(keys).take(query), rank + 1, key_column(listed[2]), scores[query, rank]]
        values += [load_arrow().array(map(names.get, listed[at]), "large_string") for at, names in named]
        return write_parquet(path, dict(zip(header, values, strict=True)))
    rows = records(keys, found, scores)
    if named:
        rows = ((*row, *(names.get(row[at]) for at, names in named)) for row in rows)
    with writing(path) as file, io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="") as text:
        if suffix in DELIMITERS:
            text.write(DELIMITERS[suffix].join(header) + "\r\n")
            writer = csv.writer(text, delimiter=DELIMITERS[suffix], quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows(
                (inert(key), rank, inert(other), score, *map(inert, rest)) for key, rank, other, score, *rest in rows
            )
        else:
            encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
            text.writelines(encode(dict(zip(header, row, strict=True))) + "\n" for row in rows)
