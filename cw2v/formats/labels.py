"""Reads files of `key label label ...` lines."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from cw2v.arrays import Key, PathLike
from cw2v.errors import FormatError
from cw2v.formats.delimited import read_rows

Labels: TypeAlias = PathLike | Mapping[Key, Any]
"""A file, or a dict from each key to its label or to a list or set of them."""

KEY_HEADING = re.compile(r"(node|vertex|item)?[ _]?(id)?|key|name|word", re.IGNORECASE)
LABEL_HEADING = re.compile(r"(labels?|class(es)?|category|group|community|tags?|target)[ _]?\d*", re.IGNORECASE)


def as_labels(labels: Labels, find_key: Callable[[str], Key | None], encoding: str) -> dict[Key, list[Any]]:
    """Each key's distinct labels. `find_key` gives the known key that some text stands for, or None."""
    rows: Iterable[tuple[Key, Any]] = (
        labels.items() if hasattr(labels, "items") else file_rows(labels, find_key, encoding)
    )
    found: dict[Key, dict[Any, None]] = {}
    for key, names in rows:
        several = isinstance(names, Iterable) and not isinstance(names, str | bytes)
        found.setdefault(key, {}).update(dict.fromkeys(names if several else [names]))
    return {key: list(names) for key, names in found.items() if names}


def file_rows(path: Any, find_key: Callable[[str], Key | None], encoding: str) -> list[tuple[Key, list[str]]]:
    rows, found = list(read_rows(path, None, encoding)), []
    key_column, label_columns = 0, []
    for number, (_, names) in enumerate(rows[:5]):  # A title may stand above the header.
        keys = [i for i, name in enumerate(names) if name and KEY_HEADING.fullmatch(name)]
        labels = [i for i, name in enumerate(names) if LABEL_HEADING.fullmatch(name)]
        if keys and (labels or keys[0] == number == 0) and find_key(names[0]) is None:
            # Under a header of two names, a row may still run on with further labels.
            key_column, label_columns = keys[0], labels if len(names) > 2 else []
            del rows[: number + 1]
            break
    for line, fields in rows:
        if len(fields) <= key_column or not (text := fields[key_column]):
            raise FormatError(f"{path}, line {line}: expected a key and its labels, found {fields!r:.80}")
        columns = [i for i in range(len(fields)) if i != key_column and (i in label_columns or not label_columns)]
        found.append((text if (key := find_key(text)) is None else key, [fields[i] for i in columns if fields[i]]))
    if not any(names for _, names in found):
        raise FormatError(f"{path} has no labels: expected a key and its labels on each line")
    return found
