"""Reads files of `key label label ...` lines."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from cw2v.arrays import Key, PathLike
from cw2v.errors import FormatError
from cw2v.formats.delimited import read_rows

Labels: TypeAlias = PathLike | Mapping[Key, Any]
"""A file, or a dict from each key to its label or to a list or set of them."""

HEADINGS = {"node", "id", "key", "name", "nodeid", "node_id", "node id", "vertex"}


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
    rows = [fields for _, fields in read_rows(path, None, encoding)]
    if rows and rows[0][0].lower() in HEADINGS and find_key(rows[0][0]) is None:
        del rows[0]
    if not any(names for _, *names in rows):
        raise FormatError(f"{path} has no labels: expected a key and its labels on each line")
    return [(text if (key := find_key(text)) is None else key, list(filter(None, names))) for text, *names in rows]
