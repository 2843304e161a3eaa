"""The command line. Results go to stdout, progress to stderr, and a mistake gives one line."""

import argparse
import io
import logging
import os
import shutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import NoReturn

from cw2v._util.signals import unwinding
from cw2v._util.stderr import STDERR
from cw2v._version import VERSION
from cw2v.cli.common import describe, say
from cw2v.errors import RankError

COMMANDS = {
    "demo": ["demo"],
    "train": ["train", "update"],
    "phrases": ["phrases"],
    "graph": ["node2vec", "walks", "suggest-links", "evaluate-links"],
    "query": ["similar", "analogy", "odd-one-out"],
    "recommend": ["recommend"],
    "texts": ["embed", "search"],
    "evaluate": ["evaluate"],
    "plot": ["plot"],
    "export": ["neighbors", "convert"],
    "explain": ["explain"],
    "info": ["info"],
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def make_parser(command: str | None = None) -> Parser:
    """Given a known command, it has only those of that module, so that no other is imported."""
    parser = Parser(prog="cw2v", description="Vectors from text, item sequences and graphs.")
    parser.add_argument("--version", action="version", version=f"cw2v {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in [module for module, names in COMMANDS.items() if command in names] or COMMANDS:
        import_module(f"cw2v.cli.{module}").register(commands)
    return parser


@contextmanager
def standard_streams() -> Iterator[None]:
    """What goes to a stream that is closed, or that broke on the way, is dropped without a traceback."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # This also takes the free descriptor, which an output file would get.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal that cannot show every key.
    try:
        yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Python would try again on exit, and change the status to 120.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def saying_what_is_read() -> Iterator[None]:
    logger, handler = logging.getLogger("cw2v.tables"), logging.StreamHandler(STDERR)
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def program_words() -> list[str]:
    """What came before the arguments in the command that started this process."""
    if shutil.which("cw2v") == sys.argv[0]:
        return ["cw2v"]
    return sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]


@saying_what_is_read()
@standard_streams()
def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser(next(iter(sys.argv[1:] if arguments is None else arguments), None))
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        return 2
    if arguments is None:
        options.program, options.arguments = program_words(), sys.argv[1:]
    else:
        options.program, options.arguments = [sys.executable, "-m", "cw2v"], list(arguments)
    try:
        # Process 1 of a container gets only the signals that it handles.
        with warnings.catch_warnings(), unwinding() if os.getpid() == 1 else nullcontext():
            warnings.showwarning = lambda message, *_, **__: say(f"cw2v: warning: {message}")
            warnings.filterwarnings("always", "skipped ")  # It is part of saying what was read.
            options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        return 141
    except KeyboardInterrupt:
        if "is_saved" not in options:  # Otherwise the last line is the command that resumes the run.
            say("cw2v: interrupted")
        return 130
    except (ValueError, LookupError, OSError, MemoryError, ImportError, RankError) as error:
        say(f"cw2v: {describe(error)}")
        return 1
    return 0
