"""Plots. A chart is described once, in `charts`, and drawn by matplotlib, by plotly or as a map to explore."""

from pathlib import Path
from typing import Any

from cw2v._util.arrays import PathLike
from cw2v._util.atomic import check_writable, replacing
from cw2v._util.extras import needs_extra
from cw2v.plots.charts import Chart

SUFFIXES = (".png", ".svg", ".pdf", ".html")


def check_plot_path(path: PathLike | None) -> None:
    if path is not None:
        if Path(path).suffix.lower() not in SUFFIXES:
            raise ValueError(f"cannot draw {path}: end the name with one of {', '.join(SUFFIXES)}")
        check_writable(path)


def is_page(path: PathLike | None) -> bool:
    return path is not None and Path(path).suffix.lower() == ".html"


def draw(chart: Chart, path: PathLike | None, interactive: bool = False) -> Any:
    """The figure, which is plotly's for an .html path or if `interactive`, and otherwise matplotlib's."""
    from cw2v.plots.explorer import write_page

    check_plot_path(path)
    kind = "html" if interactive else "png"
    if path is not None:
        kind = Path(path).suffix.lower()[1:]
    with needs_extra("plot"):
        if kind == "html":
            from cw2v.plots.page import make_figure, save_figure
        else:
            from cw2v.plots.picture import make_figure, save_figure
    figure = make_figure(chart)
    if path is not None:
        with replacing(path) as temporary:
            if kind == "html" and chart.lookup:
                write_page(chart, chart.lookup, temporary)
            else:
                save_figure(figure, temporary, kind)
    return figure
