"""The MODEL argument of the commands that take vectors, and keys as users type them."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from cw2v._util.arrays import Key
from cw2v._util.files import text_lines
from cw2v.cli.common import add_encoding, positive
from cw2v.formats.facebook import is_facebook_file
from cw2v.formats.gensim_file import reading_gensim_file
from cw2v.vectors import gensim_file as gensim_vectors
from cw2v.vectors.keyed_vectors import KeyedVectors

if TYPE_CHECKING:
    from cw2v.models.base import Model


def add_vectors(parser: ArgumentParser, optional: bool = False) -> None:
    described = "a cw2v or gensim file, or vectors as word2vec, GloVe or fastText (.vec or .bin) write them"
    parser.add_argument("model", nargs="?" if optional else None, metavar="MODEL", help=described)
    group = parser.add_argument_group("reading")
    group.add_argument("--limit", type=positive, metavar="N", help="use only the first N vectors")
    group.add_argument("--binary", type=int, choices=(0, 1), help="(default: told from the content)")
    group.add_argument("--no-header", action="store_const", const=True, help="the first line is a vector")
    add_encoding(group)


def load_vectors(options: Namespace) -> KeyedVectors:
    names = ("binary", "no_header", "limit", "encoding", "unicode_errors")
    return KeyedVectors.load_any(options.model, **{name: vars(options)[name] for name in names})


def typed_key(wv: KeyedVectors, text: str) -> Key:
    return text if (key := wv.key_for(text)) is None else key


def listed_keys(wv: KeyedVectors, path: str | None, encoding: str, may_be_none: bool = False) -> list[Key] | None:
    if path is None:
        return None
    lines = [line for line in text_lines(path, encoding) if line.strip()]
    keys = [typed_key(wv, line if wv.has_index_for(line) else line.strip()) for line in lines]
    if not keys and not may_be_none:
        raise ValueError(f"{path} lists no keys")
    return keys


def load_gensim(path: str) -> tuple[Model | KeyedVectors, str]:
    """A whole model if the file has one, and the version of gensim that saved it."""
    from cw2v.models.base import Model

    with reading_gensim_file(path, "r") as file:
        if file.kind in ("Word2Vec", "FastText"):
            return Model._from_gensim(file), file.version
        return gensim_vectors.from_file(KeyedVectors, file), file.version


def load_model(options: Namespace, mmap: str | None = None) -> Model:
    from cw2v.models.base import Model
    from cw2v.models.facebook import load_facebook_model

    if is_facebook_file(options.model):
        return load_facebook_model(options.model, options.encoding, unicode_errors=options.unicode_errors)
    return Model.load(options.model, mmap)
