"""Commands that write a file for other programs."""

from argparse import Namespace
from typing import Any

from cw2v.cli.common import add_command, check_output, positive, say
from cw2v.cli.names import add_names, read_names
from cw2v.cli.output import Output, add_replace_spaces
from cw2v.cli.vectors import add_vectors, listed_keys, load_gensim, load_model, load_vectors
from cw2v.errors import FormatError
from cw2v.formats.endings import VECTOR_FORMATS
from cw2v.formats.facebook import is_facebook_file, is_supervised
from cw2v.formats.gensim_file import is_pickle
from cw2v.formats.model_file import is_model_file, reading_model_file
from cw2v.formats.table_writer import NEIGHBOR_COLUMNS, NEIGHBOR_SUFFIXES, check_neighbors_path, write_ranked
from cw2v.models.base import Model
from cw2v.models.facebook import load_facebook_model
from cw2v.vectors.keyed_vectors import KeyedVectors

CHOICES = ("cw2v", "binary", "text", "projector", "fasttext")


def register(commands: Any) -> None:
    parser = add_command(commands, "neighbors", neighbors)
    add_vectors(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=", ".join(NEIGHBOR_SUFFIXES))
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="for each key (default: 10)")
    parser.add_argument("--keys", metavar="FILE", help="only for the keys in this file, one on a line")
    parser.add_argument("--among", metavar="FILE", help="only among the keys in this file")
    parser.add_argument("--approximate", action="store_true", help="far faster for many keys; finds about 95%% of them")
    add_names(parser)

    parser = add_command(commands, "convert", convert)
    add_vectors(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help=", ".join(VECTOR_FORMATS))
    described = "for a name that does not say (default: cw2v); fasttext writes Facebook's .bin, not word2vec's"
    parser.add_argument("--format", choices=CHOICES, help=described)
    described = "add each key's centred output row to its vector; needs a model with negative sampling"
    parser.add_argument("--combined", action="store_true", help=described)
    add_replace_spaces(parser)


def neighbors(options: Namespace) -> None:
    """Write every key's nearest neighbours to a table."""
    check_neighbors_path(options.output)
    check_output(options.output, filter(None, [options.model, options.keys, options.among, options.names]))
    wv = load_vectors(options)
    keys = listed_keys(wv, options.keys, options.encoding)
    titles = dict.fromkeys(("key", "neighbor"), read_names(wv, options)) if options.names else {}
    among = listed_keys(wv, options.among, options.encoding)
    found = wv.most_similar_batch(keys, options.topn, among, options.approximate)
    write_ranked(options.output, NEIGHBOR_COLUMNS, keys or wv.index_to_key, *found, titles)
    say(f"wrote the neighbours of {len(keys or wv):,} keys to {options.output}")


def convert(options: Namespace) -> None:
    """Write vectors in another format."""
    output = Output(options.output, options.replace_spaces, options.format)
    output.check([options.model])
    content: Model | KeyedVectors
    if options.combined:
        content = load_combined(options)
    elif output.format in ("cw2v", "fasttext") and options.limit is None and is_pickle(options.model):
        content = load_gensim(options.model)[0]
    else:
        content = load_for_fasttext(options) if output.format == "fasttext" else load_vectors(options)
    output.write(content)
    wv = content.wv if isinstance(content, Model) else content
    say(f"wrote {len(wv):,} vectors of size {wv.vector_size} to {output}, in the {output.format} format")


def load_for_fasttext(options: Namespace) -> Model | KeyedVectors:
    """A whole model if there is one, since the format has room for its settings and output rows."""
    path = options.model
    if is_facebook_file(path) and not is_supervised(path):
        return load_facebook_model(path, options.encoding, limit=options.limit, unicode_errors=options.unicode_errors)
    return Model.load(path, mmap="r") if options.limit is None and holds_model(path) else load_vectors(options)


def load_combined(options: Namespace) -> KeyedVectors:
    """The rows are centred before `limit` applies, so that it changes no vector."""
    path, limit = options.model, options.limit
    if not (holds_model(path) or is_facebook_file(path) or is_pickle(path)):
        raise FormatError(f"{path} holds no output rows: --combined needs a whole model, not only its vectors")
    wv = load_model(options, "r").combined()
    return wv if limit is None else wv.subset(wv.index_to_key[:limit])


def holds_model(path: str) -> bool:
    if not is_model_file(path):
        return False
    with reading_model_file(path, "r") as file:
        return file.description["kind"] not in ("KeyedVectors", "Phrases")
