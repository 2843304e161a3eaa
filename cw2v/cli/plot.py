"""`cw2v plot`."""

from argparse import Namespace
from typing import Any

from cw2v._util.arrays import Key
from cw2v.cli.common import add_command, check_output, positive, say
from cw2v.cli.names import add_names, read_names
from cw2v.cli.tables import add_label_columns, add_layout, layout
from cw2v.cli.vectors import add_vectors, load_vectors, typed_key
from cw2v.evaluation.labels import as_labels
from cw2v.formats.gensim_file import is_pickle
from cw2v.formats.model_file import reading_model_file
from cw2v.plots import check_plot_path, draw
from cw2v.plots.charts import MOST_POINTS, loss_chart
from cw2v.tables import Request
from cw2v.vectors.keyed_vectors import KeyedVectors


def register(commands: Any) -> None:
    parser = add_command(commands, "plot", plot)
    add_vectors(parser)
    parser.add_argument("keys", nargs="*", metavar="KEY", help="(default: the first 100, without --top or --labels)")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=".html to explore, .png, .svg or .pdf")
    parser.add_argument("--top", type=positive, metavar="N", help="draw the N commonest keys, besides any KEY")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument("--group", nargs="+", metavar=("NAME", "KEY"), **repeated, help="keys in one colour")
    parser.add_argument("--pair", nargs=2, metavar=("FROM", "TO"), **repeated, help="keys joined by an arrow")
    parser.add_argument("--neighbors", type=positive, metavar="N", help="group each KEY with its N nearest")
    parser.add_argument("--labels", metavar="FILE", help="colour keys by this file's 'key label' lines")
    add_label_columns(parser)
    add_layout(parser)
    add_names(parser)
    usual = "(default: tsne for 251 to 20,000 keys with --top or in .html, else pca)"
    parser.add_argument("--method", choices=MOST_POINTS, help=usual)
    parser.add_argument("--title", metavar="TEXT", help="shown above the plot")
    parser.add_argument("--loss", action="store_true", help="draw the loss of each epoch instead")


def plot(options: Namespace) -> None:
    """Draw keys on a plane, or the loss curve."""
    check_plot_path(options.output)
    check_output(options.output, filter(None, [options.model, options.labels, options.names]))
    if options.loss:
        if is_pickle(options.model):
            raise ValueError(f"{options.model} has no losses to draw: gensim does not save that of each epoch")
        with reading_model_file(options.model) as file:
            losses = [epoch["loss"] for epoch in file.description.get("history", [])]
        draw(loss_chart(losses, options.title), options.output)
    else:
        wv = load_vectors(options)
        pairs = [(typed_key(wv, start), typed_key(wv, end)) for start, end in options.pair]
        request = Request(**layout(options))
        names = read_names(wv, options)
        typed = [*options.keys, *(key for _, *members in options.group for key in members)]
        highlight = [typed_key(wv, key) for key in typed] + [key for pair in pairs for key in pair]
        wv.plot(
            chosen_keys(wv, options, names),
            options.output,
            top=options.top,
            highlight=highlight if options.neighbors else None,
            names=names,
            pairs=pairs,
            labels=options.labels and as_labels(options.labels, wv.key_for, request, options.key, options.label),
            method=options.method,
            title=options.title,
        )
    say(f"wrote {options.output}")


def chosen_keys(wv: KeyedVectors, options: Namespace, names: dict[Key, str]) -> list[Key] | dict[Any, list[Key]] | None:
    keys = [typed_key(wv, key) for key in options.keys]
    groups: dict[Any, list[Key]] = {}
    for name, *members in options.group:
        if not members:
            raise ValueError(f"--group {name} has no keys: give a name and then its keys")
        groups.setdefault(name, []).extend(typed_key(wv, key) for key in members)
    if options.neighbors:
        if not keys:
            raise ValueError("--neighbors needs at least one KEY")
        if options.labels:
            raise ValueError("--neighbors and --labels both colour the keys: give only one")
        for key in keys:
            near = [other for other, _ in wv.most_similar([key], topn=options.neighbors) if other not in keys]
            is_shared = any(other != key and names.get(other, other) == names.get(key, key) for other in keys)
            groups.setdefault(f"{names.get(key)} ({key})" if is_shared else names.get(key, key), []).extend(
                [key, *near]
            )
    elif groups and keys:
        groups.setdefault("other", []).extend(keys)
    return groups or keys or None
