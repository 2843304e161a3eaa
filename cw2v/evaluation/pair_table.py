"""Reads rated pairs of words from a table."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cw2v.errors import TableError
from cw2v.tables import Column, Request, Table, TableReader, Widths
from cw2v.tables.numbers import Numbers
from cw2v.tables.table import as_list
from cw2v.tables.words import NUMERIC

NAME_THE_SCORE = "name it with score= (--score)"


def read_pairs(
    source: Any, request: Request, score: Column, is_key: Callable[[str], bool]
) -> tuple[str, list[tuple[str, str, float]]]:
    """The table's name, and (word, word, score) for each row."""
    reader = TableReader(source, replace(request, columns=[score], is_key=is_key))
    table, pairs = reader.table, list[tuple[str, str, float]]()
    if table.is_empty:
        raise TableError(f"{table.name} has no pairs: expected two words and a score on each line")
    if len(table.content) < 3:
        raise table.question("expected two words and a score", "give delimiter= (--delimiter), if that is the cause")
    column = choose_score(table) if score is None else table.find(score)
    first, second = choose_words(table, column, is_key)
    numbers = Numbers("a score", "correct it, or name another column with score= (--score)")
    are_further_cells_spare = table.names is None and score is not None and column > second  # As each rater's score.
    widths = Widths(fewer=table.names is not None or are_further_cells_spare, more=are_further_cells_spare)
    for batch in reader.batches([first, second, column], widths):
        words = [list(map(str, as_list(cells))) for cells in batch.columns[:2]]
        pairs += zip(words[0], words[1], numbers.read(batch, batch.columns[2]).tolist(), strict=True)
    numbers.check()
    reader.report({"word": first, "other word": second, "score": column})
    return table.name, pairs


def is_mostly_numbers(table: Table, column: int) -> bool:
    cells = table.sampled(column)
    return 2 * sum(bool(NUMERIC.fullmatch(cell)) for cell in cells) >= len(cells)


def choose_score(table: Table) -> int:
    """The only column of numbers, or the last of three."""
    numeric = [column for column in table.content if is_mostly_numbers(table, column)]
    if len(numeric) > 1 or len(table.content) > 3:
        numeric = [column for column in numeric if column != table.content[0] or not table.is_row_id(column)]
    named = [column for column in numeric if table.plain_names[column] in ("score", "similarity", "rating")]
    if len(table.content) == 3 and len(numeric) != 1:
        return (named or table.content)[-1]
    if len(named or numeric) != 1:
        raise table.question("which column has the scores?", NAME_THE_SCORE)
    return (named or numeric)[0]


def choose_words(table: Table, score: int, is_key: Callable[[str], bool]) -> tuple[int, int]:
    """The columns that are named as words, or else the two with the most known keys."""
    others = [column for column in table.content if column != score]
    named = [column for column in others if re.fullmatch(r"(word|w|term|node|item)[12ab]", table.plain_names[column])]
    words = named if len(named) == 2 else [column for column in others if not is_mostly_numbers(table, column)]
    if len(words) < 2:
        words = others if len(others) == 2 else [column for column in others if not table.is_row_id(column)]
    if len(words) < 2:
        raise table.question("expected two columns of words beside the scores", NAME_THE_SCORE)
    known = {column: table.known_keys(column, is_key) for column in words}
    first, second, *rest = sorted(words, key=lambda column: -known[column])
    if rest and known[rest[0]] > max(1, known[second] / 2):
        raise table.question("which two columns have the words?", "name them word1 and word2 in a header")
    return min(first, second), max(first, second)
