"""Tells comments from rows whose first cell starts with # or %, as hashtags do."""

import re
from collections.abc import Callable
from itertools import zip_longest

from cw2v.errors import TableError
from cw2v.tables.header import Row, has_usual_names, names_found, usual_width
from cw2v.tables.splitting import MARKED
from cw2v.tables.table import Request
from cw2v.tables.words import NO_VALUE, are_numbers

TAG = re.compile(r"[#%][^ ]")  # As a hashtag starts, and also a row that was commented out.


class Comments:
    """Judges a marked line by the unmarked `rows` among a table's first `lines`."""

    def __init__(
        self,
        name: str,
        lines: list[str],
        rows: list[Row],
        split: Callable[[str], Row],
        runs_on: Callable[[str], bool],
        request: Request,
    ) -> None:
        self._name, self._split, self._runs_on, self._request = name, split, runs_on, request
        below = rows[1:] or rows  # The first may be a header.
        self._width, self._seen = usual_width(below), {cell for row in rows for cell in row}
        self._numeric = [column for column, cells in enumerate(zip_longest(*below, fillvalue="")) if are_numbers(cells)]
        tagged = [split(line) for line in lines if TAG.match(line)]
        self._has_tags = any(TAG.match(cell) for row in rows + tagged for cell in row[1:])

    def names_in(self, line: str) -> Row | None:
        """The names of the columns, if a comment gives them, as in SNAP's files and those of numpy.savetxt."""
        names, marked, wanted = self._split(line.lstrip(" #%")), self._split(line), self._request.columns
        if not names or len(names) != self._width or self._request.header is False:
            return None
        if names_found(marked, wanted) > names_found(names, wanted):
            return marked
        is_usual = has_usual_names(names) and not any(map(str.isdigit, names))
        is_heading = self._width > 3 and names != line.lstrip(" #%").split() and self._is_above_numbers(names)
        return names if is_usual or is_heading or names_found(names, wanted) else None

    def _is_above_numbers(self, names: Row) -> bool:
        above = [names[column] for column in self._numeric if column < len(names)]
        return len(above) > 1 and not any(are_numbers([name]) or name in NO_VALUE | {""} for name in above)

    def is_row(self, line: str, number: int, is_on_top: bool = False) -> bool:
        request = self._request
        if request.comments or not (MARKED if request.comments is False else TAG).match(line):
            return False
        if TAG.match(line) and self._runs_on(line):  # Its own cells cannot tell.
            if request.comments is False:
                return True
            raise self._question(line, number)
        cells = self._split(line)
        if request.is_key and request.comments is None:
            return request.is_key(cells[0])
        if self._width and len(cells) != self._width and not request.ragged:
            return False
        if any(column < len(cells) and not are_numbers([cells[column]]) for column in self._numeric):
            return False
        if request.comments is False or self._has_tags or any(map(TAG.match, cells[1:])):
            return True
        is_prose = cells == line.split() and not self._numeric and self._seen.isdisjoint(cells)
        if is_on_top and (is_prose or len(cells) == 1):
            return False
        raise self._question(line, number)

    def _question(self, line: str, number: int) -> TableError:
        return TableError(
            f"{self._name}, line {number}: is {line!r:.60} a comment or a row? "
            "Pass comments=True or False (--comments 1 or 0)"
        )
