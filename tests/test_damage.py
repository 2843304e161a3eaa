import struct
import zipfile

import numpy as np
import pytest

from cw2v import Corpus, FormatError, Graph, Model, Node2Vec


@pytest.mark.parametrize(
    ("signature", "offset", "damage"),
    [
        (b"PK\1\2", 6, b"\x7f"),  # The version needed
        (b"PK\1\2", 10, b"\x09"),  # Deflate64, which Windows uses for large files
        (b"PK\1\2", 46, b"\xff"),  # A name that is not UTF-8
        (b"PK\1\2", 46, b"\0"),  # An empty name
        (b"PK\5\6", 16, struct.pack("<I", 9999)),  # A member before the start
    ],
)
def test_a_zip_with_a_bad_index_is_named(tmp_path, signature, offset, damage):
    with zipfile.ZipFile(path := tmp_path / "c.zip", "w") as archive:
        archive.writestr("é.txt", "a b\n")
    content = path.read_bytes()
    at = content.index(signature) + offset
    path.write_bytes(content[:at] + damage + content[at + len(damage) :])
    with pytest.raises(FormatError, match=r"c\.zip"):
        Corpus.from_files(path)


@pytest.mark.parametrize("name", ["history", "numbers", "frozen"])
def test_a_models_bad_figures_are_refused(model, tmp_path, name):
    epoch = type(model.history[0])("low", 1, 1, 1, 1.0)
    setattr(
        model._state, name, {"history": [epoch], "numbers": {"mean_degree": np.nan}, "frozen": np.array([-1])}[name]
    )
    model.save(tmp_path / "m")
    with pytest.raises(FormatError, match="damaged"):
        Model.load(tmp_path / "m")


def test_equal_numbers_are_one_key_across_updates():
    model = Node2Vec(Graph.from_edges([(1, 2), (2, 3)]), epochs=1)
    assert model.update(Graph.from_edges([(True, 2.0)]), epochs=1).new_keys == []
