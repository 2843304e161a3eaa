"""`cw2v recommend`."""

import os
import warnings
from argparse import Namespace
from typing import Any

from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Key
from cw2v._util.extras import needs_extra
from cw2v._util.files import Decoding
from cw2v.cli.common import add_command, add_encoding, check_output, positive, print_json, print_table, say
from cw2v.cli.names import add_names, read_names
from cw2v.cli.tables import add_columns, layout, read_corpus, text_files
from cw2v.cli.vectors import listed_keys, load_model, typed_key
from cw2v.corpus import Corpus
from cw2v.corpus.documents import file_lines
from cw2v.formats.table_writer import NEIGHBOR_SUFFIXES, check_neighbors_path, records, write_ranked
from cw2v.tables import Request

COLUMNS = ("basket", "rank", "item", "score")


def register(commands: Any) -> None:
    parser = add_command(commands, "recommend", recommend, has_json=True)
    parser.add_argument("model", metavar="MODEL", help="a cw2v model")
    parser.add_argument(
        "items", nargs="*", metavar="ITEM", help="one basket's items; or with --item, tables of baskets"
    )
    parser.add_argument("--baskets", nargs="+", metavar="FILE", help="tables, or text with a basket on each line")
    parser.add_argument("-o", "--output", metavar="FILE", help=f"{', '.join(NEIGHBOR_SUFFIXES)} (default: print)")
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="for each basket (default: 10)")
    parser.add_argument("--exclude", metavar="FILE", help="never the keys in this file, one on a line")
    parser.add_argument("--among", metavar="FILE", help="only the keys in this file")
    add_names(parser)
    add_encoding(parser)
    add_columns(parser)


def read_baskets(paths: list[str], options: Namespace) -> tuple[Corpus, list[Key]]:
    """With the value of --group that each has, or else the number of its line or row."""
    if options.item is None:
        lines = list(file_lines(text_files(paths), Decoding(options.encoding, options.unicode_errors)))
        return Corpus(text.split() for _, text in lines if text.strip()), [key for key, text in lines if text.strip()]
    if options.group is None:
        corpus = read_corpus(paths, options)
        return corpus, list(range(1, len(corpus) + 1))
    with needs_extra("tables"):
        from cw2v.corpus.tables import read_sequences
    columns, groups = (options.group, options.item, options.order, options.date_format), KeyTable()
    writer = read_sequences(paths, *columns, options.skip_missing, Request(**layout(options)), groups)
    return Corpus.from_stream(writer), groups.keys()


def recommend(options: Namespace) -> None:
    """Recommend items for one basket, or for each basket in a table."""
    if options.baskets and options.items:
        raise ValueError("give either items or --baskets")
    paths = options.baskets or (options.items if options.item is not None else [])
    if options.output:
        check_neighbors_path(options.output)
        others = filter(None, [options.model, options.exclude, options.among, options.names])
        check_output(options.output, [*paths, *others])
    model = load_model(options, "r")
    wv, names = model.wv, read_names(model.wv, options)
    exclude = listed_keys(wv, options.exclude, options.encoding, may_be_none=True)
    among = listed_keys(wv, options.among, options.encoding)
    baskets: Any = [[typed_key(wv, item) for item in options.items]]
    baskets, labels = read_baskets(paths, options) if paths else (baskets, [1])
    if not paths and (unknown := [item for item in baskets[0] if not wv.has_index_for(item)]):
        if files := list(filter(os.path.isfile, unknown)):
            raise ValueError(
                f"{files[0]} is a file: name its columns with --group and --item, or give it after --baskets"
            )
        popular = ", so these are the most popular items" if len(unknown) == len(baskets[0]) else ""
        say(f"the model does not know {', '.join(map(repr, unknown)):.200}{popular}")
    with warnings.catch_warnings(action="default" if paths else "ignore"):
        found = model.recommend_batch(baskets, options.topn, exclude or (), among)
    if paths and (cold := int((found[1][:, 0] <= 0).sum())):
        say(f"{cold:,} of {len(labels):,} baskets had no known item to go by, and get the most popular")
    if options.output:
        write_ranked(options.output, COLUMNS, labels, *found, {"item": names} if names else {})
        return say(f"wrote the recommendations for {len(labels):,} baskets to {options.output}")
    rows, first = records(labels, *found), 0 if paths else 2
    if options.json:
        listed = [dict(zip(COLUMNS[first:], row[first:], strict=True)) for row in rows]
        return print_json([row | {"name": names.get(row["item"])} if names else row for row in listed])
    shown = [(basket, rank, names.get(item, item), f"{score:.4f}")[first:] for basket, rank, item, score in rows]
    print_table(shown, "<><>"[first:])
