"""The command line. Results go to stdout, progress to stderr, and a mistake gives one line."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from cw2v._version import VERSION
from cw2v.cli import demo, evaluate, explain, export, graph, info, phrases, plot, query, train
from cw2v.cli.common import say
from cw2v.errors import RankError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def make_parser() -> Parser:
    parser = Parser(prog="cw2v", description="Vectors from text, item sequences and graphs.")
    parser.add_argument("--version", action="version", version=f"cw2v {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (demo, train, phrases, graph, query, evaluate, plot, export, explain, info):
        module.register(commands)
    return parser


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines()) or type(error).__name__


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal that cannot show every key.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"cw2v: warning: {message}")
            options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        say("cw2v: interrupted")
        return 130
    except (ValueError, LookupError, OSError, MemoryError, ImportError, RankError) as error:
        say(f"cw2v: {describe(error)}")
        return 1
    return 0
