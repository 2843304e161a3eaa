"""Commands that write a file for other programs."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from cw2v.cli.common import add_command, add_vectors, check_output, listed_keys, load_vectors, positive, say
from cw2v.files import content_suffix
from cw2v.formats.table_writer import NEIGHBOR_SUFFIXES, check_neighbors_path

FORMATS = {
    ".cw2v": "cw2v",
    ".bin": "binary",
    ".txt": "text",
    ".vec": "text",
    ".emb": "text",
    ".tsv": "projector",
}
TABLES = (".csv", ".parquet")


def register(commands: Any) -> None:
    parser = add_command(commands, "neighbors", neighbors)
    add_vectors(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=", ".join(NEIGHBOR_SUFFIXES))
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="for each key (default: 10)")
    parser.add_argument("--keys", metavar="FILE", help="only for the keys in this file, one on a line")
    parser.add_argument("--among", metavar="FILE", help="only among the keys in this file")

    parser = add_command(commands, "convert", convert)
    add_vectors(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=", ".join([*FORMATS, *TABLES]))
    formats = list(dict.fromkeys(FORMATS.values()))
    parser.add_argument("--format", choices=formats, help="(default: told from the output's name)")
    parser.add_argument("--replace-spaces", metavar="TEXT", help="write this for white space in keys")


def neighbors(options: Namespace) -> None:
    """Write every key's nearest neighbours to a table."""
    check_neighbors_path(options.output)
    check_output(options.output, filter(None, [options.model, options.keys, options.among]))
    wv = load_vectors(options)
    keys = listed_keys(wv, options.keys, options.encoding)
    wv.save_neighbors(options.output, keys, options.topn, listed_keys(wv, options.among, options.encoding))
    say(f"wrote the neighbours of {len(keys or wv):,} keys to {options.output}")


def convert(options: Namespace) -> None:
    """Write vectors in another format."""
    outputs = [Path(options.output)]
    kind = options.format or FORMATS.get(content_suffix(outputs[0]))
    if kind is None and content_suffix(outputs[0]) not in TABLES:
        raise ValueError(f"end the output's name with one of {', '.join([*FORMATS, *TABLES])}, or give --format")
    if kind == "projector":
        outputs.append(outputs[0].with_name(f"{outputs[0].stem}_metadata.tsv"))
    for output in outputs:
        check_output(output, [options.model])
    wv = load_vectors(options)
    if kind is None:
        wv.save_table(outputs[0])
    elif kind == "cw2v":
        wv.save(outputs[0])
    elif kind == "projector":
        wv.save_projector_format(outputs[0], outputs[1], replace_spaces=options.replace_spaces)
    else:
        wv.save_word2vec_format(outputs[0], binary=kind == "binary", replace_spaces=options.replace_spaces)
    say(f"wrote {len(wv):,} vectors of size {wv.vector_size} to {' and '.join(map(str, outputs))}")
