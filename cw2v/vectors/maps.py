"""Chooses and groups the keys of a plot."""

from collections.abc import Iterable, Mapping
from typing import Any

from cw2v._util.arrays import Key
from cw2v._util.text import printable
from cw2v.plots.charts import MOST_GROUPS, Chart, map_chart


def groups_by_label(wv: Any, keys: Any, labels: dict[Key, list[Any]]) -> dict[Any, list[Key]]:
    """By first label, largest group first. Groups past the number of distinct markers become one."""
    if isinstance(keys, Mapping):
        raise ValueError("give groups or labels, not both")
    if not any(key in wv for key in labels):
        raise ValueError("none of the labelled keys has a vector")
    groups: dict[Any, list[Key]] = {}
    for key in (key for key in labels if key in wv) if keys is None else wv._several(keys):
        groups.setdefault(labels.get(key, ["(no label)"])[0], []).append(key)
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    if len(ranked) > MOST_GROUPS:
        ranked[MOST_GROUPS - 1 :] = [("(other)", [key for _, rest in ranked[MOST_GROUPS - 1 :] for key in rest])]
    return dict(ranked)


def vector_map(
    wv: Any,
    keys: Any,
    pairs: Iterable[tuple[Key, Key]],
    labels: dict[Key, list[Any]] | None,
    method: str,
    title: str | None,
) -> Chart:
    arrows = [(wv.get_index(start), wv.get_index(end)) for start, end in pairs]
    if labels is not None:
        keys = groups_by_label(wv, keys, labels)
    elif keys is None:
        keys = [] if arrows else wv.index_to_key[:100]
    groups: list[tuple[str | None, list[int]]]
    if isinstance(keys, Mapping):
        groups = [(printable(name), wv._rows(group).tolist()) for name, group in keys.items()]
    else:
        groups = [(None, wv._rows(keys).tolist())]
    groups += [(None, [arrow[side] for arrow in arrows]) for side in (0, 1)]
    places: dict[int, int] = {}  # A key is drawn once, in its first group.
    for number, (name, rows) in enumerate(groups):
        groups[number] = name, [places.setdefault(row, len(places)) for row in rows if row not in places]
    names = [printable(wv.index_to_key[row]) for row in places]
    arrows = [(places[start], places[end]) for start, end in arrows]
    return map_chart(wv.vectors[list(places)], names, groups, arrows, method, title)
