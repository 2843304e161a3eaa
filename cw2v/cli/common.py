"""What the commands share: options, loading and printing."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from cw2v.arrays import Key, PathLike
from cw2v.config import Settings
from cw2v.files import check_writable
from cw2v.vectors import KeyedVectors


def say(message: str) -> None:
    print(message, file=sys.stderr)


def add_command(commands: Any, name: str, run: Callable[[Namespace], None]) -> ArgumentParser:
    """A subcommand, described by the docstring of the function that runs it."""
    parser: ArgumentParser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the text files (default: utf-8)")


def number_or_word(text: str) -> Any:
    """The setting's own check comes later, and gives the better message."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def add_settings(parser: ArgumentParser, settings: type[Settings]) -> None:
    group = parser.add_argument_group("settings")
    for name, rule in settings.rules().items():
        default = getattr(settings, name)
        text = rule.help if default is None else f"{rule.help} (default: {default})"
        shape = {bool: "{0,1}", int: "N", float: "X"}[rule.kind]
        group.add_argument(
            f"--{name.replace('_', '-')}", type=number_or_word, default=SUPPRESS, metavar=shape, help=text
        )


def given_settings(options: Namespace, settings: type[Settings]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in settings.rules() if name in options}


def check_output(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Fail now, not after the work, if the output cannot be written or would destroy an input."""
    target = check_writable(output)
    if target.exists() and any(target.samefile(Path(path).expanduser()) for path in inputs):
        raise ValueError(f"{output} is also an input: write to another file")


def add_vectors(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a cw2v file")


def load_vectors(options: Namespace) -> KeyedVectors:
    return KeyedVectors.load(options.model, mmap="r")


def typed_key(wv: KeyedVectors, text: str) -> Key:
    """What is typed is text, but stands for an integer key if the vectors have only that."""
    with suppress(ValueError):
        if text not in wv and int(text) in wv:
            return int(text)
    return text


def print_json(result: Any) -> None:
    print(json.dumps(result, default=str))


def print_table(rows: Iterable[Iterable[object]], align: str) -> None:
    """`align` has a "<" or ">" for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(f"{c:{a}{w}}" for c, a, w in zip(row, align, widths, strict=True)).rstrip())


def printable(cell: object) -> str:
    """A key from a file may hold control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(cell))
