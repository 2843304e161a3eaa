"""Commands that train on a corpus."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from cw2v._util.arrays import Key
from cw2v._util.files import find_files
from cw2v.cli.common import (
    add_command,
    add_encoding,
    add_settings,
    decoding,
    given_settings,
    print_json,
    print_table,
    say,
)
from cw2v.cli.graph import EDGE_COLUMNS, add_edge_options, read_graph
from cw2v.cli.running import Job, add_running, on_all_ranks
from cw2v.cli.tables import COLUMNS, add_columns, corpus_source
from cw2v.cli.vectors import listed_keys, load_model
from cw2v.config import Config, FastTextConfig
from cw2v.formats.facebook import is_facebook_file
from cw2v.models.base import Model
from cw2v.models.fasttext import FastText
from cw2v.models.node2vec import Node2Vec
from cw2v.models.report import UpdateReport
from cw2v.models.word2vec import Word2Vec
from cw2v.vectors.keyed_vectors import KeyedVectors

UPDATE_SETTINGS = ("alpha", "min_alpha", "epochs", "inertia", "workers")


def register(commands: Any) -> None:
    parser = add_command(commands, "train", train)
    add_training(parser, "files, folders or globs; a sentence a line")
    add_columns(parser)
    parser.add_argument("--pretrained", metavar="VECTORS", help="start from these vectors, in any format")
    parser.add_argument("--subwords", action="store_true", help="learn character n-grams too, as fastText does")
    add_settings(parser, FastTextConfig)
    parser = add_command(commands, "update", update, has_json=True)
    parser.add_argument("model", metavar="MODEL", help="a cw2v model or a fastText .bin; it may also be the output")
    add_training(parser, "files, folders or globs of new sentences, events or edges")
    add_columns(parser, has_comments=True)
    add_edge_options(parser)
    add_settings(parser, Config, UPDATE_SETTINGS)


def add_training(parser: ArgumentParser, corpus: str) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help=corpus)
    add_running(parser)
    parser.add_argument("--freeze", metavar="FILE", help="do not move the keys listed in this file, or 'all' old ones")
    add_encoding(parser)


def keys_to_freeze(wv: KeyedVectors, options: Namespace) -> list[Key]:
    if options.freeze and not len(wv):
        raise ValueError("--freeze needs vectors to keep: give --pretrained")
    return list(wv) if options.freeze == "all" else listed_keys(wv, options.freeze, options.encoding) or []


def train(options: Namespace) -> None:
    """Train word2vec on text files, or on a table of events."""
    with on_all_ranks(options) as ranks:
        files = find_files(options.corpus)
        job = Job(options, ranks, [*files, *filter(None, [options.pretrained])])
        kind, settings = FastText if options.subwords else Word2Vec, given_settings(options, FastTextConfig)
        if others := settings.keys() - kind.config_type.rules().keys():
            raise ValueError(f"--{min(others).replace('_', '-')} is a setting of n-grams: add --subwords")
        if options.pretrained and not options.subwords and is_facebook_file(options.pretrained):
            say(f"only the words of {options.pretrained} are used: to keep its n-grams too, add --subwords")
        model = kind(pretrained=options.pretrained, comm=job.comm, **job.saving, **settings)
        model.freeze(keys_to_freeze(model.wv, options))
        job.train_and_save(model, partial(model.train, corpus_source(options.corpus, options), **decoding(options)))


def update(options: Namespace) -> None:
    """Train a model further on new data, adding its new keys."""
    with on_all_ranks(options) as ranks:
        files = find_files(options.corpus)
        job = Job(options, ranks, [*files], options.model)
        model = load_model(options)
        given, saved = given_settings(options, Config), model.config
        saved.changed(**given)  # A bad value is found before the corpus is read.
        attributes = {name: given.pop(name) for name in ("inertia", "workers") if name in given}
        model.comm, model.config = job.comm, saved.changed(**attributes)
        given |= {"freeze": keys_to_freeze(model.wv, options)} | decoding(options) | job.saving

        def run(callbacks: list[Any]) -> UpdateReport:
            report = model.update(new_data(model, options), callbacks=callbacks, **given)
            model.config = saved  # The options apply to this update alone.
            return report

        print_report(job.train_and_save(model, run), options)


def new_data(model: Model, options: Namespace) -> Any:
    is_graph = isinstance(model, Node2Vec)
    for name in (*COLUMNS, "skip_missing") if is_graph else (*EDGE_COLUMNS, "directed", "adjlist"):
        if vars(options)[name] not in (None, False):
            kind = "a graph" if is_graph else "sentences"
            raise ValueError(f"{options.model} is a model of {kind}: leave out --{name.replace('_', '-')}")
    if not isinstance(model, Node2Vec):
        return corpus_source(options.corpus, options)
    options.directed |= model.directed
    return read_graph(options.corpus, options)


def print_report(report: UpdateReport, options: Namespace) -> None:
    if options.json:
        return print_json({"new_keys": report.new_keys, "moved": [{"key": k, "distance": d} for k, d in report.moved]})
    more = ["..."] if len(report.new_keys) > 10 else []
    moved = [f"{key} ({distance:.2f})" for key, distance in report.moved[:10]]
    lists = {f"{len(report.new_keys):,} new keys": report.new_keys[:10] + more, "moved most": moved}
    print_table([(name, ", ".join(map(str, keys))) for name, keys in lists.items()], "<<")
