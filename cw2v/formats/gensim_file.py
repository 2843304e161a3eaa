"""A file that gensim's `save` wrote: a pickle of a few objects, with their large arrays in side files."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from cw2v._native.unpickle import Node
from cw2v._util.arrays import Array, PathLike
from cw2v._util.files import OPENERS, UNPACKING_ERRORS, unpacking
from cw2v.errors import FormatError
from cw2v.formats.model_file import DAMAGE, is_mapping, is_model_file, require
from cw2v.formats.pickled import Pickle, listed, named
from cw2v.formats.side_files import read_side_file

# What opens each of gensim's classes.
KINDS = {name: name for name in ("Word2Vec", "FastText")}
KINDS |= {f"{prefix}KeyedVectors": "KeyedVectors" for prefix in ("", "Word2Vec", "Euclidean", "FastText")}
KINDS |= dict.fromkeys(("Phrases", "FrozenPhrases", "Phraser"), "Phrases")
AS_COMMAND = {"KeyedVectors": ", or train from it with pretrained= (--pretrained)", "Phrases": ", in Python"}


def opened(path: Path) -> Any:
    return OPENERS.get(path.suffix.lower(), open)(path, "rb")


def is_pickle(path: PathLike) -> bool:
    """Whether it starts with a protocol from 2 to 5, and then a class or a frame. A pipe is not looked into."""
    path = Path(path).expanduser()
    if not path.is_file() or is_model_file(path):
        return False
    try:
        with opened(path) as stream:
            head = stream.read(3)
    except UNPACKING_ERRORS:
        return False
    return head in (b"\x80\2c", b"\x80\3c", b"\x80\4\x95", b"\x80\5\x95")


class Saved:
    """One of gensim's objects. Where a method takes several names, they are those of one attribute over the years."""

    def __init__(self, file: GensimFile, node: Node, prefix: str = "") -> None:
        self.file, self.class_name, self._prefix = file, node.name.rpartition(".")[2], prefix
        self._attributes = {name: value for name, value in named(node.state) if value is not None}
        self._apart = file.pickle.keys(listed(self._attributes.get("__numpys", [])))
        require(all(name.isidentifier() for name in self._apart), "a side file has a name that gensim would not give")

    def __contains__(self, name: str) -> bool:
        return name in self._attributes or name in self._apart

    def __getitem__(self, name: str) -> Any:
        """As it was parsed."""
        return self._attributes[name]

    def pop(self, name: str) -> Any:
        return self._attributes.pop(name)

    def first(self, *names: str) -> str:
        return next((name for name in names if name in self), names[0])

    def part(self, name: str) -> Saved:
        """An object inside this one, or else this one, which in other versions has the part's attributes itself."""
        return Saved(self.file, self[name], f"{self._prefix}.{name}") if name in self else self

    def plain(self, name: str, default: Any = None) -> Any:
        return self.file.pickle.plain(self[name]) if name in self else default

    def array(self, *names: str, is_mapped: bool = False) -> Array:
        """A side file's name is made of the model's and the caller's, never of anything in the pickle."""
        if (name := self.first(*names)) not in self._apart:
            return self.file.pickle.array(self[name])
        path = self.file.path
        models = [path.name, path.stem] if path.suffix.lower() in OPENERS else [path.name]  # If compressed later.
        stems = [path.with_name(f"{model}{self._prefix}.{name}") for model in models]
        return read_side_file(stems, is_mapped or self.file.is_mapped)

    def matrix(self, *names: str, size: int | None = None) -> Array:
        matrix = self.array(*names)
        is_sound = matrix.ndim == 2 and matrix.dtype.kind == "f" and matrix.shape[1] and size in (None, matrix.shape[1])
        require(is_sound, f"{names[0]} has the wrong type or shape")
        with np.errstate(over="ignore", invalid="ignore"):
            return np.require(matrix, np.float32, "C")


class GensimFile:
    def __init__(self, path: Path, is_mapped: bool) -> None:
        self.path, self.is_mapped = path, is_mapped
        with unpacking(path), opened(path) as stream:
            self.pickle = Pickle(path, stream)
        name = self.pickle.root.name if type(self.pickle.root) is Node else type(self.pickle.root).__name__
        module, _, class_name = name.rpartition(".")
        if not module.startswith("gensim.models.") or class_name not in KINDS:
            remedy = "Save model.wv or model.dv with gensim" if class_name == "Doc2Vec" else "Nothing in it was run"
            raise FormatError(
                f"{path} is not a cw2v model, but a pickle of {name!r:.100}. Of pickles, cw2v opens only gensim's "
                f"Word2Vec, FastText, KeyedVectors and Phrases. {remedy}"
            )
        self.kind, self.root = KINDS[class_name], Saved(self, vars(self.pickle).pop("root"))
        self.version = self._version()

    def _version(self) -> str:
        """Files say it only since 4.0. Before that, the names of their parts tell roughly."""
        root = self.root
        if "lifecycle_events" in root and (events := listed(root["lifecycle_events"])):
            version = dict(named(events[-1])).get("gensim")
            if type(version) is str and version.isprintable():
                return version[:20]
        if self.kind == "Phrases":
            return "4" if "connector_words" in root else "3.8 or earlier"
        wv = root.part("wv")
        if "index_to_key" in wv:
            return "4"
        if "compatible_hash" in wv:
            return "3.7 or 3.8"
        if "vectors" in wv:
            return "3.3 to 3.6" if "min_n" in wv else "3.3 to 3.8"
        return "0.13 or earlier" if wv is root and self.kind != "KeyedVectors" else "3.2 or earlier"

    def refusal(self, problem: str) -> FormatError:
        return FormatError(f"{self.path} is a {self.root.class_name} of gensim {self.version}, {problem}")

    def check_kind(self, *wanted: str) -> None:
        if self.kind not in wanted:
            raise self.refusal(f"not a {wanted[0]}: open it with {self.kind}.load{AS_COMMAND.get(self.kind, '')}")


@contextmanager
def reading_gensim_file(path: PathLike, mmap: str | None = None) -> Iterator[GensimFile]:
    """Whatever the content makes fail inside the block becomes a `FormatError`."""
    is_mapped, path, file = is_mapping(mmap), Path(path).expanduser(), None
    was_collecting = gc.isenabled()
    gc.disable()  # It would walk the millions of nodes of a large tree again and again.
    try:
        yield (file := GensimFile(path, is_mapped))
    except FormatError:
        raise
    except (*DAMAGE, MemoryError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error) or "it needs too much memory"
        if file is None:
            remedy = "If joblib wrote it, open it with joblib and call its save"
            raise FormatError(f"{path} is a damaged pickle: {problem:.300}. {remedy}") from error
        raise file.refusal(f"which is damaged or cannot be read whole: {problem:.300}") from error
    finally:
        if was_collecting:
            gc.enable()
