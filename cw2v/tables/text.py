"""Tables of text, as programs and spreadsheets save them and as people type them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from cw2v._util.files import content_suffix
from cw2v._util.threads import ordered_map
from cw2v.errors import TableError
from cw2v.tables.cells import arrow_is_worthwhile, with_gaps
from cw2v.tables.comments import TAG, Comments
from cw2v.tables.delimiter import guess_delimiter, whole_rows
from cw2v.tables.header import TITLES, FirstRow, Row, find_header, trimmed, usual_width
from cw2v.tables.networkx import edge_delimiter, without_dicts
from cw2v.tables.splitting import LONGEST_ROW, MARKED, Rows, Splitter
from cw2v.tables.table import SAMPLE, Batch, Request, Table, Widths
from cw2v.tables.words import NO_VALUE, are_numbers, count_up

BLOCK = 1 << 20  # characters
FEWEST = TITLES + 2  # rows, to tell a layout from
PREAMBLE = re.compile(rf'(?:(?:{MARKED.pattern}.*|"?sep=."?|```\w*|[ \t;,]*)\n)*+')
MATRIX_MARKET = re.compile(r"%+\s*MatrixMarket", re.IGNORECASE)
COLUMN_NUMBER = re.compile(r"\d\d?")  # Unlike a name, it may match any cell by chance.
HEADER_REMEDY = "Is that a header? Pass header=True or False (--header 1 or 0)"


def whole_lines(name: str, pieces: Iterable[str]) -> Iterator[str]:
    """Blocks that end with a line."""
    block = ""
    for piece in pieces:
        block += piece
        if len(block) >= BLOCK:
            cut = block.rfind("\n") + 1
            if len(block) - cut > LONGEST_ROW:
                raise TableError(f"{name} has a line of over {LONGEST_ROW:,} characters")
            if cut:
                yield block[:cut]
                block = block[cut:]
    if block:
        yield block


class TextTable(Table):
    """Its layout is told from its first rows."""

    unit = "line"

    def __init__(self, name: str, pieces: Iterable[str], request: Request) -> None:
        self.name, self.names, self.width = name, None, 0
        self._sample: list[Row] = []
        self._header_line: str | None = None
        self._first_line = 1
        self._blocks = whole_lines(name, pieces)
        head = ""
        while (block := next(self._blocks, "")) and PREAMBLE.fullmatch(head := head + block):
            if len(head) > LONGEST_ROW:
                raise TableError(f"{name} has no row in its first {LONGEST_ROW:,} characters")
        if head.startswith("```"):  # Copied from a page, with its code fence.
            head = re.sub(r"\n```\s*\Z", "\n", head)
        top = PREAMBLE.match(head)[0]  # type: ignore[index]
        self.preamble = top.split("\n")[:-1]
        lines = head[len(top) :].split("\n", SAMPLE)[:-1]
        self.is_matrix = bool(MATRIX_MARKET.match(head)) or content_suffix(name) == ".mtx"
        if self.is_matrix and lines:  # The matrix's size, which is no row of it.
            self.preamble.append(lines.pop(0))
            request = replace(request, header=False, delimiter=" ", comments=True)
        if request.attribute and (delimiter := edge_delimiter([*self.preamble, *lines])):
            head, self._blocks = without_dicts(name, head, self._blocks, request.attribute)
            lines = head[len(PREAMBLE.match(head)[0]) :].split("\n", SAMPLE)[:-1]  # type: ignore[index]
            request = replace(request, header=False, delimiter=request.delimiter or delimiter, quoted=False)
            self.names, self.names_are_a_comment = ["source", "target", request.attribute], True
        self._request = request
        self._splitter = Splitter(name, self._delimiter(lines), request.quoted)
        self.is_spaced = self._splitter.delimiter == " "
        head, lines = self._with_enough_rows(head)
        self._lay_out(lines)
        self._blocks = chain([head.split("\n", self._first_line - 1)[-1]], self._blocks)

    @property
    def sample(self) -> list[Row]:
        return self._sample

    @property
    def _has_blank_rows(self) -> bool:
        return self._request.keeps_gaps and self.width == 1

    def _delimiter(self, lines: list[str]) -> str:
        hints = [found[1] for line in self.preamble[:1] if (found := re.fullmatch(r'"?sep=([^"])"?', line))]  # Excel's
        if self._request.delimiter in ("", '"', "\n", "\r"):
            raise ValueError(f"{self._request.delimiter!r} cannot be the delimiter")
        named = [column for column in self._request.columns if not COLUMN_NUMBER.fullmatch(str(column))]
        wanted = () if self._request.header is False else named
        rows = [line for line in lines if TAG.match(line) or not MARKED.match(line)]
        rows = rows if self._request.quoted is False else whole_rows(rows)
        unmarked = [line for line in rows if line and not MARKED.match(line)]
        tags = [line for line in (*self.preamble, *lines) if TAG.match(line)]
        return self._request.delimiter or "".join(hints) or guess_delimiter(self.name, unmarked or tags, wanted)

    def _with_enough_rows(self, head: str) -> tuple[str, list[str]]:
        """The start of the text, and its lines up to the end of a row. Long cells or an open quote make it longer."""
        start, count, splitter = len(self.preamble), SAMPLE, replace(self._splitter, is_comment=lambda *_: True)
        while True:
            *lines, after = head.split("\n", start + count)
            rows = splitter.rows("\n".join([*lines[start:], ""]), start + 1, is_last=False)
            if sum(any(map(str.strip, row)) for row in rows.cells) >= FEWEST:
                return head, lines[: len(lines) - rows.rest.count("\n")]
            if after:
                count *= 4
            elif more := "".join(islice(self._blocks, 1 + len(head) // BLOCK)):
                head += more
            else:
                return head, lines

    def _split(self, lines: list[str], first_line: int, splitter: Splitter) -> tuple[list[Row], list[int]]:
        """The rows that are not empty, and their lines."""
        padding = " \t" if splitter.delimiter == " " else ""  # At a line's end it is no cell, as "" is.
        rows = splitter.rows("".join(line.rstrip(padding) + "\n" for line in lines), first_line)
        cells = ([cell.strip() for cell in row] for row in rows.cells)
        kept = [(row, line) for row, line in zip(cells, rows.lines, strict=True) if any(row)][:SAMPLE]
        return [row for row, _ in kept], [line for _, line in kept]

    def _cells(self, line: str) -> Row:
        rows, _ = self._split([line], 0, replace(self._splitter, is_comment=None))
        return rows[0] if rows else []

    def _lay_out(self, lines: list[str]) -> None:
        """Find the first row, the names and the width."""
        request, splitter, start = self._request, self._splitter, len(self.preamble)
        unmarked, _ = self._split(lines[start:], start + 1, replace(splitter, is_comment=lambda *_: True))
        comments = Comments(self.name, lines, unmarked, self._cells, splitter.leaves_a_cell_open, request)
        marked = [line for line in self.preamble if MARKED.match(line)]
        commented_names = comments.names_in(marked[-1]) if marked else None
        for at, line in enumerate(self.preamble):
            if TAG.match(line) and splitter.leaves_a_cell_open(line) and comments.is_row(line, at + 1, True):
                start = at  # The lines after it are in its cell.
                break
        while start and not commented_names and not self.is_matrix and comments.is_row(lines[start - 1], start, True):
            start -= 1
        if request.comments is not False:
            splitter.is_comment = lambda line, number: not comments.is_row(line, number)
        rows, numbers = self._split(lines[start:], start + 1, splitter)
        if not rows:
            self._first_line = start + 1
            return
        titles, first = find_header(rows, numbers, splitter.delimiter, request)
        if commented_names and first is not FirstRow.HEADER:
            titles, first, self.names, self.names_are_a_comment = 0, FirstRow.DATA, commented_names, True
        if first is FirstRow.UNCLEAR:
            raise TableError(f"{self.name}, line {numbers[titles]} is {rows[titles]!r:.100}. {HEADER_REMEDY}")
        self.may_have_header = first is FirstRow.DATA_IF_IT_RECURS
        self._first_line, self._sample = numbers[titles], rows[titles:]
        self._top_line = lines[numbers[titles] - 1]
        if first is FirstRow.HEADER:
            self._take_header(lines[numbers[titles] - 1])
            self._first_line = numbers[titles + 1] if titles + 1 < len(rows) else len(lines) + 1
            if request.keeps_gaps:  # `rows` has no empty ones, and the first may be.
                self._first_line = numbers[titles] + "".join(rows[titles]).count("\n") + 1
        self._set_width()

    def _take_header(self, line: str) -> None:
        names, *rows = self._sample
        if any(len(name) > 1 and not are_numbers([name]) for name in names):  # As `cat *.csv` repeats it.
            self._header_line, rows = line, [row for row in rows if row != names]
        self.names, self._sample = names, rows
        labels = self.sampled(0)
        is_one_short = bool(rows) and all(len(trimmed(row)) == len(names) + 1 for row in rows)
        is_from_r = line.startswith('"') or (self._splitter.delimiter in " \t" and count_up(["0", *labels]))
        if is_one_short and is_from_r and len(set(labels)) == len(labels):
            self.names = ["", *names]  # R's write.table has no name for its row labels.

    def _set_width(self) -> None:
        """Empty last cells are no columns, but a column may be empty in the first rows."""
        usual = usual_width(self._sample)
        if self.names is None:
            self.width = max(len(trimmed(row)) for row in self._sample if len(row) == usual)
        else:
            used = usual_width([trimmed(row) for row in self._sample])
            self.names = self.names[: max(len(trimmed(self.names)), used)]
            self.width = len(self.names)
        self._splitter.width = self.width
        self._splitter.numeric = [column for column in range(min(self.width, 100)) if self.holds_numbers(column)]

    def _without_headers(self, block: str) -> str:
        if self._header_line is None or self._header_line + "\n" not in block:
            return block
        return re.sub(f"(?m)^\ufeff?{re.escape(self._header_line)}$", "", block)

    def _split_blocks(self, columns: list[int] | None) -> Iterator[Rows | Batch]:
        """Each block as a batch of these columns, if it is regular, and otherwise as rows."""
        blocks: Iterator[str] = map(self._without_headers, filter(None, self._blocks))
        first = list(islice(blocks, 2))
        blocks, is_large = chain(first, blocks), len(first) > 1
        by_arrow = columns is not None and arrow_is_worthwhile(is_large) and (is_large or not self.holds_vectors)
        by_arrow = by_arrow and not self._has_blank_rows  # It would skip them.

        def split(block: str) -> tuple[str, Any, Any]:
            if columns is None:
                return block, None, None
            if by_arrow:
                cells, lines = self._splitter.arrow_columns(block, columns) or (None, None)
                return block, cells, lines
            return block, self._splitter.plain_columns(block, columns), None

        line, rest = self._first_line, ""
        for block, cells, lines in ordered_map(split, blocks, None if by_arrow and is_large else 1):
            if cells and not rest:
                yield Batch(self, range(line, line + len(cells[0])) if lines is None else lines + line, cells)
                line += len(cells[0]) if lines is None else block.count("\n")
            else:
                block = rest + block
                yield (rows := self._splitter.rows(block, line, is_last=False))
                line, rest = line + block.count("\n") - rows.rest.count("\n"), rows.rest
        if rest:
            yield self._splitter.rows(rest, line)

    def _expect_vectors(self, numbers: list[int]) -> None:
        """Spaces are part of a key, unless the first row shows that they pad the cells."""
        splitter, top = self._splitter, self._top_line.split(self._splitter.delimiter)
        splitter.trims = splitter.delimiter == " " or any(cell != cell.strip() for cell in top[not self.names :])
        splitter.decimal = "," if any("," in "".join(self.sampled(column)) for column in numbers[:10]) else "."

    def batches(self, columns: list[int], widths: Widths) -> Iterator[Batch]:
        if self.holds_vectors:
            self._expect_vectors(columns[1:])
        gaps = [NO_VALUE | {""} if not self.holds_vectors and self.holds_numbers(c) else {""} for c in columns]
        for part in self._split_blocks(columns):
            batch = part if isinstance(part, Batch) else self._batch(part, columns, widths)
            batch.columns = list(map(with_gaps, batch.columns, gaps, strict=False))  # Vectors are one column.
            yield batch

    def _batch(self, rows: Rows, columns: list[int], widths: Widths) -> Batch:
        self._check_quotes(rows, columns)
        cells, lines, needed = rows.cells, rows.lines, max(columns) + 1
        if self._has_blank_rows:
            cells = [row or [""] for row in cells]
        if set(map(len, cells)) != {self.width} or needed > self.width:
            least = needed if widths.fewer else max(needed, self.width)
            kept = []
            for number, row in enumerate(cells):
                is_short, is_long = len(row) < least, any(map(str.strip, row[max(needed, self.width) :]))
                if is_short and not any(map(str.strip, row)):
                    continue
                if is_short or (is_long and not widths.more):
                    raise TableError(
                        f"{self.name}, line {lines[number]}: expected {max(needed, self.width)} cells, "
                        f"found {row!r:.100}; {widths.remedy}"
                    )
                kept.append(number)
            cells, lines = [cells[number] for number in kept], [lines[number] for number in kept]
        lines = lines if isinstance(lines, range) else np.array(lines, dtype=np.int64)
        return Batch(self, lines, [self._splitter.trimmed(map(itemgetter(column), cells)) for column in columns])

    def _check_quotes(self, rows: Rows, columns: list[int] | None) -> None:
        """Programs that write tabs seldom quote. Elsewhere a cell that is used must not have lost a quote."""
        for line, column in rows.unclosed:
            if self._splitter.delimiter != "\t" and (columns is None or column in columns):
                raise TableError(
                    f"{self.name}, line {line}: a quotation mark is not closed. Close it, or pass quoted=False "
                    "(--quoted 0) if quotes are ordinary text in this file"
                )

    def rows(self) -> Iterator[tuple[int, list[Any]]]:
        for part in self._split_blocks(None):
            assert isinstance(part, Rows)
            self._check_quotes(part, None)
            for line, row in zip(part.lines, part.cells, strict=True):
                if any(cells := [cell.strip() or None for cell in row]):
                    yield line, cells
