"""Writes a map as one page to explore, which needs no network. The page's own files are beside this one."""

import html
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from cw2v._util.text import counted
from cw2v.plots.charts import Chart, Lookup

SCRIPTS = ("state.js", "labels.js", "paint.js", "panel.js", "controls.js")  # They share one scope, in this order.


def page_data(chart: Chart, lookup: Lookup) -> dict[str, Any]:
    points = chart.points
    points = (points - (points.min(axis=0) + points.max(axis=0)) / 2) / (np.ptp(points, axis=0).max() or 1)
    groups = []
    for number, series in enumerate(chart.series):
        colour, (_, shape) = chart.style(number)
        groups.append({"name": series.name, "size": len(series.points), "colour": colour, "shape": shape})
    return {
        "x": points[:, 0].round(6).tolist(),
        "y": (-points[:, 1]).round(6).tolist(),
        "groups": groups,
        "marked": chart.marked,
        "arrows": lookup.arrows,
        "keys": lookup.keys,
        "titles": lookup.titles,
        "order": lookup.order,
        "neighbours": lookup.neighbours.tolist(),
        "inModel": lookup.in_model,
        "thousandths": (lookup.cosines.astype(float) * 1000).round().astype(int).tolist(),
    }


def write_page(chart: Chart, lookup: Lookup, path: Path) -> None:
    def read(name: str) -> str:
        return files(__name__).joinpath(name).read_text(encoding="utf-8")

    data = json.dumps(page_data(chart, lookup), ensure_ascii=False, separators=(",", ":"))
    count = counted(len(lookup.order), "key")
    page = Template(read("page.html")).substitute(
        title=html.escape(chart.title or f"A map of {count}"),
        about=html.escape(f"{count} on the map, {lookup.model_size:,} in the model. {lookup.caveat}"),
        style=read("page.css"),
        data=data.replace("<", "\\u003c"),  # No key can then end the element that holds it.
        script="\n".join(map(read, SCRIPTS)),
    )
    path.write_text(page, encoding="utf-8", errors="replace")
