"""Reads analogy questions, as text or as a spreadsheet saves them."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import not_

from cw2v._util.arrays import PathLike
from cw2v._util.files import text_lines
from cw2v.errors import FormatError
from cw2v.tables import Request
from cw2v.tables.delimiter import guess_delimiter
from cw2v.tables.header import TITLES, filled, trimmed
from cw2v.tables.remedies import without_options
from cw2v.tables.text import TextTable
from cw2v.tables.words import plain_name

STEMS = ("word", "term", "column", "col", "v")
HEADERS = [
    *([stem + mark for mark in marks] for stem in STEMS for marks in ("0123", "1234", "abcd")),
    *map(str.split, ("a b c d", "a a* b b*", "0 1 2 3", "first second third fourth")),
]
ANSWER_NAMES = ("answer", "expected", "target")
SECTION_NAMES = ("section", "category", "relation", "type")
# Cells that white space splits into four too: with a space after each separator, empty at the end, or quoted.
FOUR_CELLS = re.compile(r'\S+([,;]) +\S+\1 +\S+\1 +\S+|.*\w(,+|;+)|".+"')

Row = tuple[int, list[str]]
"""A line's number, and its words or its one ": section"."""


def is_plain(questions: list[str]) -> bool:
    """Any word can be in a plain file, so punctuation makes a table only if every question has it."""
    if any(len(line.split()) != 4 for line in questions):
        return False
    return len(questions) < 2 or not all(map(FOUR_CELLS.fullmatch, questions))


def word_columns(cells: list[str]) -> list[int] | None:
    """Where the four words are, if these are the names in a header."""
    names = list(map(plain_name, cells))
    for *given, answer in HEADERS:
        for last in (answer, *ANSWER_NAMES):
            if {*given, last} <= set(names):
                return [names.index(name) for name in (*given, last)]
    return None


def table_cells(name: str, lines: list[str], questions: list[str]) -> list[Row]:
    delimiter = guess_delimiter(name, [line for line in questions if not line.startswith('":')], ())
    is_text = delimiter == " " and 2 * sum(line.startswith('"') for line in questions) <= len(questions)
    request = Request(header=False, delimiter=delimiter, quoted=False if is_text else None, comments=False, ragged=True)
    found, rows = list(TextTable(name, ["".join(line + "\n" for line in lines)], request).rows()), []
    margin = min((len(list(takewhile(not_, row))) for _, row in found), default=0)
    for number, row in found:
        cells = trimmed([cell or "" for cell in row[margin:]])
        if cells[0].startswith(":"):
            cells = [" ".join(cells)]
        elif (len(cells) == 1 or delimiter == "\t") and len(words := " ".join(cells).split()) == 4 > len(cells):
            cells = words  # The question is in one cell, or has both tabs and spaces.
        if not cells[0].startswith("#"):
            rows.append((number, cells))
    return rows


def in_named_columns(rows: list[Row]) -> Iterator[Row]:
    """Under a header, which may have titles above it, only the four words and the section count."""
    top = [cells for _, cells in rows[:TITLES]]
    first = next((at for at, cells in enumerate(top) if word_columns(cells)), None)
    if first is None or any(filled(cells) >= 4 for cells in top[:first]):
        yield from rows
        return
    header = rows[first][1]
    columns, names = word_columns(header) or [], list(map(plain_name, header))
    section_column, section = next((names.index(name) for name in SECTION_NAMES if name in names), None), ""
    yield from (row for row in rows[:first] if row[1][0].startswith(":"))
    for number, cells in rows[first + 1 :]:
        if cells[0].startswith(":") or len(cells) > len(header):
            yield number, cells
        elif cells != header:
            cells = cells + [""] * (len(header) - len(cells))
            if section_column is not None and cells[section_column] not in ("", section):
                section = cells[section_column]
                yield number, [":" + section]
            yield number, [cells[column] for column in columns]


def read_questions(path: PathLike, encoding: str) -> list[tuple[str, list[list[str]]]]:
    lines = ["" if line.lstrip().startswith("#") else line for line in text_lines(path, encoding)]
    questions = [line for line in map(str.strip, lines) if line and not line.startswith(":")]
    rows: Iterable[Row]
    if is_plain(questions):
        numbered = [(number, line) for number, line in enumerate(map(str.strip, lines), 1) if line]
        rows = [(number, [line] if line.startswith(":") else line.split()) for number, line in numbered]
    else:
        with without_options():
            rows = in_named_columns(table_cells(str(path), lines, questions))
    sections: list[tuple[str, list[list[str]]]] = [("questions", [])]
    for number, words in rows:
        if len(words) == 1 and words[0].startswith(":"):
            sections.append((words[0][1:].strip(), []))
        elif len(words) == 4 and all(words):
            sections[-1][1].append(words)
        else:
            raise FormatError(
                f"{path}, line {number}: expected four words or ': section', found {lines[number - 1]!r:.80}. Mend or "
                "delete the line; a table with more columns needs a header that names the words a, b, c and d"
            )
    if not any(questions for _, questions in sections):
        raise FormatError(f"{path} has no analogy questions")
    return sections if sections[0][1] else sections[1:]
