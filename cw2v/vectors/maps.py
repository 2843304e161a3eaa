"""Chooses and groups the keys of a map, and finds what its page says about them."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, Key
from cw2v._util.text import printable
from cw2v.plots.charts import MOST_FOR_SKLEARN, MOST_GROUPS, MOST_LABELS, Chart, Lookup, map_chart
from cw2v.vectors.search import nearest_rows, take

NEIGHBOURS, NEAREST_DRAWN = 10, 3
NO_LABEL = "(no label)"
MOST_SEARCHED = 20_000  # For more keys, t-SNE and the search for their neighbours would take minutes.
MOST_SPARE = 2000  # By then a picture is full.
CAVEATS = {
    "tsne": "Laid out by t-SNE: near points are mostly alike, but long distances mean little.",
    "pca": "Laid out by PCA, which keeps only two directions: near points need not be alike.",
}


def has_text(name: Any) -> bool:
    """A table's missing title is None or NaN."""
    return name is not None and not (isinstance(name, float) and np.isnan(name)) and bool(str(name).strip())


def groups_by_label(wv: Any, keys: Any, labels: dict[Key, list[Any]]) -> dict[Any, list[Key]]:
    """By first label, largest group first. Groups past the number of distinct markers become one."""
    known = [key for key in labels if wv.has_index_for(key)]
    keys = known if keys is None else wv._several(keys)
    if not known and not any(key in labels and key in wv for key in keys):
        raise ValueError("none of the labelled keys has a vector")
    groups: dict[Any, list[Key]] = {}
    for key in dict.fromkeys(keys):
        groups.setdefault(labels.get(key, [NO_LABEL])[0], []).append(key)
    ranked = sorted(groups.items(), key=lambda group: (group[0] == NO_LABEL, -len(group[1])))
    if len(ranked) > MOST_GROUPS:
        ranked[MOST_GROUPS - 1 :] = [("(other)", [key for _, rest in ranked[MOST_GROUPS - 1 :] for key in rest])]
    return dict(ranked)


def commonest_first(wv: Any, rows: Array) -> Array:
    """Places in `rows`. Vectors without counts are taken to be in order of frequency, as most files are."""
    counts = np.zeros(len(rows)) if wv.counts is None else np.append(wv.counts, 0)[np.minimum(rows, len(wv))]
    return np.lexsort((rows, -counts.astype(float)))


def top_keys(wv: Any, top: int | None) -> list[Key]:
    if top is None:
        return []
    if not isinstance(top, Integral) or top < 1:
        raise ValueError(f"top must be a whole number, 1 or more, not {top!r}")
    return [wv.index_to_key[row] for row in commonest_first(wv, np.arange(len(wv)))[:top].tolist()]


def look_up(
    wv: Any, rows: Array, extra: Array | None, order: list[int], vectors: Array
) -> tuple[list[Key], Array, Array]:
    """The neighbours that are not among `rows`; all neighbours as places in the two together, or -1; and their cosines.

    After the model's nearest come the map's, so that there is always one to go on to.
    """
    asked = np.array(order[:MOST_SEARCHED])
    near, cosines = nearest_rows(wv.vectors, rows[asked], np.arange(len(wv)), min(NEIGHBOURS, len(wv) - 1), extra)
    outside = np.setdiff1d(near[near >= 0], rows)
    place_of = np.full(max(len(wv), rows.max() + 1) + 1, -1)
    place_of[np.concatenate([rows, outside])] = np.arange(len(rows) + len(outside))
    near = place_of[near]
    if len(outside):
        drawn, drawn_cosines = nearest_rows(vectors, asked, np.arange(len(rows)), min(NEAREST_DRAWN, len(rows) - 1))
        drawn[(drawn[:, :, None] == near[:, None]).any(axis=2)] = -1
        near, cosines = np.hstack([near, drawn]), np.hstack([cosines, drawn_cosines])
    return [wv.index_to_key[row] for row in outside.tolist()], near, np.nan_to_num(cosines).clip(-1, 1)


def vector_map(
    wv: Any,
    keys: Any,
    pairs: Iterable[tuple[Key, Key]],
    labels: dict[Key, list[Any]] | None,
    method: str | None,
    title: str | None,
    *,
    top: int | None = None,
    highlight: Any = None,
    names: Mapping[Key, Any] | None = None,
    for_page: bool = False,
) -> Chart:
    arrows, commonest = [(start, end) for start, end in pairs], top_keys(wv, top)
    groups: list[tuple[str | None, list[Any]]] = []
    if isinstance(keys, Mapping):
        if labels is not None:
            raise ValueError("give groups or labels, not both")
        groups = [(printable(name), wv._several(group)) for name, group in keys.items()]
    elif keys is not None:
        groups = [(None, wv._several(keys))]
    given, ends = [key for _, group in groups for key in group], [key for arrow in arrows for key in arrow]
    marked = wv._several(highlight) if highlight is not None else [*(given if top else []), *ends]
    if labels is not None:
        chosen = None if keys is None and not top else given + commonest
        groups = [(printable(name), group) for name, group in groups_by_label(wv, chosen, labels).items()]
    elif keys is None and not arrows and not top:
        groups = [(None, wv.index_to_key[:100])]
    groups += [(None, ends[0::2]), (None, ends[1::2]), (None, marked)]
    groups += [("(other)" if isinstance(keys, Mapping) else None, commonest)]

    asked = [key for _, group in groups for key in group]
    found, extra = wv._locate(asked)
    row_of = dict(zip(asked, found.tolist(), strict=True))
    places: dict[int, int] = {}  # A key is drawn once, in its first group.
    for number, (name, group) in enumerate(groups):
        groups[number] = (
            name,
            [places.setdefault(row_of[key], len(places)) for key in group if row_of[key] not in places],
        )
    rows = np.array(list(places), dtype=np.int64)
    key_of = {row: wv.index_to_key[row] if row < len(wv) else key for key, row in row_of.items()}
    shown = [key_of[row] for row in places]
    titles = {} if names is None else {key: printable(name) for key, name in names.items() if has_text(name)}
    joined = [(places[row_of[start]], places[row_of[end]]) for start, end in arrows]
    if method is None:
        method = "tsne" if (top or for_page) and MOST_FOR_SKLEARN < len(rows) <= MOST_SEARCHED else "pca"
    texts = [titles.get(key) or printable(key) for key in shown]
    vectors = take(wv.vectors, rows, extra)
    if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
        raise ValueError(f"the vector of {shown[is_finite.argmin()]!r} has NaN or infinity, and cannot be drawn")
    chart = map_chart(vectors, texts, groups, joined, method, title)
    chart.series[-1].muted = bool(groups[-1][1])
    for series in chart.series:
        series.muted |= labels is not None and series.name == NO_LABEL

    first = list(dict.fromkeys(places[row_of[key]] for key in marked))
    order = list(dict.fromkeys(first + commonest_first(wv, rows).tolist()))
    if len(first) < len(rows):  # If all are set apart, none is.
        chart.marked = first[:MOST_LABELS]
    if top or chart.marked:
        chart.spare = order[len(chart.marked) : MOST_SPARE]
    if for_page:
        outside, near, cosines = look_up(wv, rows, extra, order, vectors)
        known = shown + outside
        titled = {place: titles[key] for place, key in enumerate(known) if key in titles}
        about = min(NEIGHBOURS, len(wv) - 1), len(wv), CAVEATS[method]
        chart.lookup = Lookup(list(map(printable, known)), titled, joined, order, near, cosines, *about)
    return chart
