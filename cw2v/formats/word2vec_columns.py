"""Tells whether text is a table of vectors, and which columns hold the keys and the numbers."""

import csv
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from cw2v.errors import FormatError
from cw2v.formats.table_writer import vector_header
from cw2v.formats.word2vec_layout import BYTE_ORDER_MARK, HEADER, LARGEST_SIZE, NUMBER, trailing_numbers

SAMPLE_ROWS = 20
SAMPLE_LINES = 200  # A quoted key can take several.
LINE = re.compile(rb"[^\r\n]+[\r\n]?")
KEY_NAMES = {"key", "word", "words", "token", "term", "node", "item", "id", "name"}
PREAMBLE = re.compile(rb"(?:%b)?(?:sep=.[\r\n])?[\r\n]*" % BYTE_ORDER_MARK)  # With Excel's hint.
SPACED_LIST = re.compile(rb"[,;] +[-+.,\de]+[,;] +[-+.\de]+\s*\Z", re.IGNORECASE)
NUMBERED = re.compile(r"(\D*)(\d{1,9})")


@dataclass(frozen=True)
class Table:
    start: int
    """Where the first row begins."""
    delimiter: str
    padded: bool
    """Whether spaces after a delimiter are padding, and not the start of a key."""
    decimal_comma: bool
    names: list[str]
    """Of all columns; empty ones if there is no header."""
    key: int
    columns: list[int]
    """Those of the vector, in its order."""
    names_its_keys: bool

    @property
    def is_from_cw2v(self) -> bool:
        return self.names == vector_header(len(self.columns))


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip().replace(",", ".").encode("latin-1")))


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that a spreadsheet leaves at the end of a row."""
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def sample_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = list(islice(split(lines, strict=True), SAMPLE_ROWS))
    except csv.Error:  # Only the shape matters here, so let a stray quotation mark spoil only its own line.
        rows = []
        for line in lines[:SAMPLE_ROWS]:
            with suppress(csv.Error):
                rows += split([line])
    return list(filter(None, map(trimmed, rows)))


def table_likeness(rows: list[list[str]]) -> tuple[bool, int]:
    """The true delimiter splits the first line, and sets the most numbers apart."""
    return bool(rows) and len(rows[0]) > 1, sum(is_number(cell) for row in rows for cell in row)


def column_name(cell: str) -> str:
    """A spreadsheet may have respelt the name 1 as 1.0."""
    return f"{float(cell.strip().replace(',', '.')):g}" if is_number(cell) else cell.strip()


def counts_up(cells: list[str]) -> bool:
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def is_header(first: list[str], below: list[list[str]], delimiter: str) -> bool:
    """Columns are named in words, or numbered as pandas does it."""
    names = [cell.strip() for cell in first]
    numbers = [name for name in names if is_number(name)]
    if not numbers:
        return True
    if not names[0]:
        return counts_up(list(map(column_name, numbers)))
    if not counts_up(numbers):
        return False
    if is_number(names[0]) and names[0] != "0":
        return False
    # A vector could be 0, 1, 2 as well, above all in word2vec text, which has no names.
    could_be_text = delimiter in " \t" and not is_number(names[0])
    least = 1 if names[0].lower() in KEY_NAMES else 3 if could_be_text else 2
    has_fractions = any(is_number(cell) and not cell.strip("+- ").isdecimal() for row in below for cell in row[1:])
    return has_fractions and len(numbers) >= least + could_be_text


def is_word2vec_text(lines: list[str]) -> bool:
    """Whether the first lines end in numbers that have only blanks between them."""
    first = [line.encode("latin-1") for line in lines[:2] if line.strip()]
    return all(trailing_numbers(line) and not SPACED_LIST.search(line[-200:]) for line in first)


def list_columns(names: list[str], columns: list[int]) -> str:
    return ", ".join(repr(names[column]) if names[column] else f"number {column + 1}" for column in columns[:8])


def find_key(name: str, names: list[str], rows: list[list[str]], texts: list[int]) -> int:
    lowered = [each.lower() for each in names]
    named = [column for column, each in enumerate(lowered) if each in KEY_NAMES]
    is_index = not names[0] and any(names) and not counts_up([row[0] for row in rows])
    # A column of a series that looks like text is more likely to hold bad numbers.
    texts = [column for column in texts if not NUMBERED.fullmatch(names[column])] or texts[:1]
    choices = (
        [column for column in named if lowered[column] == "key"]
        or [column for column in named if column in texts]
        or sorted({*named, *texts, *([0] if is_index else [])})
    )
    if len(choices) > 1:
        listed = list_columns(names, choices)
        raise FormatError(f"{name}: the keys could be in any of the columns {listed}: name one 'key' in a header line")
    if choices:
        return choices[0]
    labelled = [column for column, each in enumerate(names) if each and not NUMBERED.fullmatch(each)]
    return labelled[0] if len(labelled) == 1 and len(names) > 2 else 0


def find_vector(names: list[str], key: int, texts: list[int]) -> list[int]:
    """A series such as v0, v1, ... if there is one, and otherwise every column of numbers but the row numbers."""
    others = [column for column in range(len(names)) if column != key]
    series = {column: match for column in others if (match := NUMBERED.fullmatch(names[column].lower()))}
    if len({match[1] for match in series.values()}) == 1 and 2 * len(series) >= len(others):
        return sorted(series, key=lambda column: int(series[column][2]))
    has_index = not names[0] and any(names)
    return [column for column in others if column not in texts and not (column == 0 and has_index)]


def detect_table(name: str, head: bytes, no_header: bool | None) -> Table | None:
    """None for word2vec's formats, and for what is no table of vectors either."""
    start = PREAMBLE.match(head).end()  # type: ignore[union-attr]
    body = head[start:]
    if (counts := HEADER.match(body)) and int(counts[1]):  # pandas' header for two columns looks like "0 1".
        return None
    # Any byte is Latin-1, and keys get their own encoding later.
    lines = [line[0].decode("latin-1") for line in islice(LINE.finditer(body), SAMPLE_LINES)]
    samples = {mark: sample_rows(lines, mark) for mark in ";\t, "}
    delimiter = max(samples, key=lambda mark: table_likeness(samples[mark]))
    rows = samples[delimiter]
    if not rows or (counts and len(rows[-1]) < 3):
        return None
    has_header = is_header(rows[0], rows[1:], delimiter) if no_header is None else not no_header
    if is_word2vec_text(lines) and not (has_header and is_header(rows[0], rows[1:], delimiter)):
        return None
    names = list(map(column_name, rows.pop(0))) if has_header else []
    widths = [len(row) for row in rows if any(map(is_number, row))]
    width = max(widths, key=widths.count, default=0)
    if len(names) == width - 1 or not has_header:  # R gives the column of row names no name.
        names = [""] * (width - len(names)) + names
    rows = [row for row in rows if len(row) == width]
    if not rows or not 2 <= width <= min(len(names), LARGEST_SIZE + 1):
        return None
    texts = [column for column in range(width) if 2 * sum(is_number(row[column]) for row in rows) < len(rows)]
    key = find_key(name, names, rows, texts)
    columns = find_vector(names, key, texts)
    if not columns:
        return None
    used = {key, *columns} if names[0] else {0, key, *columns}  # Row numbers are no loss.
    if unused := [column for column in range(len(names)) if column not in used]:
        warnings.warn(f"{name}: ignored the columns {list_columns(names, unused)}", stacklevel=5)
    return Table(
        start=start + (len(lines[0]) if has_header else 0),
        delimiter=delimiter,
        padded=delimiter == " " or lines[0].count(delimiter + " ") >= width - 1,
        decimal_comma=any("," in row[column] for row in rows for column in columns if column < width),
        names=names,
        key=key,
        columns=columns,
        names_its_keys=has_header and names[key].lower() in {"", *KEY_NAMES},
    )
