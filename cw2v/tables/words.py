"""What a cell's text suggests: a number, a gap, or the name of a column."""

import re
from collections.abc import Iterable

NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,:/ TZ+-]*(?:[eE][-+]?\d+)?")  # Dates too.
NO_VALUE = frozenset(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "\\N"])
"""What programs write for a gap. Among words these are words: NA is also Namibia."""
ITEM = re.compile(r"""'([^'\\]*)'|"([^"\\]*)"|(-?\d+)""")
LIST = re.compile(rf"\[\s*(?:(?:{ITEM.pattern})(?:[,\s]+|(?=\])))*+\]")

# These match a name as `plain_name` spells it.
ROW_NUMBER = re.compile(r"|#|unnamed\d+|indexlevel\d+")
PLACEHOLDER = re.compile(r"(column|col|c|f|v|x)?\d+")
USUAL_NAME = re.compile(
    r"(source|src|from|start|head|origin|parent|target|tgt|dst|dest|destination|to|end|tail|child"
    r"|node|vertex|protein|gene|numeric|id|index|key|name|word|user|customer|session|invoice|item|product|movie|sku"
    r"|weight|score|rating|label|labels|class|classes|category|group|community|tags?|timestamp|date"
    r"|neighbou?rs)"
    r"(node|vertex)?(id|no|name)?[12abuv]?|[uv]|column\d+"
)


def plain_name(name: object) -> str:
    """In lower case, without spaces or punctuation between its words."""
    return re.sub(r"[\s_.:-]", "", str(name).lower())


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether some cells hold numbers or dates, and the others are gaps."""
    filled = [cell for cell in cells if cell and cell not in NO_VALUE]
    return bool(filled) and all(map(NUMERIC.fullmatch, filled))


def count_up(cells: list[str]) -> bool:
    """Whether these are whole numbers that rise by one, as row numbers do."""
    if not cells or not cells[0].isdecimal() or len(cells[0]) > 18:
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def listed_items(cell: object) -> list[str] | None:
    """The items of text such as ['a', 'b'] or [1 2], as which pandas writes a list or an array to a CSV file."""
    if isinstance(cell, str) and cell.startswith("[") and LIST.fullmatch(cell):
        return list(map("".join, ITEM.findall(cell)))
    return None
