"""Finds the header of a table of text, below any titles."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import zip_longest

from cw2v.tables.table import Column, Request, as_column_number
from cw2v.tables.words import NO_VALUE, NUMERIC, USUAL_NAME, are_numbers, plain_name

TITLES = 20  # The most rows above a header.
SPOILT_NUMBER = re.compile(r"\d|^#|^inf$")

Row = list[str]


class FirstRow(Enum):
    HEADER = auto()
    DATA = auto()
    DATA_IF_IT_RECURS = auto()  # Keys come again further down, and a header's names do not.
    UNCLEAR = auto()


def trimmed(row: Row) -> Row:
    """Without its empty last cells."""
    length = len(row)
    while length and not row[length - 1]:
        length -= 1
    return row[:length]


def filled(row: Row) -> int:
    return sum(map(bool, row))


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def names_found(row: Row, columns: Sequence[Column]) -> int:
    """How many of the wanted columns a row names. What could be a column's number proves nothing."""
    names = [name for name in columns if (number := as_column_number(name)) is None or number >= len(row)]
    return len({str(name).strip().lower() for name in names} & {cell.lower() for cell in row})


def has_usual_names(row: Row) -> bool:
    usual = sum(bool(USUAL_NAME.fullmatch(plain_name(cell))) for cell in row)
    return usual >= (2 if row[0] else 1)  # An empty corner is a sign too.


def shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def judge_numbering(row: Row, columns: list[Row]) -> FirstRow:
    """For the row 0, 1, 2, which pandas writes above columns that have no names."""
    if not row[0] or not all(are_numbers(cells) for cells in columns if any(cells)):
        return FirstRow.HEADER
    if len(row) == len(columns) > 2 and all("." in cell for cell in columns[-1]):
        return FirstRow.UNCLEAR
    return FirstRow.DATA_IF_IT_RECURS


def judge(row: Row, below: list[Row], delimiter: str, request: Request) -> FirstRow:
    """What a row is, from how it differs from those below it."""
    below = [other for other in below if other != row]
    row, is_usual = trimmed(row), has_usual_names(row)
    columns = [list(cells) for cells in zip_longest(*below, fillvalue="")]
    numbering = row[1:] if not row[0] else row
    if below and delimiter != " " and numbering == list(map(str, range(len(numbering)))) and filled(row):
        is_numbering = not row[0] or (len(row) > 1 and not request.ragged)
        if is_numbering and all(are_numbers(cells) or not any(map(NUMERIC.fullmatch, cells)) for cells in columns):
            return judge_numbering(row, columns)
    seen = {cell for cells in columns for cell in cells} - {""}
    pairs = list(zip(row, columns, strict=False))
    has_numbers = any(map(NUMERIC.fullmatch, row))
    recurs_in_place = any(cell and cell in cells for cell, cells in pairs)
    above_numbers = [cell for cell, cells in pairs if are_numbers(cells) and not NUMERIC.fullmatch(cell)]
    if any(cell not in seen and cell not in NO_VALUE for cell in above_numbers):
        is_usual = is_usual or any(USUAL_NAME.fullmatch(plain_name(cell)) for cell in above_numbers)
        has_keys = request.is_key is not None and sum(map(request.is_key, row)) > 1
        may_be_data = has_numbers or recurs_in_place or (has_keys and any(map(SPOILT_NUMBER.search, above_numbers)))
        return FirstRow.UNCLEAR if may_be_data and not is_usual else FirstRow.HEADER
    if has_numbers:
        return FirstRow.DATA
    if seen.intersection(row):
        return FirstRow.UNCLEAR if is_usual and recurs_in_place and not looks_alike(pairs) else FirstRow.DATA
    if is_usual and not looks_alike(pairs):
        return FirstRow.HEADER
    if request.is_key:  # Then a row without a known key is of no use as data, and only a short table is in doubt.
        is_heading = len(below) >= 10 or not row[0] or USUAL_NAME.fullmatch(plain_name(row[0]))
        return FirstRow.HEADER if is_heading and not any(map(request.is_key, row)) else FirstRow.DATA
    return FirstRow.DATA_IF_IT_RECURS if below else FirstRow.DATA


def looks_alike(pairs: list[tuple[str, Row]]) -> bool:
    """Whether a cell such as user1 stands above others such as user27."""
    return any(shape(cell) != cell and shape(cell) in map(shape, cells) for cell, cells in pairs)


def find_header(rows: list[Row], lines: Sequence[int], delimiter: str, request: Request) -> tuple[int, FirstRow]:
    """The number of title rows, and what the row after them is. `lines` has the line on which each row starts."""
    top = range(min(TITLES, len(rows)))
    if request.header is not False:
        best = max(top, key=lambda number: names_found(rows[number], request.columns))
        if names_found(rows[best], request.columns):
            return best, FirstRow.HEADER
    if request.header is False:
        return 0, FirstRow.DATA
    width, verdicts, titles = usual_width(rows[1:] or rows), [], 0
    for number in top:
        row, below = rows[number], rows[number + 1 :]
        verdicts.append(judge(row, below, delimiter, request))
        stands_apart = bool(below) and lines[number + 1] > lines[number] + 1
        is_too_wide = len(trimmed(row)) > max(map(len, below), default=len(row))
        is_too_narrow = (filled(row) == 1 < width and bool(row[0])) or (stands_apart and len(row) < width)
        if verdicts[-1] is FirstRow.HEADER and (is_too_wide or is_too_narrow) and below:
            titles = number + 1
        elif verdicts[-1] is FirstRow.HEADER:
            is_set_off = number > 0 and lines[number] > lines[number - 1] + 1
            if is_set_off or all(filled(above) != filled(row) for above in rows[titles:number]):
                return number, FirstRow.HEADER
        else:
            fits = filled(row) > 1 if request.ragged else filled(row) == width
            is_data = verdicts[-1] is FirstRow.DATA and fits and not stands_apart
            if is_data or (number > titles and filled(row) == filled(rows[number - 1]) == width):
                break
    if request.header:
        headers = (number for number in top[titles:] if filled(rows[number]) > 1 or rows[number] == ["", "0"])
        return next(headers, 0), FirstRow.HEADER
    return titles, verdicts[titles] if titles < len(verdicts) else FirstRow.DATA
