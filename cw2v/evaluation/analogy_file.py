"""Reads analogy questions, as text or as a spreadsheet saves them."""

import csv
import re
from contextlib import suppress

from cw2v._util.arrays import PathLike
from cw2v._util.files import text_lines
from cw2v.errors import FormatError

STEMS = ("word", "term", "column", "col", "v")
HEADERS = [
    *([stem + mark for mark in marks] for stem in STEMS for marks in ("0123", "1234", "abcd")),
    *map(str.split, ("a b c d", "a a* b b*", "0 1 2 3", "first second third fourth")),
]
ANSWER_NAMES = ("answer", "expected", "target")
SECTION_NAMES = ("section", "category", "relation", "type")


def split_line(line: str, delimiter: str | None) -> list[str]:
    """The cells, without the empty ones at the end. With no delimiter, they are the words."""
    if delimiter is None:
        return line.split()
    cells = line.split(delimiter)
    with suppress(csv.Error):  # A quotation mark that is not closed is part of a word.
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True))
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) == 1 and not cells[0].startswith(":"):  # The whole question is in one cell.
        return cells[0].split()
    return cells


def is_split_by(line: str, mark: str) -> bool:
    words = line.split()
    if mark != "\t" and len(words) == 4 and not words[0].endswith(mark):  # Such as "1,000 2,000 3,000 4,000".
        return False
    return line.count(mark) >= 3 and len(split_line(line, mark)) >= 4


def find_delimiter(lines: list[str]) -> str | None:
    """The mark that most questions have between their words, or that all have at their end. None is white space."""
    sample = [line.strip(" ") for line in lines if line.strip() and not line.lstrip(' "').startswith((":", "#"))][:100]
    for mark in "\t;,":
        between = sum(is_split_by(line, mark) for line in sample)
        if 2 * between > len(sample) or (len(sample) > 1 and all(line.endswith(mark) for line in sample)):
            return mark
    return " " if all(line[0] == line[-1] == '"' for line in sample) else None


def word_columns(names: list[str]) -> list[int] | None:
    """Where the four words are, if these are the names in a header."""
    for *given, answer in HEADERS:
        for last in (answer, *ANSWER_NAMES):
            if {*given, last} <= set(names):
                return [names.index(name) for name in (*given, last)]
    return None


def read_questions(path: PathLike, encoding: str) -> list[tuple[str, list[list[str]]]]:
    lines = text_lines(path, encoding)
    delimiter = find_delimiter(lines)
    sections: list[tuple[str, list[list[str]]]] = [("questions", [])]
    columns, width, section_column, is_first = [0, 1, 2, 3], 4, None, True
    for number, line in enumerate(lines, 1):
        cells = split_line(line, delimiter)
        if delimiter == "\t" and len(cells) < width:  # Tabs and spaces can be mixed.
            cells = cells if cells[:1] and cells[0].startswith(":") else line.split()
        if not cells or cells[0].startswith("#") or (number == 1 and re.fullmatch("sep=.", line)):
            continue
        if cells[0].startswith(":"):
            title = " ".join(cells) if delimiter else line.strip()
            sections.append((title[1:].strip(), []))
            continue
        if is_first:
            is_first = False
            names = [re.sub(r"[\s_]", "", cell.lower()) for cell in cells]
            # Outside a table, "a b c d" is a question like any other.
            if (named := word_columns(names)) and (delimiter or names[0].startswith(STEMS[:2])):
                columns, width = named, len(names)
                section_column = next((names.index(name) for name in SECTION_NAMES if name in names), None)
                continue
        cells += [""] * (width - len(cells))
        words = [cells[column] for column in columns]
        if len(cells) > width or not all(words):
            raise FormatError(
                f"{path}, line {number}: expected four words or ': section', found {line!r:.80}. Mend or delete the "
                "line; a table with more columns needs a header that names the words a, b, c and d"
            )
        if section_column is not None and cells[section_column] not in ("", sections[-1][0]):
            sections.append((cells[section_column], []))
        sections[-1][1].append(words)
    if not any(questions for _, questions in sections):
        raise FormatError(f"{path} has no analogy questions")
    return sections if sections[0][1] else sections[1:]
