"""Commands that ask one question of some vectors."""

from argparse import ArgumentParser, Namespace
from typing import Any

from cw2v._util.arrays import Key
from cw2v.cli.common import add_command, positive, print_json, print_table, say
from cw2v.cli.names import add_names, read_names
from cw2v.cli.vectors import add_vectors, load_vectors, typed_key
from cw2v.vectors.keyed_vectors import KeyedVectors, Ranking


def register(commands: Any) -> None:
    parser = add_query(commands, "similar", similar)
    parser.add_argument("keys", nargs="+", metavar="KEY", help="several keys are added together")
    parser.add_argument("--negative", nargs="+", default=[], metavar="KEY", help="keys to subtract")
    add_ranking(parser)
    parser = add_query(commands, "analogy", analogy)
    for name, example in zip("abc", ("man", "king", "woman"), strict=True):
        parser.add_argument(name, metavar=name.upper(), help=f"a key, such as {example}")
    add_ranking(parser)
    add_query(commands, "odd-one-out", odd_one_out).add_argument("keys", nargs="+", metavar="KEY", help="three or more")


def add_query(commands: Any, name: str, run: Any) -> ArgumentParser:
    parser = add_command(commands, name, run, has_json=True)
    add_vectors(parser)
    return parser


def add_ranking(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="answers (default: 10)")
    parser.add_argument("--restrict-vocab", type=positive, metavar="N", help="search only the first N keys")
    add_names(parser)


def print_ranking(wv: KeyedVectors, ranking: Ranking, options: Namespace) -> None:
    names = read_names(wv, options)
    if options.json:
        print_json(
            [{"key": key, "similarity": score} | ({"name": names.get(key)} if names else {}) for key, score in ranking]
        )
    else:
        print_table([(names.get(key, key), f"{score:.4f}") for key, score in ranking], "<>")


def note_unknown(wv: KeyedVectors, keys: list[Key]) -> None:
    """With subwords a misspelt key gets an answer too, which must not pass for that of a known one."""
    for key in dict.fromkeys(keys):
        if not wv.has_index_for(key):
            say(f"{key!r:.200} is not in the vocabulary, so its vector comes from subwords")


def similar(options: Namespace) -> None:
    """List the keys nearest to a key, or to the sum of several."""
    wv = load_vectors(options)
    plus, minus = ([typed_key(wv, key) for key in keys] for keys in (options.keys, options.negative))
    print_ranking(wv, wv.most_similar(plus, minus, options.topn, restrict_vocab=options.restrict_vocab), options)
    note_unknown(wv, plus + minus)


def analogy(options: Namespace) -> None:
    """A is to B as C is to what?"""
    wv = load_vectors(options)
    a, b, c = (typed_key(wv, key) for key in (options.a, options.b, options.c))
    print_ranking(wv, wv.analogy(a, b, c, options.topn, options.restrict_vocab), options)
    note_unknown(wv, [a, b, c])


def odd_one_out(options: Namespace) -> None:
    """Name the key that does not belong with the others."""
    if len(set(options.keys)) < 3:
        raise ValueError("give at least three different keys")
    wv = load_vectors(options)
    keys = [typed_key(wv, key) for key in options.keys]
    wv[keys]  # A misspelt key is an error here, where `doesnt_match` would only warn.
    odd = wv.doesnt_match(keys)
    if options.json:
        print_json({"key": odd})
    else:
        print_table([[odd]], "<")
    note_unknown(wv, keys)
