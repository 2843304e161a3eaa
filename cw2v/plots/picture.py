"""Draws a chart with matplotlib."""

import contextlib
import io
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cw2v.plots.charts import MARKER_PEN, Chart
from cw2v.plots.label_layout import fit_labels, place_labels


class NotebookFigure(Figure):
    """A figure that a notebook shows without pyplot, whose global state a library should leave alone."""

    def _repr_png_(self) -> bytes:
        self.savefig(png := io.BytesIO(), format="png")
        return png.getvalue()


def fonts_for(text: str) -> list[str]:
    """matplotlib's own font, then installed ones for the characters that it lacks."""
    families, missing = [], set(map(ord, text))
    fonts = sorted(font_manager.fontManager.ttflist, key=lambda f: (f.name != "DejaVu Sans", f.name, f.weight))
    for font in fonts:
        if not missing:
            break
        if font.style == "normal" and font.weight in (400, 500) and not font.name.startswith("Last Resort"):
            with contextlib.suppress(OSError, RuntimeError):  # Removed since it was listed, or bitmaps only.
                if found := missing & font_manager.get_font(font.fname).get_charmap().keys():
                    families.append(font.name)
                    missing -= found
    return families or ["DejaVu Sans"]


def make_figure(chart: Chart) -> Any:
    labels = chart.labels
    if not chart.labelled:
        labels = [labels[point] for point in chart.marked + chart.spare]
    names = [series.name for series in chart.series if series.name is not None]
    family = fonts_for("".join([*labels, *names, chart.title or "", "0"]))
    plain: dict[str, Any] = {"parse_math": False, "usetex": False, "fontfamily": family}
    size = (7, 4.2) if not chart.is_map else (9, 6.5) if 0 < len(labels) <= 60 else (12, 9)
    figure = NotebookFigure(figsize=size, dpi=120, layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot(xlabel=chart.x_title, ylabel=chart.y_title)
    axes.set_title(chart.title or "", **plain)
    axes.spines[["top", "right"]].set_visible(False)
    handles, texts = [], []
    marker_size = float(np.clip(200 / sum(len(series.points) for series in chart.series) ** 0.5, 1.5, 6))
    for number, series in enumerate(chart.series):
        colour, (marker, _) = chart.style(number)
        line, marker = (
            "-" if series.joined else "",
            "" if series.joined and len(series.points) > 60 else marker,
        )
        drawn = axes.plot(*series.points.T, marker=marker, ls=line, color=colour, ms=marker_size, mew=0)
        drawn[0].set_zorder(0.5 if series.muted else 2)
        handles += drawn if series.name is not None else []
        for point, label in zip(series.points, series.labels if chart.labelled else [], strict=False):
            texts.append(axes.annotate(label, point, (0, 0), textcoords="offset pixels", size=10, **plain))
    if not chart.labelled:
        for point, label in zip(chart.points[chart.marked], labels, strict=False):
            texts.append(axes.annotate(label, point, (0, 0), textcoords="offset pixels", size=10, **plain))
    if chart.marked:
        x, y = chart.points[chart.marked].T
        axes.scatter(x, y, s=70, facecolors="none", edgecolors="black", zorder=2.5)
        for marked in [texts[point] for point in chart.marked] if chart.labelled else texts:
            marked.set(weight="bold", bbox={"facecolor": MARKER_PEN, "linewidth": 0, "pad": 1}, zorder=4)
    for start, end in chart.arrows:
        arrow = {"arrowstyle": "-|>", "color": "#aaaaaa", "lw": 0.9, "shrinkA": 4, "shrinkB": 4}
        axes.annotate("", tuple(end), tuple(start), arrowprops=arrow, zorder=1)
    if names:
        columns, scale = -(-len(names) // 40), 6 / marker_size
        legend = figure.legend(
            handles,
            ["-"] * len(names),
            loc="outside right upper",
            frameon=False,
            ncols=columns,
            markerscale=scale,
        )
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, **plain)  # Given to `legend`, a name such as "_a" would be dropped.
    if chart.is_map:
        axes.set(xticks=[], yticks=[])
        axes.margins(0.1 if chart.labelled else 0.05 if labels else 0.02)
        axes.set_aspect("equal", adjustable="datalim")
    else:
        if chart.x_title == "epoch":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            if len(chart.series[0].points) > 200:  # Most of the fall comes in the first few.
                axes.set_xscale("log")
        axes.grid(alpha=0.25)
    if texts:
        spread_labels(figure, axes, texts)
    if chart.spare and not chart.labelled:
        add_spare_labels(figure, axes, chart, texts, plain)
    return figure


def add_spare_labels(figure: Any, axes: Any, chart: Chart, texts: list[Any], plain: dict[str, Any]) -> None:
    figure.draw_without_rendering()
    font, measure = font_manager.FontProperties(family=plain["fontfamily"], size=8), figure.canvas.get_renderer()
    labels, points = chart.labels, chart.points[chart.spare]
    labels = [labels[point] for point in chart.spare]
    sizes = np.array([(measure.get_text_width_height_descent(label, font, False)[0], 15) for label in labels])
    taken = [text.get_window_extent().get_points() - axes.bbox.min for text in texts]
    taken += [
        point + np.array([[-8], [8]]) - axes.bbox.min for point in axes.transData.transform(chart.points[chart.marked])
    ]
    pixels = axes.transData.transform(points) - axes.bbox.min
    backing = {"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0}
    for number, offset in fit_labels(pixels, sizes, axes.bbox.size, taken):
        text = axes.annotate(labels[number], points[number], offset * 72 / figure.dpi, textcoords="offset points")
        text.set(size=8, ha="center", va="center", in_layout=False, bbox=backing, **plain)


def spread_labels(figure: Figure, axes: Any, texts: list[Any]) -> None:
    for text in texts:
        text.set(in_layout=False, ha="center", va="center")
    figure.draw_without_rendering()
    points = axes.transData.transform([text.xy for text in texts])
    sizes = np.array([text.get_window_extent().size for text in texts])
    offsets, is_far = place_labels(points - axes.bbox.min, sizes, axes.bbox.size)
    for text, offset, far in zip(texts, offsets * 72 / figure.dpi, is_far, strict=True):
        text.anncoords, text.xyann = "offset points", offset
        if far:
            edge = (0.5 - 0.5 * offset / np.abs(offset).max()).tolist()  # Where the label faces its point.
            leader = {"arrowstyle": "-", "color": "#999999", "lw": 0.5, "shrinkA": 0, "shrinkB": 2}
            axes.annotate("", text.xy, edge, textcoords=text, arrowprops=leader, zorder=1)


def save_figure(figure: Any, path: Path, kind: str) -> None:
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # Text stays text, and can be searched.
        figure.savefig(path, format=kind)
