"""Reads columns of a data frame or a table file into Arrow. It needs the `tables` extra."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, json, parquet

from cw2v.errors import CorpusError, FormatError
from cw2v.files import content_suffix, find_files, text_blocks
from cw2v.formats.delimited import file_lines, guess_delimiter, split_rows


def check_columns(name: object, present: list[Any], wanted: list[Any]) -> None:
    for column in wanted:
        if present.count(column) != 1:
            problem = "several columns named" if column in present else "no column"
            raise CorpusError(f"{name} has {problem} {column!r}; its columns are {present!r:.300}")


def utf8_content(path: Path, encoding: str) -> Any:
    content = pa.BufferOutputStream()
    for block in text_blocks(path, encoding):
        content.write(block.encode())
    return content.getvalue()


def header_names(line: str, delimiter: str, columns: list[str]) -> list[str]:
    """A line's fields. One that differs from a wanted column only in case is spelt as that column."""
    names = [name.strip() for _, fields in split_rows("", [line], delimiter) for name in fields]
    spellings = {str(column).lower(): column for column in columns if column not in names}
    return [spellings.get(name.lower(), name) for name in names]


def read_csv(path: Path, columns: list[str], encoding: str) -> Any:
    """Every value as text, so that an id such as 007 stays as it is. An empty one is null."""
    head = list(islice(file_lines(path, encoding), 20))
    declared = head[0][4:5] if head and head[0].startswith("sep=") else ""  # Excel's hint
    headers = []
    for number, line in enumerate(head):
        delimiter = declared or guess_delimiter([line]).replace(" ", ",")
        with suppress(FormatError):  # A line in the middle of a quoted cell.
            if names := header_names(line, delimiter, columns):
                headers.append((number, delimiter, names))
    if not headers:
        raise CorpusError(f"{path} is empty")
    skip, delimiter, names = max(headers, key=lambda header: len(set(header[2]) & set(columns)))  # Past any title.
    check_columns(path, names, columns)
    names += [""] * (len(head[skip].rstrip(" ")) - len(head[skip].rstrip(" ").rstrip(delimiter)))
    parse = csv.ParseOptions(
        delimiter=delimiter,
        newlines_in_values=True,
        invalid_row_handler=lambda row: "error" if row.text.strip(f" \t{delimiter}") else "skip",
    )
    read = csv.ReadOptions(skip_rows=skip + 1, column_names=names, block_size=1 << 24)
    convert = csv.ConvertOptions(include_columns=columns, column_types=dict.fromkeys(columns, pa.string()))
    table = csv.read_csv(utf8_content(path, encoding), read, parse, convert)
    trimmed = [pc.utf8_trim_whitespace(column) for column in table.columns]
    return pa.table([pc.if_else(pc.equal(column, ""), None, column) for column in trimmed], columns)


def read_file(path: Path, columns: list[str], encoding: str) -> Any:
    try:
        if (suffix := content_suffix(path)) in (".parquet", ".pq"):
            check_columns(path, parquet.read_schema(path).names, columns)
            return parquet.read_table(path, columns=columns).select(columns)
        if suffix in (".jsonl", ".ndjson", ".json"):
            table = json.read_json(pa.BufferReader(utf8_content(path, encoding)), json.ReadOptions(block_size=1 << 24))
            check_columns(path, table.column_names, columns)
            return table.select(columns)
        return read_csv(path, columns, encoding)
    except pa.ArrowException as error:
        raise FormatError(f"{path} is not a readable table: {error}") from None


def read_columns(table: Any, columns: list[Any], encoding: str) -> list[Any]:
    """The columns of a pandas, Polars or Arrow table, or of files, as Arrow arrays without dictionaries."""
    wanted = list(dict.fromkeys(columns))
    try:
        if isinstance(table, str | os.PathLike | list):
            paths = find_files(table if isinstance(table, list) else [table])
            parts = [read_file(path, wanted, encoding) for path in paths if not path.name.startswith("_SUCCESS")]
            arrays = pa.concat_tables(parts, promote_options="permissive").columns
        elif hasattr(table, "iloc"):
            check_columns("the table", list(table.columns), wanted)
            arrays = [pa.array(table[column], from_pandas=True) for column in wanted]
        else:
            table = table.collect() if hasattr(table, "collect") else table
            table = table.to_arrow() if hasattr(table, "to_arrow") else pa.table(table)
            check_columns("the table", table.column_names, wanted)
            arrays = table.select(wanted).columns
    except pa.ArrowException as error:
        raise CorpusError(f"the columns {wanted} must each hold one type of value: {error}") from None
    return [plain(arrays[wanted.index(column)]) for column in columns]


def plain(array: Any) -> Any:
    """One array, in the simplest type that holds its values."""
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    array = array.cast(pa.large_string() if pa.types.is_string(kind) or pa.types.is_string_view(kind) else kind)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
