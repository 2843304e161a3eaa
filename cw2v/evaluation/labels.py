"""Reads the labels of keys from a table."""

import re
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cw2v._util.arrays import Key
from cw2v.errors import TableError
from cw2v.tables import Column, Request, Table, TableReader
from cw2v.tables.frames import is_frame
from cw2v.tables.words import NO_VALUE, listed_items

type Labels = Any
"""A table, or a dict from each key to its label or to a list or set of them."""

# These match names as `Table.plain_names` spells them.
KEY_NAME = re.compile(r"(node|vertex|item)(id)?|id|key|name|word")
LABEL_NAME = re.compile(r"(label|class|category|group|community|tag|target)(?:s|es)?\d*")
FLAGS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}


def as_labels(
    labels: Labels, find_key: Callable[[str], Key | None], request: Request, key: Column = None, label: Any = None
) -> dict[Key, list[Any]]:
    """Each key's distinct labels. `find_key` gives the known key that some text stands for, or None."""
    is_mapping = hasattr(labels, "items") and not is_frame(labels)
    if is_mapping and (key, label) != (None, None):
        raise ValueError("key= and label= choose the columns of a table, but the labels are a dict")
    rows: Iterable[tuple[Key, Any]] = (
        labels.items() if is_mapping else table_rows(labels, find_key, request, key, label)
    )
    found: dict[Key, dict[Any, None]] = {}
    for name, values in rows:
        found.setdefault(name, {}).update(dict.fromkeys(several(values)))
    return {name: list(values) for name, values in found.items() if values}


def several(values: Any) -> Iterable[Any]:
    return values if isinstance(values, Iterable) and not isinstance(values, str | bytes) else [values]


def table_rows(
    source: Any, find_key: Callable[[str], Key | None], request: Request, key: Column, label: Any
) -> Iterator[tuple[Key, list[Any]]]:
    def is_key(text: str) -> bool:
        return find_key(text) is not None

    wanted = [] if label is None else list(several(label))
    reader = TableReader(source, replace(request, columns=[key, *wanted], ragged=True, is_key=is_key))
    table, any_label = reader.table, False
    if table.is_empty:
        raise TableError(f"{table.name} has no labels: expected a key and its labels on each line")
    columns = list(map(table.find, wanted))
    key_column = choose_key(table, columns, is_key) if key is None else table.find(key)
    runs_on = False
    if not columns:
        columns, runs_on = choose_labels(table, key_column)
    has_flags = len(columns) > 1 and are_flags(table, columns)
    flag_names = [table.names[column] if table.names else column for column in columns] if has_flags else None
    gaps = NO_VALUE if all(map(table.holds_numbers, columns)) else ()
    for place, (at, *others), cells in reader.rows([key_column, *columns]):
        if len(cells) <= at or (name := cells[at]) is None:
            if any(cell is not None for cell in cells[1:]) and not any(cells[c] for c in others if c < len(cells)):
                continue
            raise place.error(0, f"expected a key and its labels, found {cells!r:.80}")
        if not runs_on and table.names and any(cell is not None for cell in cells[place.table.width :]):
            raise place.error(0, f"expected {place.table.width} cells, found {cells!r:.80}; put quotes round a label")
        values = (
            cells[others[0] :] if runs_on else [cells[column] if column < len(cells) else None for column in others]
        )
        if flag_names:
            values = [flag for flag, value in zip(flag_names, values, strict=True) if FLAGS.get(str(value).lower())]
        values = [one for value in values if value is not None for one in labels_in(value, gaps)]
        any_label = any_label or bool(values)
        if not all(isinstance(one, Hashable) for one in (name, *values)):
            raise place.error(0, f"expected a key and its labels, found {cells!r:.80}")
        yield (name if (known := find_key(str(name))) is None else known), values
    if not any_label:
        raise TableError(f"{table.name} has no labels: expected a key and its labels on each line")
    reader.report({"key": key_column, "label": columns[0]})


def labels_in(cell: Any, gaps: Container[str]) -> Iterable[Any]:
    if (items := listed_items(cell)) is not None:
        return items
    return [] if isinstance(cell, str) and cell in gaps else several(cell)


def are_flags(table: Table, columns: Iterable[int]) -> bool:
    """Whether each column says if a key has one label."""
    return all(cell.lower() in FLAGS for column in columns for cell in table.sampled(column))


def choose_key(table: Table, labels: list[int], is_key: Callable[[str], bool]) -> int:
    """The column that has the most known keys, other than those named as labels."""
    names = table.plain_names
    if table.names is None and not labels:
        return 0
    others = [column for column in table.content if column not in labels]
    if not labels:
        others = [c for c in others if not LABEL_NAME.fullmatch(names[c])] or others[:-1]
    if len(table.content) == 1 or not others:
        others = table.row_labels + others  # As pandas writes a Series.
    if not others:
        raise table.question("it needs a column of keys and one of labels", "name them with key= and label=")
    if len(table.content) == 2 and not table.row_labels:
        named = [column for column in others if KEY_NAME.fullmatch(names[column])]
        return (named or others)[0]
    others = list(dict.fromkeys(others + table.row_labels))
    known = {column: table.known_keys(column, is_key) for column in others}
    best = [column for column in others if 2 * known[column] >= max(known.values())]
    named = [column for column in best if KEY_NAME.fullmatch(names[column])]
    specific = [column for column in named if names[column] != "id" or not table.is_row_id(column)]
    for choice in (specific, named):
        if len(choice) == 1:
            return choice[0]
    if len(named) > 1 or (len(best) > 1 and table.names and table.is_row_id(best[0])):
        raise table.question("which column has the keys?", "name it with key= (--key)")
    return best[0]


def choose_labels(table: Table, key: int) -> tuple[list[int], bool]:
    """The columns of labels, and whether a row may run on with more."""
    others = [column for column in table.content if column != key]
    if table.names is None and are_labels_alike(table):
        return [1], True
    if len(others) == 1:
        return others, others[0] == table.width - 1 > key
    kinds = {column: found[1] for column in others if (found := LABEL_NAME.fullmatch(table.plain_names[column]))}
    if len(set(kinds.values())) == 1:
        return list(kinds), False
    raise table.question("which column has the labels?", "name it, or list several, with label= (--label)")


def are_labels_alike(table: Table) -> bool:
    """Whether the cells after each key are all labels of one kind, and not attributes of several."""
    rows = [[cell for cell in row[1:] if cell] for row in table.sample]
    if 2 * sum(len(set(row)) < len(row) for row in rows) > len(rows):
        return False
    if max(map(len, rows)) < 2 or len(set(map(len, table.sample))) > 1:
        return True
    if are_flags(table, range(1, table.width)):
        return False
    columns = [set(table.sampled(column)) - {""} for column in range(1, table.width)]
    return all(before & after for before, after in pairwise(columns))
