"""Writes api.md from the docstrings, and cli.md from the parser. A test checks that both are current."""

import argparse
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import cw2v
from cw2v.cli import make_parser

NOTICE = "`python docs/reference.py` writes this page from the source."
# The package's own modules call these on each other.
INTERNAL = {
    "Corpus": {"from_stream", "ids", "table", "counts", "mapped", "numbered", "fingerprint", "renamed", "is_plain"},
    "Vocabulary": {
        *("from_census", "check", "census", "total", "rows", "append", "counted", "rows_of", "respelt"),
        "frequencies",
    },
    "Graph": {"renamed"},
}
ORDER = ["Word2Vec", "FastText", "Node2Vec", "Model", "KeyedVectors", "Vocabulary", "Corpus", "Phrases", "Graph"]


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def prose(thing: Any) -> str:
    """A docstring without its example."""
    return re.split(r"\n+>>> ", inspect.getdoc(thing) or "")[0]


def signature(name: str, function: Any) -> str:
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return f"{name}{inspect.Signature([p for p in parameters if p.name != 'self'])}"


def members(cls: type) -> Iterator[str]:
    """Rows for what a class has, apart from what it takes from another exported class."""
    exported = [base for base in cls.__mro__[1:] if base.__name__ in cw2v.__all__]
    own = [base for base in reversed(cls.__mro__) if base.__module__.startswith("cw2v") and base is not object]
    for name in dict.fromkeys(name for base in own if base not in exported for name in vars(base)):
        member = getattr(cls, name, None)
        if name.startswith("_") or not (callable(member) or isinstance(member, property | cached_property)):
            continue
        if not inspect.isclass(member) and name not in INTERNAL.get(cls.__name__, ()):
            shown = signature(name, member) if callable(member) else name
            yield f"| `{f'{cls.__name__}.' * inspect.ismethod(member)}{shown}` | {cell(prose(member))} |"


def api_page() -> Iterator[str]:
    yield f"# API reference\n\n{NOTICE} The settings are in the [command reference](cli.md)."
    aliases = []
    for name in [*ORDER, *sorted({*cw2v.__all__, "TextVectorizer"} - set(ORDER))]:
        thing = getattr(cw2v, name)
        if not callable(thing):
            continue
        if thing.__name__ != name:
            aliases.append(f"`{name}` is `{thing.__qualname__}`")
            continue
        yield f"\n## {name}\n"
        if not inspect.isclass(thing) or (name != "Model" and inspect.isfunction(thing.__init__)):
            yield f"`cw2v.{signature(name, thing)}`\n"
        yield prose(thing)
        if inspect.isclass(thing) and (rows := list(members(thing))):
            yield "\n".join(["\n| Member | |", "|---|---|", *rows])
    yield "\n## gensim's names\n\n" + ";\n".join(aliases) + "."


def option_row(action: argparse.Action) -> str:
    choices = "{" + ",".join(map(str, action.choices)) + "}" if action.choices else ""
    shape = action.metavar or choices or action.dest.upper()
    shape = " ".join(shape) if isinstance(shape, tuple) else shape
    shape = {0: "", "?": f"[{shape}]", "*": f"[{shape} ...]", "+": f"{shape} ..."}.get(action.nargs, shape)
    shown = f"{', '.join(action.option_strings)} {shape}".strip()
    return f"| `{cell(shown)}` | {cell((action.help or '').replace('%%', '%'))} |"


def cli_page() -> Iterator[str]:
    yield f"# Command reference\n\n{NOTICE}\n"
    yield "Results go to stdout and progress to stderr. A mistake gives one line, and the status 1, or 2 for a wrong"
    yield "option. In Python a setting has the same name, with underscores."
    commands = next(action.choices for action in make_parser()._actions if isinstance(action.choices, dict))
    first_shown: dict[tuple[str, ...], str] = {}
    for name, parser in commands.items():
        yield f"\n## {name}\n\n{parser.description}\n\n| Argument | |\n|---|---|"
        for group in parser._action_groups:
            rows = tuple(option_row(action) for action in group._group_actions if action.dest != "help")
            if len(rows) > 3 and (first := first_shown.setdefault(rows, name)) != name:
                flags = ", ".join(f"`{action.option_strings[-1]}`" for action in group._group_actions)
                yield f"| {flags} | as for [{first}](#{first}) |"
            else:
                yield from rows


def pages() -> dict[Path, str]:
    made = {"api.md": api_page(), "cli.md": cli_page()}
    return {Path(__file__).with_name(name): "\n".join(lines) + "\n" for name, lines in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
