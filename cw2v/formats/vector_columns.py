"""Chooses a table's column of keys, and those of its vectors."""

import re
import warnings

from cw2v.formats.word2vec_layout import WHOLE_NUMBER, is_number
from cw2v.tables import Table
from cw2v.tables.words import count_up

KEY_NAMES = {"key", "word", "words", "token", "term", "node", "item", "id", "name"}
NUMBERED = re.compile(r"(\D*)(\d{1,9})")
NOT_VECTORS = "this is not a cw2v model or a file of vectors"
KEY_AND_NUMBERS = "give each row a key and then numbers"
ROWS = 50  # Enough to tell what a column holds.


def as_number(cell: str) -> float:
    return float(cell.strip(' "').replace(",", "."))


def are_column_numbers(first: list[str], below: list[list[str]]) -> bool:
    """Whether a row such as word,0,1,2 is a header. A vector could be 0, 1, 2 too, but not above fractions."""
    labels = [cell.lower() for cell in first if not is_number(cell)]
    numbers = [as_number(cell) for cell in first if is_number(cell)]
    # A spreadsheet may have respelt 1 as 1.0, and a damaged cell does not make the row a vector.
    starts = (0, 1) if labels else (0,)
    in_place = max(sum(number == at for at, number in enumerate(numbers, start)) for start in starts)
    if not numbers or in_place < len(numbers) - (len(numbers) > 4):
        return False
    has_fractions = any(is_number(cell) and not WHOLE_NUMBER.fullmatch(cell) for row in below for cell in row)
    least = 3 if not labels else 4 if KEY_NAMES.isdisjoint(labels) else 1
    return not first[0] or (has_fractions and len(numbers) >= least)


def choose_key(table: Table, names: list[str], used: list[int], texts: list[int]) -> int:
    named = [column for column, name in enumerate(names) if name in KEY_NAMES]
    index = [column for column in table.row_labels if column in used and not count_up(table.sampled(column))]
    # A column of a series that looks like text is more likely to hold bad numbers.
    texts = [column for column in texts if not NUMBERED.fullmatch(names[column])] or texts[:1]
    choices = (
        [column for column in named if names[column] == "key"]
        or [column for column in named if column in texts]
        or sorted({*named, *texts, *index})
    )
    if len(choices) > 1:
        listed = ", ".join(map(table.label, choices[:8]))
        raise table.question(f"the keys could be in any of the columns {listed}", "name one 'key' in a header line")
    labelled = [column for column, name in enumerate(names) if name and not NUMBERED.fullmatch(name)]
    if not choices and len(labelled) == 1 and len(names) > 2:
        return labelled[0]
    return (choices or used)[0]


def choose_vector(table: Table, names: list[str], others: list[int], texts: list[int]) -> list[int]:
    """A series such as v0, v1, ... if there is one, and otherwise every column of numbers."""
    series = {column: match for column in others if (match := NUMBERED.fullmatch(names[column]))}
    if len({match[1] for match in series.values()}) != 1 or 2 * len(series) < len(others):
        return [column for column in others if column not in texts]
    columns = sorted(series, key=lambda column: int(series[column][2]))
    if not count_up([str(int(series[column][2])) for column in columns]):
        raise table.question("the numbers in its header skip or repeat", "number the vector's columns one by one")
    return columns


def choose_columns(table: Table) -> tuple[int, list[int]]:
    names = [str(name).lower() for name in table.names or [""] * table.width]
    names = [f"{as_number(name):g}" if is_number(name) else name for name in names]
    cells = [[row[column] for row in table.sample[:ROWS] if any(row[column:][:1])] for column in range(table.width)]
    used = [column for column in range(table.width) if names[column] or cells[column]]
    lists = [column for column in used if table.unit == "row" and cells[column] and cells[column][0].startswith("[")]
    lists = [column for column in lists if names[column] != "key" and is_number(cells[column][0][1:-1].split(", ")[0])]
    texts = [column for column in used if 2 * sum(map(is_number, cells[column])) < len(cells[column])]
    if len(texts) == len(used) and not lists:
        raise table.question(NOT_VECTORS, KEY_AND_NUMBERS)
    key = choose_key(table, names, used, [column for column in texts if column not in lists])
    fractional = [c for c in used if c not in texts and not all(map(WHOLE_NUMBER.fullmatch, cells[c]))]
    others = [column for column in used if column != key and (column not in table.row_labels or column in fractional)]
    vector = [column for column in lists if names[column] == "vector"] or lists
    if len(vector) > 1:
        raise table.question("several columns hold lists", "name one 'vector'")
    if not (vector := vector or choose_vector(table, names, others, texts)):
        raise table.question(NOT_VECTORS, KEY_AND_NUMBERS)
    unused = sorted(set(others) - set(vector))
    if not lists and (doubtful := [column for column in unused if column in fractional]):
        problem = f"is column {table.label(doubtful[0])} part of the vector?"
        raise table.question(problem, "name it as the vector's other columns are named, or remove it")
    if unused:
        warnings.warn(f"{table.name}: ignored the columns {', '.join(map(table.label, unused[:8]))}", stacklevel=6)
    return key, vector
