"""Commands that train on a corpus."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from cw2v.arrays import Key
from cw2v.cli.common import (
    add_command,
    add_encoding,
    add_json,
    add_settings,
    check_output,
    given_settings,
    listed_keys,
    print_json,
    print_table,
    say,
)
from cw2v.cli.corpus import add_columns, read_corpus
from cw2v.config import Config, Word2VecConfig
from cw2v.files import find_files
from cw2v.kernels import chosen_kernel
from cw2v.model import Model
from cw2v.vectors import KeyedVectors
from cw2v.word2vec import Word2Vec

UPDATE_SETTINGS = ("alpha", "min_alpha", "epochs", "workers")


def register(commands: Any) -> None:
    parser = add_command(commands, "train", train)
    add_training(parser)
    parser.add_argument("--pretrained", metavar="VECTORS", help="start from these vectors, in any format")
    add_settings(parser, Word2VecConfig)
    parser = add_command(commands, "update", update)
    parser.add_argument("model", metavar="MODEL", help="a word2vec model; it may also be the output")
    add_training(parser)
    add_json(parser)
    add_settings(parser, Config, UPDATE_SETTINGS)


def add_training(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders or globs; a sentence a line")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument("--freeze", metavar="FILE", help="do not move the keys listed in this file, or 'all' old ones")
    add_encoding(parser)
    add_columns(parser)


def keys_to_freeze(wv: KeyedVectors, options: Namespace) -> list[Key]:
    if options.freeze and not len(wv):
        raise ValueError("--freeze needs vectors to keep: give --pretrained")
    return list(wv) if options.freeze == "all" else listed_keys(wv, options.freeze) or []


def train(options: Namespace) -> None:
    """Train word2vec on text files, or on a table of events."""
    files = find_files(options.corpus)
    check_output(options.output, [*files, *filter(None, [options.pretrained])])
    chosen_kernel()
    model = Word2Vec(pretrained=options.pretrained, **given_settings(options, Word2VecConfig))
    model.freeze(keys_to_freeze(model.wv, options))
    model.build_vocab(read_corpus(files, options, model.workers))
    say(f"{model.corpus_total_words:,} tokens in {model.corpus_count:,} sentences; {len(model.wv):,} keys get a vector")
    train_and_save(model, options.output, model.train)


def update(options: Namespace) -> None:
    """Train a model further on new data, adding its new keys."""
    files = find_files(options.corpus)
    check_output(options.output, files)
    model = Word2Vec.load(options.model)
    given, saved = given_settings(options, Config), model.config
    frozen = keys_to_freeze(model.wv, options)

    def run(callbacks: list[Any]) -> Any:
        model.config = saved.changed(**given)
        report = model.update(read_corpus(files, options, model.workers), freeze=frozen, callbacks=callbacks)
        model.config = saved  # The options apply to this update alone.
        return report

    report = train_and_save(model, options.output, run)
    if options.json:
        return print_json({"new_keys": report.new_keys, "moved": [{"key": k, "distance": d} for k, d in report.moved]})
    more = ["..."] * (len(report.new_keys) > 10)
    moved = [f"{key} ({distance:.2f})" for key, distance in report.moved[:10]]
    lists = {f"{len(report.new_keys):,} new keys": report.new_keys[:10] + more, "moved most": moved}
    print_table([(name, ", ".join(map(str, keys))) for name, keys in lists.items()], "<<")


def train_and_save(model: Model, output: str, run: Callable[..., Any]) -> Any:
    """`run(callbacks=...)` does the training. Returns what it returns."""

    def announce(_: Model) -> None:
        objectives = ["hierarchical softmax"] * model.hs + ["negative sampling"] * bool(model.negative)
        say(
            f"{'skip-gram' if model.sg else 'CBOW'} with {' and '.join(objectives)}: alpha {model.alpha:g}, "
            f"epochs {model.epochs}, workers {model.workers}, kernel {chosen_kernel()}"
        )

    started, done = time.perf_counter(), len(model.history)
    result = run(callbacks=[SimpleNamespace(on_train_begin=announce)])
    seconds = time.perf_counter() - started
    model.save(output)
    rate, loss = sum(epoch.tokens_read for epoch in model.history[done:]) / seconds / 1e6, model.history[-1].loss
    say(f"trained in {seconds:.1f} s ({rate:.2f}M tokens/s) to a loss of {loss:.4f}; wrote {output}")
    return result
