"""Tables whose cells have types: data frames, and files of Parquet and Arrow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import IO, Any

import numpy as np

from cw2v._util.arrays import row_blocks
from cw2v._util.extras import needs_extra
from cw2v.errors import TableError
from cw2v.tables.cells import arrow_is_worthwhile, is_arrow_text, plain, with_gaps
from cw2v.tables.table import SAMPLE, Batch, Cells, Table, Widths, as_list, is_arrow

BATCH = 1 << 18  # rows


def as_cells(values: Any) -> Cells:
    """Part of a column, in a form that `cells` knows. NaN and empty text are gaps, as they are in a file."""
    if hasattr(values, "iloc"):
        values = from_pandas(values)
    elif hasattr(values, "to_arrow"):
        values = values.to_arrow() if arrow_is_worthwhile(len(values) == BATCH) else values.to_list()
    if is_arrow(values):
        values = plain(values)
        return with_gaps(values, {""}) if is_arrow_text(values) else values
    if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "iuf":
        return values
    values = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if any(issubclass(kind, str | float) for kind in set(map(type, values))):
        return [None if isinstance(cell, str | float) and (cell == "" or cell != cell) else cell for cell in values]
    return values


def from_pandas(series: Any) -> Any:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return series.to_numpy()
    if arrow_is_worthwhile(False) and not (len(series) and isinstance(series.iloc[0], tuple)):  # A tuple is a key.
        import pyarrow as pa

        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            array = pa.array(series, from_pandas=True)
            if not pa.types.is_floating(array.type):  # Among objects, that would round large integers.
                return array
    return series.astype(object).where(series.notna(), None).tolist()


def sample_rows(columns: Sequence[Cells]) -> list[list[str]]:
    def text(cell: Any) -> str:
        is_whole = isinstance(cell, float) and cell.is_integer()
        return "" if cell is None else str(int(cell) if is_whole else cell)

    return [list(map(text, row)) for row in zip(*map(as_list, columns), strict=True)]


class Frame(Table):
    """Columns in memory."""

    def __init__(self, name: str, names: list[Any] | None, columns: Sequence[Any]) -> None:
        self.name, self.names, self.width, self._columns = name, names, len(columns), columns
        lengths = set(map(len, columns))
        if len(lengths) > 1:
            raise TableError(f"{name} has columns of different lengths: {sorted(lengths)}")
        self._length = max(lengths, default=0)

    @property
    def is_empty(self) -> bool:
        return not self._length

    def _cells(self, column: int, rows: slice) -> Cells:
        values = self._columns[column]
        return as_cells(getattr(values, "iloc", values)[rows])

    @cached_property
    def sample(self) -> list[list[str]]:
        return sample_rows([self._cells(column, slice(0, SAMPLE)) for column in range(self.width)])

    def batches(self, columns: list[int], widths: Widths) -> Iterator[Batch]:
        for rows in row_blocks(self._length, 1, BATCH):
            yield Batch(self, range(rows.start + 1, rows.stop + 1), [self._cells(column, rows) for column in columns])


def is_frame(source: Any) -> bool:
    return hasattr(type(source), "collect") or hasattr(source, "columns") or hasattr(source, "__arrow_c_stream__")


def open_frame(source: Any, name: str = "the table") -> Frame:
    """A pandas, Polars or Arrow table, a dict of columns, a matrix, or rows that are tuples or dicts."""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        levels = [level for level in source.index.names if level is not None and level not in source.columns]
        columns = [source.iloc[:, column] for column in range(source.shape[1])]
        columns += [source.index.get_level_values(level).to_series() for level in levels]
        return Frame(name, [*source.columns, *levels], columns)
    if hasattr(type(source), "collect"):
        source = source.collect()
    if hasattr(source, "get_columns"):
        return Frame(name, list(source.columns), source.get_columns())
    if isinstance(source, Mapping):
        return Frame(name, list(source), list(source.values()))
    if isinstance(source, np.ndarray) and source.dtype.names:
        return Frame(name, list(source.dtype.names), [source[field] for field in source.dtype.names])
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return Frame(name, None, list(source.T))
    if is_frame(source):
        with needs_extra("tables"):
            import pyarrow as pa
        table = pa.table(source)
        return Frame(name, table.column_names, table.columns)
    return frame_of_rows(source, name)


def frame_of_rows(source: Any, name: str) -> Frame:
    try:
        rows = list(source)
    except TypeError:
        raise TypeError(f"a table is a data frame or the path of a file or folder, not {source!r:.60}") from None
    if rows and all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(key for row in rows for key in row))
        return Frame(name, names, [[row.get(key) for row in rows] for key in names])
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != len(rows[0]):
            raise TableError(f"{name}, row {number} is {row!r:.80}: each row must be a tuple, as long as the first")
    fields = getattr(rows[0], "_fields", None) if rows else None
    return Frame(name, fields and list(fields), list(zip(*rows, strict=True)))


@contextmanager
def arrow_errors(name: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise TableError(f"{name} is not a readable table: {error}") from None


class ParquetTable(Table):
    def __init__(self, name: str, file: str | IO[bytes]) -> None:
        with needs_extra("tables"):
            import pyarrow.parquet
        with arrow_errors(name):
            self._file = pyarrow.parquet.ParquetFile(file)
        self.name, self.names = name, self._file.schema_arrow.names
        self.width = len(self.names)

    @property
    def is_empty(self) -> bool:
        return not self._file.metadata.num_rows

    @cached_property
    def sample(self) -> list[list[str]]:
        with arrow_errors(self.name):
            first = next(self._file.iter_batches(SAMPLE), None)
            return [] if first is None else sample_rows(list(map(as_cells, first.columns)))

    def batches(self, columns: list[int], widths: Widths) -> Iterator[Batch]:
        names, row = [self._file.schema_arrow.names[column] for column in columns], 1
        cells = plain if self.holds_vectors else as_cells
        with arrow_errors(self.name):
            for part in self._file.iter_batches(BATCH, columns=list(dict.fromkeys(names))):
                yield Batch(self, range(row, row + len(part)), [cells(part.column(name)) for name in names])
                row += len(part)


def open_feather(name: str, file: str | IO[bytes]) -> Table:
    with needs_extra("tables"):
        import pyarrow.ipc
    with arrow_errors(name):
        return open_frame(pyarrow.ipc.open_file(file).read_all(), name)


BY_SIGNATURE: dict[bytes, Callable[[str, Any], Table]] = {b"PAR1": ParquetTable, b"ARROW1": open_feather}
