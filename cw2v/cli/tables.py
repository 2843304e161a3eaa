"""The options that say how to read a table: of events, edges, labels or pairs."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from cw2v._util.files import Decoding, find_files
from cw2v.cli.common import decoding
from cw2v.corpus import Corpus, as_corpus
from cw2v.tables.sources import is_table_file

TOLD = "(default: told from the file)"
COLUMNS = ("text", "item", "group", "order", "date_format")
LAYOUT = ("header", "delimiter", "quoted", "comments")


def flag(text: str) -> bool:
    if text not in ("0", "1"):
        raise ValueError(text)
    return text == "1"


def add_flag(group: Any, name: str, meaning: str) -> None:
    group.add_argument(name, type=flag, metavar="{0,1}", help=f"{meaning} {TOLD}")


def add_layout(parser: ArgumentParser, has_comments: bool = True) -> None:
    group = parser.add_argument_group("tables of text")
    add_flag(group, "--header", "whether the first row is one")
    group.add_argument("--delimiter", type=lambda text: text.replace(r"\t", "\t"), metavar="TEXT", help=TOLD)
    add_flag(group, "--quoted", "whether quotes enclose cells, or are ordinary text")
    if has_comments:
        add_flag(group, "--comments", "whether a line such as '#a b' is a comment")


def layout(options: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in LAYOUT} | decoding(options)


def add_label_columns(parser: ArgumentParser) -> None:
    parser.add_argument("--key", metavar="COLUMN", help=f"of --labels: the column of keys {TOLD}")
    described = f"of --labels: the column of labels; repeat it for several {TOLD}"
    parser.add_argument("--label", action="append", metavar="COLUMN", help=described)


def add_columns(parser: ArgumentParser, has_comments: bool = False) -> None:
    group = parser.add_argument_group("tables (CSV, JSON Lines, Parquet); a column goes by name, or by number from 0")
    group.add_argument("--text", metavar="COLUMN", help="read the text in this column")
    group.add_argument("--item", metavar="COLUMN", help="read this column's items, or its lists of items")
    group.add_argument("--group", metavar="COLUMN", help="items with the same value here make a sequence")
    group.add_argument("--order", metavar="COLUMN", help="sort each sequence by these numbers or dates")
    group.add_argument("--date-format", metavar="FORMAT", help="of --order, such as '%%d/%%m/%%Y'")
    group.add_argument("--skip-missing", action="store_true", help="leave out rows that lack one of these values")
    add_layout(parser, has_comments)


def corpus_source(paths: list[str], options: Namespace) -> Corpus | list[Path]:
    """A table's sequences, or else the text files, still to be read."""
    columns = {name: vars(options)[name] for name in COLUMNS}
    if any(column is not None for column in columns.values()):
        return Corpus.from_table(paths, **columns, skip_missing=options.skip_missing, **layout(options))
    return text_files(paths)


def text_files(paths: list[str]) -> list[Path]:
    files = find_files(paths)
    for path in filter(is_table_file, files):
        raise ValueError(f"{path} is a table: name its columns, with --text, or with --item and --group")
    return files


def read_corpus(paths: list[str], options: Namespace) -> Corpus:
    return as_corpus(corpus_source(paths, options), Decoding(options.encoding, options.unicode_errors))
