"""Commands that start from an edge list."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from functools import partial
from typing import Any

from cw2v.cli.common import (
    add_command,
    add_encoding,
    add_settings,
    check_output,
    given_settings,
    positive,
    print_json,
    print_table,
    say,
)
from cw2v.cli.running import Job, add_running, on_all_ranks
from cw2v.cli.tables import TOLD, add_flag, add_layout, layout
from cw2v.config import Node2VecConfig, Settings, WalkConfig
from cw2v.corpus.stream import check_sentences_path
from cw2v.graph import Graph
from cw2v.models.node2vec import Node2Vec, evaluate_link_prediction

EDGE_COLUMNS = ("source", "target", "weight", "weighted", "two_sided")


def register(commands: Any) -> None:
    parser = add_graph_command(commands, "node2vec", node2vec, Node2VecConfig)
    add_running(parser)
    parser = add_graph_command(commands, "walks", walks, WalkConfig)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="gets a walk on each line")
    parser.add_argument("--replace-spaces", metavar="TEXT", help="write this for white space in names")
    parser = add_command(commands, "suggest-links", suggest_links, has_json=True)
    parser.add_argument("model", metavar="MODEL", help="a node2vec model")
    parser.add_argument("edges", metavar="EDGES", help="the edges that there are")
    parser.add_argument("nodes", nargs="+", metavar="NODE")
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="for each node (default: 10)")
    add_encoding(parser)
    add_edge_options(parser)
    add_layout(parser)
    parser = add_graph_command(commands, "evaluate-links", evaluate_links, Node2VecConfig, has_json=True)
    parser.add_argument("--test-fraction", type=float, default=0.2, metavar="X", help="to hide (default: 0.2)")


def add_graph_command(
    commands: Any, name: str, run: Any, settings: type[Settings], has_json: bool = False
) -> ArgumentParser:
    parser = add_command(commands, name, run, has_json)
    parser.add_argument("edges", metavar="EDGES", help="a table with an edge in each row, or a Matrix Market file")
    add_encoding(parser)
    add_edge_options(parser)
    add_layout(parser)
    add_settings(parser, settings)
    return parser


def add_edge_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("edges; a column goes by name, or by number from 0")
    group.add_argument("--directed", action="store_true", help="walk each edge only from source to target")
    for column in ("source", "target", "weight"):
        group.add_argument(f"--{column}", metavar="COLUMN", help=TOLD)
    add_flag(group, "--weighted", "whether to read weights")
    described = "sources and targets are different nodes, such as users and items, with the keys COLUMN:ID"
    group.add_argument("--two-sided", action=BooleanOptionalAction, help=described)
    group.add_argument("--adjlist", action="store_true", help="each line is a node and then its neighbours")


def read_graph(source: Any, options: Namespace) -> Graph:
    columns = {name: vars(options)[name] for name in EDGE_COLUMNS}
    if not options.adjlist:
        graph = Graph.from_edgelist(source, options.directed, **columns, **layout(options))
    elif given := [name for name, value in columns.items() if value is not None and value is not False]:
        raise ValueError(f"an adjacency list has no columns: leave out --{given[0].replace('_', '-')}")
    else:
        graph = Graph.from_adjlist(source, options.directed, **layout(options))
    say(repr(graph).strip("<>"))
    return graph


def node2vec(options: Namespace) -> None:
    """Train node vectors on an edge list."""
    with on_all_ranks(options) as ranks:
        job = Job(options, ranks, [options.edges])
        model = Node2Vec(comm=job.comm, **job.saving, **given_settings(options, Node2VecConfig))
        job.train_and_save(model, partial(model.train, read_graph(options.edges, options)))


def walks(options: Namespace) -> None:
    """Write a graph's random walks as a text corpus."""
    settings = WalkConfig(**given_settings(options, WalkConfig))
    check_sentences_path(options.output)
    check_output(options.output, [options.edges])
    made = read_graph(options.edges, options).walks(**vars(settings))
    made.save(options.output, replace_spaces=options.replace_spaces)
    say(f"wrote {len(made):,} walks to {options.output}")


def suggest_links(options: Namespace) -> None:
    """List the likeliest missing edges of some nodes."""
    model = Node2Vec.load(options.model, mmap="r")
    options.directed |= model.directed
    found = model.suggest_links(read_graph(options.edges, options), options.nodes, options.topn)
    rows = [(node, other, score) for node, ranking in found.items() for other, score in ranking]
    if options.json:
        return print_json([{"source": node, "target": other, "score": score} for node, other, score in rows])
    print_table([(node, other, f"{score:.4f}") for node, other, score in rows], "<<>")


def evaluate_links(options: Namespace) -> None:
    """Hide some edges, train node2vec on the rest, and score how well it predicts them."""
    settings = given_settings(options, Node2VecConfig)
    score = evaluate_link_prediction(read_graph(options.edges, options), options.test_fraction, **settings)
    if options.json:
        return print_json(score._asdict())
    say(f"hid {score.held_out:,} edges")
    print_table([("operator", "AUC"), *((name, f"{auc:.4f}") for name, auc in score.auc.items())], "<>")
