"""What the commands share: options, loading and printing."""

import json
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from cw2v._util.arrays import PathLike
from cw2v._util.atomic import check_writable
from cw2v._util.overlap import check_apart
from cw2v._util.stderr import STDERR
from cw2v._util.text import aligned
from cw2v.config import Settings

SWITCHES = {"tokenize", "lowercase"}
MAY_BE_BARE = {"phrases", "positional"}


def say(message: str) -> None:
    print(message, file=STDERR)


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines()) or type(error).__name__


def add_command(commands: Any, name: str, run: Callable[[Namespace], None], has_json: bool = False) -> ArgumentParser:
    """A subcommand, described by the docstring of the function that runs it."""
    parser: ArgumentParser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    if has_json:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def add_encoding(parser: Any) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the files that are text (default: utf-8)")
    handlers = ("strict", "replace", "ignore")
    parser.add_argument("--unicode-errors", choices=handlers, default="strict", help="for broken characters")


def decoding(options: Namespace) -> dict[str, Any]:
    return {"encoding": options.encoding, "unicode_errors": options.unicode_errors}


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


def add_settings(parser: Any, settings: type[Settings], only: Iterable[str] = (), title: str = "settings") -> None:
    group = parser.add_argument_group(title)
    for name in only or settings.rules():
        rule, default, flag = settings.rules()[name], getattr(settings, name), f"--{name.replace('_', '-')}"
        if name in SWITCHES:
            group.add_argument(flag, action="store_true", default=SUPPRESS, help=rule.help)
            continue
        text = rule.help if default is None else f"{rule.help.partition(' (default')[0]} (default: {default})"
        shape = {bool: "{0,1}", int: "N", float: "X"}.get(rule.kind) or "{" + ",".join(rule.special) + "}"
        bare: dict[str, Any] = {"nargs": "?", "const": 1} if name in MAY_BE_BARE else {}
        group.add_argument(flag, type=number_or_word, default=SUPPRESS, metavar=shape, help=text, **bare)


def given_settings(options: Namespace, settings: type[Settings]) -> dict[str, Any]:
    return {name: getattr(options, name) for name in settings.rules() if name in options}


def check_output(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Fail now, not after the work, if the output cannot be written, or would destroy an input."""
    if check_writable(output).exists():
        check_apart(output, inputs)


def print_json(result: Any) -> None:
    print(json.dumps(result, default=str))


def print_table(rows: Iterable[Iterable[object]], align: str) -> None:
    if text := aligned(rows, align):
        print(text)
