"""Commands that give texts vectors, and search them."""

import heapq
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import tee
from operator import itemgetter
from typing import Any

import numpy as np

from cw2v._util.arrays import Key
from cw2v._util.atomic import writing
from cw2v._util.files import Decoding, content_suffix, find_files
from cw2v._util.text import counted
from cw2v.cli.common import add_command, check_output, positive, print_json, print_table, say
from cw2v.cli.tables import add_layout, layout
from cw2v.cli.vectors import add_vectors, load_vectors
from cw2v.corpus.documents import Document, file_lines, table_cells, whole_files
from cw2v.formats.endings import check_compression
from cw2v.formats.table_writer import load_arrow, write_vectors
from cw2v.tables import Request
from cw2v.tables.sources import is_table_file
from cw2v.vectors.search import scan, unit
from cw2v.vectors.texts import embedded

ENDINGS = (".csv", ".parquet", ".npy")
SHOWN = 100  # Characters of a text, in a table of answers.


def register(commands: Any) -> None:
    parser = add_command(commands, "embed", embed)
    add_vectors(parser)
    add_texts(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=", ".join(ENDINGS))

    parser = add_command(commands, "search", search, has_json=True)
    add_vectors(parser)
    parser.add_argument("query", metavar="QUERY", help="a text, in quotes")
    add_texts(parser)
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="answers (default: 10)")


def add_texts(parser: ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXTS", help="files, folders or globs, with a text on each line")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--per-file", action="store_true", help="each file is one text")
    kinds.add_argument("--text", metavar="COLUMN", help="the files are tables, with a text in each cell of this column")
    parser.add_argument("--id", metavar="COLUMN", help="with --text: the column of ids (default: row numbers from 1)")
    add_layout(parser, has_comments=False)


def documents(options: Namespace) -> Iterator[Document]:
    """A wrong path or option fails now, before the vectors are loaded."""
    files, decoding = find_files(options.texts), Decoding(options.encoding, options.unicode_errors)
    if options.text is not None:
        return table_cells(options.texts, options.text, options.id, Request(**layout(options), keeps_gaps=True))
    if options.id is not None:
        raise ValueError("--id names a column of a table: name its column of texts too, with --text")
    if options.per_file:
        return whole_files(files, decoding)
    for path in filter(is_table_file, files):
        raise ValueError(f"{path} is a table: name its column of texts, with --text")
    return file_lines(files, decoding)


def embed(options: Namespace) -> None:
    """Write a vector for each line, file or cell of text."""
    path, ending = options.output, content_suffix(options.output)
    if ending not in ENDINGS:
        raise ValueError(f"end the output's name with one of {', '.join(ENDINGS)}")
    if ending == ".npy" and options.id is not None:
        raise ValueError("a .npy file has no room for ids: leave out --id, or write .csv or .parquet")
    check_compression(path)
    check_output(path, [options.model, *options.texts])
    if ending == ".parquet":
        load_arrow()
    source, keys = documents(options), []

    def texts() -> Iterator[str]:
        for key, text in source:
            keys.append(key)
            yield text

    vectors = load_vectors(options).embed(texts())
    if ending == ".npy":
        with writing(path) as file:
            np.save(file, vectors)
    else:
        write_vectors(path, keys, vectors)
    zeros = len(vectors) - np.count_nonzero(vectors.any(axis=1))
    note = f"; {counted(int(zeros), 'text')} had no known word, and got zeros" if zeros else ""
    say(f"wrote {counted(len(vectors), 'vector')} of size {vectors.shape[1]} to {path}{note}")


def excerpt(text: str) -> str:
    line = " ".join(text.split(maxsplit=SHOWN)[:SHOWN])
    return line if len(line) <= SHOWN else line[: SHOWN - 3] + "..."


def search(options: Namespace) -> None:
    """List the texts nearest to a query."""
    to_embed, to_show = tee(documents(options))
    wv = load_vectors(options)
    if not (query := unit(wv.embed(options.query))).any():
        raise ValueError(f"no word of the query {options.query!r:.200} has a vector")

    def scored() -> Iterator[tuple[float, Key, str]]:
        for block in embedded(wv, map(itemgetter(1), to_embed)):
            scores, has_words = scan(block, query).tolist(), block.any(axis=1).tolist()
            for score, has_word, (key, text) in zip(scores, has_words, to_show, strict=False):
                if has_word:
                    yield score, key, text

    best = heapq.nlargest(options.topn, scored(), key=itemgetter(0))
    if options.json:
        print_json([{"id": key, "similarity": score, "text": text} for score, key, text in best])
    else:
        print_table([(key, f"{score:.4f}", excerpt(text)) for score, key, text in best], "<><")
    if not best:
        say("no text has a known word")
