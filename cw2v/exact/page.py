"""A page that shows each step from a text to its vectors. Every number on it comes from the library."""

from importlib import resources
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, PathLike
from cw2v._util.atomic import check_writable, writing
from cw2v._util.extras import needs_extra
from cw2v._util.text import printable
from cw2v.corpus import CorpusLike, as_corpus
from cw2v.exact.softmax import SoftmaxWord2Vec, Step
from cw2v.exact.table import CountTable, label
from cw2v.formats.endings import check_ending
from cw2v.plots.charts import Chart, Series, loss_chart, project

MOST_WORDS = 500
SHOWN = 20  # Rows or columns of a table, and units of a layer.


def grid(rows: list[str], columns: list[str], values: Array, total: tuple[int, int] | None = None) -> dict[str, Any]:
    """A table for the template, cut to what can be read."""
    shown = values[: 2 * SHOWN, :SHOWN]
    return {
        "columns": columns[:SHOWN],
        "rows": list(zip(rows, shown.tolist(), strict=False)),
        "largest": float(np.abs(shown).max()) or 1,
        "whole": bool((shown == shown.round()).all()),
        "cut_from": None if shown.shape == (total or values.shape) else total or values.shape,
    }


def count_grid(table: CountTable) -> dict[str, Any]:
    names = [label(name) for name in table.rows[: 2 * SHOWN]]
    return grid(names, list(map(str, table.columns)), table.sparse[: 2 * SHOWN, :SHOWN].toarray(), table.shape)


def layer(names: list[str], values: Array, x: int, height: int) -> list[dict[str, Any]]:
    """The diagram's units: the most active ones, in their own order."""
    units = np.sort(np.argsort(-np.abs(values), kind="stable")[:SHOWN])
    gap = min(56, height / len(units))
    top = (height - gap * (len(units) - 1)) / 2 + 30
    return [{"unit": u, "name": names[u], "value": values[u], "x": x, "y": top + gap * i} for i, u in enumerate(units)]


def diagram(net: SoftmaxWord2Vec, step: Step, names: list[list[str]]) -> dict[str, Any]:
    height = 30 * min(max(net.shape), SHOWN)
    values = step.input, step.hidden, step.prediction
    layers = [layer(*parts, height) for parts in zip(names, values, (170, 420, 670), strict=True)]
    links = [
        (a, b, weights[a["unit"], b["unit"]], left is layers[1] or bool(a["value"]))
        for left, right, weights in zip(layers, layers[1:], (net.input_weights, net.output_weights), strict=False)
        for a in left
        for b in right
    ]
    return {"height": height + 40, "layers": layers, "links": links}


def before_training(net: SoftmaxWord2Vec, examples: Any, outputs: list[str]) -> dict[str, Any]:
    """The windows, the tables and one step from the first weights."""
    windows, words = net.counts.windows, list(map(str, net.words))
    centres = np.flatnonzero(windows.is_centre)
    around = np.arange(-net.config.window, net.config.window + 1)
    spelt = np.array([*words, "·"], dtype=object)[windows.ids[centres[: 2 * SHOWN, None] + around]]
    # The example with the most varied target teaches the most. An early one has its words in view.
    step, example = max(
        ((net.step(example), example) for example in examples[:SHOWN]),
        key=lambda pair: (pair[0].input_gradient.any(), np.count_nonzero(pair[0].target)),
    )
    units = [f"h{unit + 1}" for unit in range(net.shape[1])]
    results = np.column_stack([step.scores, step.prediction, step.target, step.score_gradient])
    inputs = net.input_weights, step.input_gradient, step.new_input_weights
    output_layer = net.output_weights, step.output_gradient, step.new_output_weights
    return {
        "offsets": around.tolist(),
        "windows": spelt.tolist(),
        "window_count": len(centres),
        "matrix": count_grid(net.counts.matrix),
        "tally": count_grid(net.counts.tally),
        "diagram": diagram(net, step, [words, units, outputs]),
        "example": label(example),
        "step": step,
        "input": grid(["x"], words, step.input[None]),
        "hidden": grid(["h"], units, step.hidden[None]),
        "results": grid(outputs, ["score u", "prediction p", "target t", "gradient g"], results),
        "input_weights": [grid(words, units, matrix) for matrix in inputs],
        "output_weights": [grid(outputs, units, matrix.T) for matrix in output_layer],
    }


def after_training(net: SoftmaxWord2Vec, examples: Any, outputs: list[str]) -> dict[str, Any]:
    from cw2v.plots.picture import inline_svg

    steps = [net.step(example) for example in examples[: 2 * SHOWN]]
    observed, predicted = np.array([s.target for s in steps]), np.array([s.prediction for s in steps])
    has_target = np.repeat(observed.reshape(len(steps), -1, net.shape[0]).any(axis=2), net.shape[0], axis=1)
    names, total = [label(example) for example in examples[: 2 * SHOWN]], (len(examples), len(outputs))
    pairs = np.column_stack([observed[has_target], predicted[has_target]])
    diagonal = Series(None, np.array([[0, 0], [1, 1]]) * pairs.max(), joined=True)
    words = list(map(printable, net.words))
    plane = (net.input_weights, "h1", "h2") if net.shape[1] == 2 else project(net.input_weights, "pca")
    scale = {"largest": float(pairs.max()), "whole": False}
    return {
        "loss_chart": inline_svg(loss_chart(net.losses)) if net.losses else "",
        "observed": grid(names, outputs, observed, total) | scale,
        "predicted": grid(names, outputs, predicted * has_target, total) | scale,
        "gap": np.abs(pairs[:, 0] - pairs[:, 1]).max(),
        "fit_chart": inline_svg(Chart([diagonal, Series(None, pairs[:5000])], "observed", "predicted")),
        "vectors": grid(words, [f"h{unit + 1}" for unit in range(net.shape[1])], net.input_weights),
        "map": inline_svg(Chart([Series(None, plane[0], words)], plane[1], plane[2], is_map=True)),
    }


def explain(sentences: CorpusLike, path: PathLike, **settings: Any) -> SoftmaxWord2Vec:
    """Train `SoftmaxWord2Vec(sentences, **settings)`, and write one self-contained HTML page about it."""
    check_ending(path, "a web page", (".html", ".htm"))
    check_writable(path)
    with needs_extra("plot"):
        import jinja2
        import matplotlib  # noqa: F401  (Missing, it should fail before the training does its work.)
    corpus = as_corpus(sentences)
    if len(corpus.table) > MOST_WORDS:
        raise ValueError(f"a page can explain up to {MOST_WORDS} distinct words, not {len(corpus.table):,}")
    net = SoftmaxWord2Vec(corpus, **settings | {"epochs": 0})
    examples = net.words if net.config.sg else net.counts.tally.rows
    heads = [f" ({offset:+})" for offset in net.counts.windows.offsets] if net.shape[2] > net.shape[0] else [""]
    outputs = [f"{word}{head}" for head in heads for word in net.words]
    content = before_training(net, examples, outputs)
    net.train(settings.get("epochs"))
    content |= after_training(net, examples, outputs)
    template = resources.files("cw2v.exact").joinpath("page.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    with writing(path) as file:
        file.write(page.render(content, net=net, config=net.config, corpus=corpus).encode(errors="replace"))
    return net
