import json
import os
import pickle
import stat

import numpy as np
import pytest
import safetensors.numpy

from cw2v import FormatError, KeyedVectors, Model, Phrases, Word2Vec
from cw2v.formats import model_file


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "m.cw2v")
    return tmp_path / "m.cw2v"


def save_altered(model, path, description=(), arrays=()):
    """With good checksums."""
    own_description, own_arrays = model._state.to_file()
    own_description |= {"kind": "Word2Vec", "config": vars(model.config)}
    model_file.write_model_file(path, own_description | dict(description), own_arrays | dict(arrays))


def as_bytes(content):
    return np.frombuffer(content, np.uint8)


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("size", [16, 20])
def test_a_loaded_model_trains_on_exactly_as_the_original(sentences, tmp_path, mmap, size):
    model, path = Word2Vec(sentences, vector_size=size, hs=1, epochs=2, workers=1), tmp_path / "m"
    model.save(path)
    saved, loaded = path.read_bytes(), Model.load(path, mmap)
    assert isinstance(loaded.wv.vectors, np.memmap) == bool(mmap)
    assert (type(loaded), loaded.config, loaded.history) == (Word2Vec, model.config, model.history)
    for each in (model, loaded):
        each.train(sentences)
    np.testing.assert_array_equal(loaded.wv.vectors, model.wv.vectors)
    assert path.read_bytes() == saved


def test_any_key_survives(tmp_path):
    keys = ["", " a\nb\0", "\udc80", "é", 7, "7", -(10**30), (1, ("x", 2.5)), b"raw", 0.5]
    KeyedVectors.from_arrays(keys, np.eye(10)[:, ::2]).save(tmp_path / "v")
    loaded = KeyedVectors.load(tmp_path / "v")
    assert loaded.index_to_key == keys
    np.testing.assert_array_equal(loaded.vectors, np.eye(10)[:, ::2])


def test_an_untrained_model_and_added_keys_survive(model, sentences, path):
    Word2Vec(window=3).save(path)
    assert Word2Vec.load(path).window == 3
    model.wv["<pad>"] = np.ones(20)
    model.save(path)
    loaded = Word2Vec.load(path)
    loaded.train(sentences)
    np.testing.assert_array_equal(loaded.wv["<pad>"], np.ones(20))


def test_a_failed_save_leaves_the_old_file_and_no_other(model, path, monkeypatch):
    def fill_the_disk(arrays, target, metadata):
        target.write_bytes(b"half")
        raise OSError("no space left")

    before = path.read_bytes()
    monkeypatch.setattr(safetensors.numpy, "save_file", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        model.save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_saving_over_the_mapped_file_is_safe(model, path):
    mapped = Word2Vec.load(path, mmap="r")
    mapped.save(path)
    for each in (mapped, Word2Vec.load(path)):
        np.testing.assert_array_equal(each.wv.vectors, model.wv.vectors)


def test_saving_respects_the_umask_the_old_mode_and_links(model, path, tmp_path):
    (tmp_path / "plain").touch()
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    path.chmod(0o640)
    os.symlink(path, tmp_path / "link")
    model.wv.save(tmp_path / "link")
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    with pytest.raises(ValueError, match=r"KeyedVectors\.load"):
        Word2Vec.load(path)


def test_a_cut_or_altered_file_is_refused_or_unchanged(model, path):
    good, random = path.read_bytes(), np.random.default_rng(0)
    for at in [*range(0, 2000, 13), *random.integers(len(good), size=100)]:
        for bad in (good[:at], good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :]):
            path.write_bytes(bad)
            with pytest.raises(FormatError, match=r"m\.cw2v"):
                Word2Vec.load(path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("keys.offsets", lambda array: array[::-1]),
        ("seen.offsets", lambda array: array * 1000),
        ("seen.members", lambda array: array + 10**6),
        ("seen.counts", lambda array: -array),
        ("tree.leaf_links", lambda array: array + 10**6),
        ("tree.node_links", lambda array: array[::-1]),
        ("output_weights", lambda array: array[:, 1:]),
        ("node_weights", lambda array: array[1:]),
        ("vectors", lambda array: array.astype("i8")),
    ],
)
def test_inconsistent_arrays_are_refused_even_with_good_checksums(model, path, name, change):
    save_altered(model, path, arrays={name: change(model._state.to_file()[1][name])})
    with pytest.raises(FormatError, match="damaged"):
        Word2Vec.load(path)


@pytest.mark.parametrize(
    "keys",
    [
        [b"\xc3"],
        [b"\xc3", b"\xa9"],
        *([b"\xff" + text.encode()] for text in ["01", "...", "[]", "1e999", "1" * 400 + "+1j", "-" * 9000 + "1."]),
    ],
    ids=lambda keys: repr(keys)[:20],
)
def test_a_malformed_key_is_refused_even_if_it_has_no_vector(model, path, keys):
    text, offsets = model.vocabulary.census().table.packed()
    arrays = {
        "seen.text": np.append(text, as_bytes(b"".join(keys))),
        "seen.offsets": np.append(offsets, len(text) + np.cumsum(list(map(len, keys)))),
        "seen.counts": np.pad(model.vocabulary.census().counts, (0, len(keys))),
    }
    save_altered(model, path, arrays=arrays)
    with pytest.raises(FormatError, match="malformed key"):
        Word2Vec.load(path)


@pytest.mark.parametrize(
    "change",
    [
        {"phrases": [[[], 1, 1.0]]},
        {"phrases": [[7, 1, 1.0]]},
        {"phrases": [[["a", {}], 1, 1.0]]},
        {"phrases": [[["a", "b"], 1, None]]},
        {"connector_words": None},
        {"delimiter": 0},
    ],
)
def test_malformed_phrases_are_refused_on_loading(model, path, change):
    steps = [["PhraseTable", {"phrases": [], "connector_words": [], "delimiter": "_"} | change]]
    save_altered(model, path, arrays={"preparation": as_bytes(json.dumps(steps).encode())})
    with pytest.raises(FormatError, match="damaged"):
        Phrases.load(path)


@pytest.mark.parametrize(
    ("description", "arrays"),
    [
        ({"kind": 0}, {}),
        ({"numbers": {"run_start": float("inf")}}, {}),
        ({}, {"preparation": as_bytes(b"[" * 100_000)}),
    ],
)
def test_json_that_cannot_be_used_is_refused(model, path, description, arrays):
    save_altered(model, path, description, arrays)
    with pytest.raises(FormatError, match="damaged"):
        Word2Vec.load(path)


def test_a_file_of_another_kind_is_named(sentences, path):
    with pytest.raises(FormatError, match=r"m\.cw2v holds no phrases"):
        Phrases.load(path)
    Phrases(sentences).save(path)
    with pytest.raises(FormatError, match=r"m\.cw2v holds phrases"):
        KeyedVectors.load(path)


def test_a_pickle_and_a_later_version_are_refused_with_the_remedy(model, path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "VERSION", 99)
        model.save(path)
    with pytest.raises(FormatError, match="upgrade cw2v"):
        Word2Vec.load(path)
    path.write_bytes(pickle.dumps([1]))
    with pytest.raises(FormatError, match="not a cw2v model"):
        Word2Vec.load(path)
