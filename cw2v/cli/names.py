"""--names: titles for ids, from a table."""

import re
from argparse import ArgumentParser, Namespace
from collections import Counter

from cw2v._util.arrays import Key
from cw2v.cli.common import decoding
from cw2v.errors import TableError
from cw2v.evaluation.labels import choose_key
from cw2v.tables import Request, Table, TableReader
from cw2v.vectors.keyed_vectors import KeyedVectors

TITLE = re.compile(r".*(title|name|description|label)")


def add_names(parser: ArgumentParser) -> None:
    parser.add_argument("--names", metavar="FILE", help="a table of ids and their titles, to show in their place")
    described = "of --names: the columns of ids and of titles (default: told from the file)"
    parser.add_argument("--names-columns", nargs=2, metavar=("ID", "TITLE"), help=described)


def choose_columns(table: Table, wv: KeyedVectors) -> tuple[int, int]:
    if table.names is None:
        return 0, 1
    titles = [column for column in table.content if TITLE.fullmatch(table.plain_names[column])]
    if len(table.content) == 2 and len(titles) != 1:
        titles = table.content[1:]
    if len(titles) != 1:
        raise table.question("which column has the titles?", "give --names-columns ID TITLE")
    try:
        return choose_key(table, titles, lambda text: wv.key_for(text) is not None), titles[0]
    except TableError:
        raise table.question("which column has the ids?", "give --names-columns ID TITLE") from None


def read_names(wv: KeyedVectors, options: Namespace) -> dict[Key, str]:
    """A key that has several titles, as in a table of sales, gets its commonest."""
    if options.names is None:
        return {}
    given = options.names_columns or []
    request = Request(columns=given, ragged=True, is_key=lambda text: wv.key_for(text) is not None, **decoding(options))
    reader = TableReader(options.names, request)
    if reader.table.width < 2:
        raise TableError(f"{options.names} needs a column of ids and one of titles")
    columns = list(map(reader.table.find, given)) or choose_columns(reader.table, wv)
    runs_on = reader.table.is_spaced and columns[1] == max(columns) and not given
    counts = Counter[tuple[str, str]]()
    for _, (key, title), cells in reader.rows(columns):
        if max(key, title) < len(cells) and cells[title] is not None:
            counts[str(cells[key]), " ".join(map(str, cells[title:])) if runs_on else str(cells[title])] += 1
    names = {wv.key_for(key): title for (key, title), _ in reversed(counts.most_common())}
    names.pop(None, None)
    if not names:
        raise TableError(f"{options.names} has none of the model's keys in its column {reader.label(columns[0])}")
    reader.report({"ids": columns[0], "titles": columns[1]})
    return names
