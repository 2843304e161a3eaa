"""Where a command writes its vectors or model, in the format that the name stands for."""

import tempfile
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cw2v._util.arrays import PathLike
from cw2v.cli.common import check_output, say
from cw2v.formats.endings import VECTOR_FORMATS, vector_format
from cw2v.formats.table_writer import load_arrow
from cw2v.models.base import Model
from cw2v.models.facebook import save_facebook_model
from cw2v.models.fasttext import FastText
from cw2v.vectors.keyed_vectors import KeyedVectors


def add_replace_spaces(parser: ArgumentParser) -> None:
    described = "write this for white space in keys, where the format cannot hold it"
    parser.add_argument("--replace-spaces", metavar="TEXT", help=described)


class Output:
    def __init__(self, name: PathLike, replace_spaces: str | None = None, chosen: str | None = None) -> None:
        self.format = vector_format(name, chosen)
        self.paths = [Path(name)]
        if self.format == "projector":
            self.paths.append(Path(name).with_name(f"{Path(name).stem}_metadata.tsv"))
        self._replace_spaces = replace_spaces

    def __str__(self) -> str:
        return " and ".join(map(str, self.paths))

    @property
    def holds_model(self) -> bool:
        return self.format == "cw2v"

    def check(self, inputs: Sequence[PathLike]) -> None:
        """Fail now on all that can be known before the inputs are read."""
        for path in self.paths:
            check_output(path, inputs)
        if self.format == "parquet":
            load_arrow()

    def check_keys(self, wv: KeyedVectors) -> None:
        """Fail now if the format cannot hold these keys. A trial of the writer finds all that it would refuse."""
        if self.holds_model:
            return
        with tempfile.TemporaryDirectory() as folder:
            ending = next(ending for ending, name in VECTOR_FORMATS.items() if name == self.format)
            trial = Output(Path(folder, f"keys{ending}"), self._replace_spaces)
            trial.write(KeyedVectors.from_arrays(wv.index_to_key, np.zeros((len(wv), 1), dtype=np.float32)))

    def write(self, content: Model | KeyedVectors) -> None:
        wv, path = content.wv if isinstance(content, Model) else content, self.paths[0]
        if wv.subwords and self.format not in ("cw2v", "fasttext"):
            say(f"{self} has no room for the subwords: a .cw2v file keeps them, as does convert --format fasttext")
        if self.holds_model:
            content.save(path)
        elif self.format == "fasttext":
            whole = content if isinstance(content, FastText) else wv
            save_facebook_model(whole, path, replace_spaces=self._replace_spaces)
        elif self.format == "projector":
            wv.save_projector_format(path, self.paths[1], replace_spaces=self._replace_spaces)
        elif self.format in ("csv", "parquet"):
            wv.save_table(path)
        else:
            wv.save_word2vec_format(path, binary=self.format == "binary", replace_spaces=self._replace_spaces)
