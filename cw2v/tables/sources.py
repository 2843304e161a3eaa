"""Finds the tables in files, folders and pipes, and tells their kinds by their content."""

import io
import os
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from cw2v._util.files import Decoding, content_suffix, decoded_blocks, find_files, open_members, unpacking
from cw2v.errors import TableError
from cw2v.tables.frames import BY_SIGNATURE, open_frame
from cw2v.tables.json_lines import open_json
from cw2v.tables.table import Request, Table
from cw2v.tables.text import TextTable

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".feather", ".arrow", ".jsonl", ".ndjson", *PARQUET_SUFFIXES)
BOOKKEEPING = ("_SUCCESS", "_temporary", "_metadata", "_common_metadata")  # As a shell lists them, for folder/*.
NOTES = re.compile(r"(?i)(readme|licen[cs]e)(\..*)?")  # As they come with a data set.
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:')
OTHER_FORMATS = {
    r"\s*<(\?xml|graphml|gexf|html)": "XML",
    r"\s*(Creator .*\n)?\s*graph\s*\[": "GML",
    r"(?i)\s*\*(vertices|network)": "a Pajek network",
    r'\s*(strict )?(di)?graph\s+("[^"]*"|\w+)?\s*\{': "a Graphviz file",
}

Partition = dict[str, Any]
Opener = Callable[[Request], Table]


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_paths(source: Any) -> bool:
    return is_path(source) or (isinstance(source, list | tuple) and bool(source) and all(map(is_path, source)))


def is_table_file(path: Path) -> bool:
    """Whether its name says that it is a table, and not text."""
    return content_suffix(path) in TABLE_SUFFIXES or ".parquet" in path.suffixes


def is_bookkeeping(path: Path) -> bool:
    """Spark, Dask and Hive give their own files and folders, such as _temporary, a leading underscore."""
    is_text = content_suffix(path) in (".csv", ".tsv", ".txt", *JSON_SUFFIXES)
    is_hidden = any(name.startswith("_") for name in (path.parent if is_text else path).parts)
    return is_hidden or bool(NOTES.fullmatch(path.name))


def table_files(source: Any) -> list[Path]:
    """The files that these paths stand for, without the bookkeeping in a folder or among a glob's matches."""
    paths = [source] if is_path(source) else [path for path in source if Path(path).name not in BOOKKEEPING]
    found = []
    for path in paths:
        given = Path(path).expanduser()
        root = next(folder for folder in (given, *given.parents) if folder.exists())
        found += [file for file in find_files([path]) if not is_bookkeeping(file.relative_to(root))]
    return found


def partition_of(path: Path) -> Partition:
    """The columns that folders such as day=1 stand for."""
    found: Partition = {}
    for name, equals, text in (unquote(folder).partition("=") for folder in path.parent.parts):
        if equals:
            is_integer = re.fullmatch(r"0|-?[1-9]\d{0,17}", text)
            found[name] = None if text == "__HIVE_DEFAULT_PARTITION__" else int(text) if is_integer else text
    return found


def find_tables(source: Any) -> Iterator[tuple[Opener, Partition]]:
    """For each table in turn, what opens it. Each must be read before the next is asked for."""
    if not is_paths(source):
        yield (lambda _: open_frame(source)), {}
        return
    for path in table_files(source):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise TableError(f"{path} is a spreadsheet: save it as CSV, or pass a data frame of it")
        if path.is_file():  # Parquet compresses its own content, whatever ending says so.
            with path.open("rb") as file:
                kind = binary_kind(file.read(8))
            if kind:
                yield (lambda _, kind=kind, path=path: kind(str(path), str(path))), partition_of(path)  # type: ignore[misc]
                continue
        for name, stream in open_members(path):
            if is_bookkeeping(Path(name.removeprefix(str(path)))):  # In an archive.
                continue
            yield (lambda request, name=name, stream=stream: open_stream(name, stream, request)), partition_of(path)  # type: ignore[misc]


def binary_kind(start: bytes) -> Callable[[str, Any], Table] | None:
    """A line of text may start with PAR1 too, but no control character follows it."""
    is_binary = re.search(rb"[\0-\x08\x0e-\x1f]", start)
    return next((kind for signature, kind in BY_SIGNATURE.items() if start.startswith(signature) and is_binary), None)


def open_stream(name: str, stream: IO[bytes], request: Request) -> Table:
    with unpacking(name):
        kind = binary_kind(stream.peek(8)[:8])  # type: ignore[attr-defined]
        if kind:
            return kind(name, io.BytesIO(stream.read()))
        if content_suffix(name) in PARQUET_SUFFIXES and stream.peek(1):  # type: ignore[attr-defined]
            raise TableError(f"{name} is not a Parquet file, although its name says so")
    pieces = decoded_blocks(stream, name, Decoding(request.encoding, request.unicode_errors))
    first = next(pieces, "")
    pieces = chain([first], pieces)
    if content_suffix(name) in JSON_SUFFIXES or JSON_START.match(first):
        return open_json(name, pieces, request.attribute is not None)
    for start, other in OTHER_FORMATS.items():
        if re.match(start, first):
            raise TableError(f"{name} is {other}, not a table. NetworkX reads graphs for Graph.from_networkx")
    return TextTable(name, pieces, request)
