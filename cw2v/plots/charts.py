"""What each plot shows, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cw2v._util.arrays import Array
from cw2v._util.extras import needs_extra
from cw2v.vectors.search import unit

MOST_POINTS = {"pca": 200_000, "tsne": 50_000}
MOST_FOR_SKLEARN = 250  # More get the t-SNE of `tsne`, whose grid pays only for many points.
MOST_LABELS = 150  # More cannot all be read in a picture.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b4173", "#8c6d31", "#555555")
SHAPES = (("o", "circle"), ("s", "square"), ("^", "triangle-up"), ("D", "diamond"), ("X", "x"))
MUTED, MARKER_PEN = "#8fb4d0", "#fff1b8"
MOST_GROUPS = len(COLOURS) * len(SHAPES)


@dataclass
class Series:
    name: str | None
    points: Array
    labels: list[str] = field(default_factory=list)
    joined: bool = False
    muted: bool = False


@dataclass
class Lookup:
    """What a page can say about a map's keys. A key is its place in `keys`, where the map's points come first."""

    keys: list[str]
    titles: dict[int, str]
    arrows: list[tuple[int, int]]
    order: list[int]
    """The points, by their claim to a label."""
    neighbours: Array
    """A row for each of the first in `order`: the model's nearest keys, then the map's. -1 is none."""
    cosines: Array
    in_model: int
    """How many in each row are the model's."""
    model_size: int
    caveat: str


@dataclass
class Chart:
    """All its text is plain, and must be shown as it is."""

    series: list[Series]
    x_title: str
    y_title: str
    title: str | None = None
    arrows: list[tuple[Array, Array]] = field(default_factory=list)
    is_map: bool = False
    """On a map both axes have one scale, and their numbers mean nothing."""
    marked: list[int] = field(default_factory=list)
    """Points that are set apart and always labelled. Points are numbered through all the series."""
    spare: list[int] = field(default_factory=list)
    """If there are too many points to label all, these get a label where there is room, in this order."""
    lookup: Lookup | None = None

    @property
    def points(self) -> Array:
        return np.concatenate([series.points for series in self.series])

    @property
    def labels(self) -> list[str]:
        return [label for series in self.series for label in series.labels]

    def style(self, number: int) -> tuple[str, tuple[str, str]]:
        return (MUTED, SHAPES[0]) if self.series[number].muted else style(number)

    @property
    def labelled(self) -> bool:
        return sum(len(series.labels) for series in self.series) <= MOST_LABELS


def style(number: int) -> tuple[str, tuple[str, str]]:
    """A series' colour, and its marker by matplotlib's and by plotly's name."""
    return COLOURS[number % len(COLOURS)], SHAPES[number // len(COLOURS) % len(SHAPES)]


def check_method(method: str, points: int) -> None:
    if method not in MOST_POINTS:
        raise ValueError(f"method must be 'pca' or 'tsne', not {method!r}")
    if not 1 <= points <= MOST_POINTS[method]:
        raise ValueError(f"{method} plots from 1 to {MOST_POINTS[method]:,} keys, not {points:,}")


def project(vectors: Array, method: str) -> tuple[Array, str, str]:
    """Points on a plane for the vectors, and a title for each axis."""
    from cw2v.plots.tsne import spread_out

    check_method(method, len(vectors))
    centred = vectors.astype(np.float64)
    centred -= centred.mean(axis=0)
    _, spread, axes = np.linalg.svd(np.linalg.qr(centred, mode="r"), full_matrices=False)
    points = centred @ axes[:2].T
    points *= np.sign(points[np.abs(points).argmax(axis=0), range(points.shape[1])])  # The same on any BLAS.
    points = np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
    if method == "tsne" and len(points) > 3 and points[:, 0].any():
        start = points / points[:, 0].std() * 1e-4
        if len(points) > MOST_FOR_SKLEARN:
            return spread_out(vectors, start), "t-SNE 1", "t-SNE 2"
        with needs_extra("plot"):
            from sklearn.manifold import TSNE
        tsne = TSNE(perplexity=min(30, (len(points) - 1) / 3), init=start, random_state=0)
        return tsne.fit_transform(centred), "t-SNE 1", "t-SNE 2"
    first, second = np.pad(spread, (0, 1))[:2] ** 2 / ((spread**2).sum() or 1)
    return points, f"PC 1 ({first:.0%} of variance)", f"PC 2 ({second:.0%} of variance)"


def map_chart(
    vectors: Array,
    labels: Sequence[str],
    groups: Sequence[tuple[str | None, Sequence[int]]],
    arrows: Sequence[tuple[int, int]],
    method: str,
    title: str | None,
) -> Chart:
    """`groups` and `arrows` refer to rows of `vectors`."""
    points, x_title, y_title = project(unit(vectors), method)
    series = [Series(name, points[list(rows)], [labels[row] for row in rows]) for name, rows in groups if rows]
    return Chart(series, x_title, y_title, title, [(points[a], points[b]) for a, b in arrows], is_map=True)


def loss_chart(losses: Sequence[float], title: str | None = None) -> Chart:
    if not len(losses):
        raise ValueError("there is no loss to plot: these vectors have no training history")
    points = np.column_stack([np.arange(1, len(losses) + 1), losses])
    return Chart([Series(None, points, joined=True)], "epoch", "mean loss per example", title)
