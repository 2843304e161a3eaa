"""The options that say how to read a corpus."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cw2v.corpus import Corpus, as_corpus
from cw2v.files import content_suffix


def add_columns(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("tables (CSV, JSON Lines, Parquet)")
    group.add_argument("--text", metavar="COLUMN", help="read the text in this column")
    group.add_argument("--item", metavar="COLUMN", help="read this column's items, or its lists of items")
    group.add_argument("--group", metavar="COLUMN", help="items with the same value here make a sequence")
    group.add_argument("--order", metavar="COLUMN", help="sort each sequence by these numbers or dates")
    group.add_argument("--date-format", metavar="FORMAT", help="of --order, such as '%%d/%%m/%%Y'")


def corpus_source(files: list[Path], options: Namespace) -> Corpus | list[Path]:
    """A table's sequences, or else the text files, still to be read."""
    columns = {name: vars(options)[name] for name in ("text", "item", "group", "order", "date_format")}
    if any(columns.values()):
        return Corpus.from_table(files, **columns, encoding=options.encoding)
    for path in files:
        if content_suffix(path) in (".csv", ".jsonl", ".ndjson", ".parquet"):
            raise ValueError(f"{path} is a table: name its columns, with --text, or with --item and --group")
    return files


def read_corpus(files: list[Path], options: Namespace) -> Corpus:
    return as_corpus(corpus_source(files, options), options.encoding)
