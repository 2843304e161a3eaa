"""Reads vectors from a Parquet table that has a column of keys and a column of lists."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from cw2v._util.files import is_plain_file
from cw2v.errors import FormatError
from cw2v.formats.table_writer import load_arrow
from cw2v.formats.word2vec_layout import BadRow, Rows, finite_rows

SIGNATURE = b"PAR1\x15"  # PAR1 alone is also a gene, and so can be a first key.
BATCH = 4096  # rows


def find_columns(name: str, schema: Any) -> list[str]:
    types = load_arrow().types
    lists = [field for field in schema if types.is_nested(field.type) and hasattr(field.type, "value_type")]
    vectors = [field.name for field in lists if types.is_floating(field.type.value_type)]
    keys = [field.name for field in schema if not types.is_nested(field.type)]
    keys = ["key"] if "key" in keys else keys
    vectors = ["vector"] if "vector" in vectors else vectors
    if len(keys) != 1 or len(vectors) != 1:
        raise FormatError(
            f"{name} has the columns {', '.join(schema.names):.200}, but needs one named 'key', and one named "
            "'vector' with a list of floats in each row. A table with a column for each dimension can be read as CSV"
        )
    return keys + vectors


def batch_rows(batches: Iterable[Any], key_column: str, vector_column: str) -> Rows:
    size = 0
    for batch in batches:
        keys, lists = batch[key_column].to_pylist(), batch[vector_column]
        lengths = lists.value_lengths().fill_null(0).to_numpy()
        size = size or max(1, int(lengths[0]))
        faults = np.flatnonzero((lengths != size) | np.array([key is None for key in keys]))
        good = int(faults[0]) if len(faults) else len(keys)
        with np.errstate(over="ignore"):  # Infinity is refused with its row.
            values = lists[:good].flatten().to_numpy(zero_copy_only=False).astype(np.float32)
        yield from finite_rows(keys[:good], values.reshape(good, size))
        if good < len(keys):
            raise BadRow(f"expected a key and {size} numbers, found {keys[good]!r:.40} and {lengths[good]}")


def parquet_rows(name: str, path: Path, blocks: Iterable[bytes]) -> Rows:
    arrow = load_arrow()
    source = path if is_plain_file(path) else arrow.BufferReader(b"".join(blocks))  # Its index is at its end.
    try:
        with arrow.parquet.ParquetFile(source) as file:
            columns = find_columns(name, file.schema_arrow)
            if not file.metadata.num_rows:
                raise FormatError(f"{name} has no rows")
            yield from batch_rows(file.iter_batches(BATCH, columns=columns), *columns)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise FormatError(f"{name} is a damaged Parquet file: {error}") from error
