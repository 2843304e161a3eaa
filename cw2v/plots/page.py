"""Draws a chart with plotly, as a page that needs no network."""

import html
import math
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cw2v.plots.charts import MARKER_PEN, Chart
from cw2v.plots.label_layout import place_labels

TYPICAL_CANVAS = np.array([1000, 600])  # pixels; labels are laid out for this size
BUTTONS = [
    "toImage",
    "zoom2d",
    "pan2d",
    "resetScale2d",
]  # Not plotly's full set, of which one uploads the data.
CONFIG = {"displaylogo": False, "scrollZoom": True, "responsive": True, "modeBarButtons": [BUTTONS]}
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<body style="max-width: 1000px; margin: auto; font-family: system-ui, sans-serif">
<h1 style="margin: 14px 14px 0; font-size: 18px; overflow-wrap: anywhere">{title}</h1>
{figure}
</body>
</html>
"""


def plain(text: str | None) -> str | None:
    """plotly reads tags and entities in text, and TeX between dollars where MathJax is loaded."""
    return text and html.escape(text, quote=False).replace("$", "&#36;")


def make_figure(chart: Chart) -> Any:
    figure = go.Figure()
    for number, series in enumerate(chart.series):
        colour, (_, symbol) = chart.style(number)
        figure.add_scatter(
            x=series.points[:, 0],
            y=series.points[:, 1],
            name=plain(series.name) or "",
            showlegend=series.name is not None,
            mode="lines+markers" if series.joined else "markers",
            marker={"color": colour, "symbol": symbol, "size": 8 if chart.labelled else 5},
            hovertext=list(map(plain, series.labels)),
            hoverinfo="text+name" if series.labels else "x+y",
        )
    arrows = [
        {"x": end[0], "y": end[1], "ax": start[0], "ay": start[1], "axref": "x", "ayref": "y", "text": ""}
        | {"arrowhead": 2, "arrowcolor": "#aaaaaa", "arrowwidth": 1.2, "standoff": 5, "startstandoff": 5}
        for start, end in chart.arrows
    ]
    figure.update_layout(
        template="simple_white",
        title=plain(chart.title),
        xaxis_title=chart.x_title,
        yaxis_title=chart.y_title,
        margin={"t": 60 if chart.title else 30, "l": 60, "r": 30, "b": 50},
        annotations=arrows + label_annotations(chart),
    )
    if chart.is_map:
        figure.update_layout(dragmode="pan", yaxis_scaleanchor="x")
        figure.update_xaxes(showticklabels=False, ticks="").update_yaxes(showticklabels=False, ticks="")
    elif chart.x_title == "epoch":
        epochs = len(chart.points)
        step = whole_step(epochs)
        figure.update_xaxes(tickvals=sorted({1, *range(step, epochs + 1, step)}), tickformat=",d")
    return figure


def whole_step(count: int) -> int:
    """A round step that gives no more ticks than a phone has room for."""
    power = 10 ** max(0, math.floor(math.log10(count / 6)))
    return next(step * power for step in (1, 2, 5, 10) if count <= 6 * step * power)


def label_annotations(chart: Chart) -> list[dict[str, Any]]:
    labels = chart.labels
    shown = list(range(len(labels))) if chart.labelled else chart.marked
    if not shown:
        return []
    points = np.concatenate([series.points for series in chart.series if series.labels])
    scale = 0.85 * (TYPICAL_CANVAS / np.maximum(np.ptp(points, axis=0), 1e-9)).min()
    pixels = (points - (points.min(axis=0) + points.max(axis=0)) / 2) * scale + TYPICAL_CANVAS / 2
    labels, points = [labels[point] for point in shown], points[shown]
    offsets, is_far = place_labels(
        pixels[shown], np.array([(7.5 * len(label), 15) for label in labels]), TYPICAL_CANVAS
    )
    return [
        {"x": x, "y": y, "ax": dx, "ay": -dy, "text": plain(label), "borderpad": 0, "standoff": 4}
        | {"arrowhead": 0, "arrowwidth": 0.6, "arrowcolor": "#999999" if far else "rgba(0,0,0,0)"}
        | ({"font": {"weight": "bold"}, "bgcolor": MARKER_PEN} if point in chart.marked else {})
        for point, label, (x, y), (dx, dy), far in zip(shown, labels, points, offsets, is_far, strict=True)
    ]


def save_figure(figure: Any, path: Path, kind: str) -> None:
    """The title is a heading, which wraps on a narrow screen as plotly's would not."""
    title = figure.layout.title.text or f"{figure.layout.yaxis.title.text.capitalize()}, by epoch"
    untitled = go.Figure(figure).update_layout(title=None, margin={"t": 30, "r": 15}, font_size=13)
    drawn = untitled.to_html(config=CONFIG, include_plotlyjs=True, full_html=False, default_height="min(85vh, 110vw)")
    path.write_text(PAGE.format(title=title, figure=drawn), encoding="utf-8")
