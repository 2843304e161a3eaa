"""Chooses and groups the keys of a plot."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from cw2v._util.arrays import Key
from cw2v._util.text import printable
from cw2v.plots.charts import MOST_GROUPS, Chart, map_chart
from cw2v.vectors.search import take


def groups_by_label(wv: Any, keys: Any, labels: dict[Key, list[Any]]) -> dict[Any, list[Key]]:
    """By first label, largest group first. Groups past the number of distinct markers become one."""
    if isinstance(keys, Mapping):
        raise ValueError("give groups or labels, not both")
    known = [key for key in labels if wv.has_index_for(key)]
    keys = known if keys is None else wv._several(keys)
    if not known and not any(key in labels and key in wv for key in keys):
        raise ValueError("none of the labelled keys has a vector")
    groups: dict[Any, list[Key]] = {}
    for key in keys:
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
    arrows = [(start, end) for start, end in pairs]
    if labels is not None:
        keys = groups_by_label(wv, keys, labels)
    elif keys is None:
        keys = [] if arrows else wv.index_to_key[:100]
    groups: list[tuple[str | None, list[Any]]]
    if isinstance(keys, Mapping):
        groups = [(printable(name), wv._several(group)) for name, group in keys.items()]
    else:
        groups = [(None, wv._several(keys))]
    groups += [(None, [arrow[side] for arrow in arrows]) for side in (0, 1)]
    asked = [key for _, group in groups for key in group]
    found, extra = wv._locate(asked)
    row_of = dict(zip(asked, found.tolist(), strict=True))
    places: dict[int, int] = {}  # A key is drawn once, in its first group.
    for number, (name, group) in enumerate(groups):
        rows = [row_of[key] for key in group]
        groups[number] = name, [places.setdefault(row, len(places)) for row in rows if row not in places]
    shown = {row: wv.index_to_key[row] if row < len(wv) else key for key, row in row_of.items()}
    names = [printable(shown[row]) for row in places]
    arrows = [(places[row_of[start]], places[row_of[end]]) for start, end in arrows]
    vectors = take(wv.vectors, np.array(list(places), dtype=np.int64), extra)
    return map_chart(vectors, names, groups, arrows, method, title)
