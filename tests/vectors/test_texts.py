import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cw2v
from cw2v import CorpusError, KeyedVectors
from cw2v.vectors import texts

STORY = ["The cat, however, left Hong Kong.", "A dog saw the cat in Hong Kong!", "Kittens and dogs play; cats don't."]
FILLER = [f"w{i}" for i in range(2000)]
MODELS = {
    "plain": lambda: cw2v.Word2Vec([cw2v.tokenize(text, True) for text in STORY * 9], epochs=1),
    "prepared": lambda: cw2v.Word2Vec([*STORY * 9, " ".join(FILLER)], tokenize=1, lowercase=1, phrases=1, epochs=1),
    "phrases": lambda: cw2v.Word2Vec([*(cw2v.tokenize(t, True) for t in STORY * 9), FILLER], phrases=1, epochs=1),
    "subwords": lambda: cw2v.FastText([cw2v.tokenize(text, True) for text in STORY * 9], epochs=1),
}


@pytest.fixture(scope="module")
def trained():
    return {name: train().wv for name, train in MODELS.items()}


def one_hot(*keys):
    return KeyedVectors.from_arrays(keys, np.eye(len(keys)))


def found(wv, text):
    return [wv.index_to_key[row] for row in np.flatnonzero(wv.embed([text])[0])]


@pytest.mark.parametrize(
    ("counts", "frequencies"),
    [([900, 99, 1], [0.9, 0.099, 0.001]), (None, [0.1, 0.05, 0.1 / 3]), ([0, 0, 0], [0.1, 0.05, 0.1 / 3])],
)
def test_frequent_words_weigh_less(counts, frequencies):
    wv = KeyedVectors.from_arrays("abc", np.eye(3), counts and np.array(counts))
    weights = 0.001 / (0.001 + np.array(frequencies)) * [2, 1, 1]
    np.testing.assert_allclose(wv.embed("a b unknown a c"), weights / weights.sum(), rtol=1e-6)


def test_changes_to_the_vectors_show_at_once(model):
    wv = model.wv
    wv.embed("t1w1")
    wv["new"] = np.ones(20)
    np.testing.assert_array_equal(wv.embed("new"), 1)
    model.update([["t1w1", "t2w2", "t1w1"]] * 500, epochs=1)
    text = "t1w1 t2w2 new"
    np.testing.assert_array_equal(model.wv.embed(text), pickle.loads(pickle.dumps(model.wv)).embed(text))


@pytest.mark.parametrize(
    ("keys", "text", "expected"),
    [
        ("the cat however dog", "The cat, however.", "the cat however"),
        ("the The Apple apple cat", "The (Apple) CAT", "The Apple cat"),
        ("u s u.s. c C++ cat cat,", "U.S. C++ cat,", "u.s. C++ cat,"),
        ("well known x ray x-ray cat s", "Well-known X-ray, cat’s", "well known x-ray cat s"),
        ("café 北 京", "Cafe\u0301! 北京", "café 北 京"),
        ("a b c", "a\nb\r\n\u2028c\0\ud800", "a b c"),
    ],
)
def test_raw_text_on_vectors_without_preparation(keys, text, expected):
    assert found(one_hot(*keys.split()), text) == expected.split()


def test_tokens_may_have_spaces_or_be_integers():
    wv = one_hot("new york", "new", "york", 7, "8", 9, "5")
    assert found(wv, ["new york", 7, 8, "9", -5, "", "\n"]) == ["new york", 7, "8", 9]
    assert found(wv, np.array([7, 9])) == found(wv, "7 9") == [7, 9]


@pytest.mark.parametrize("name", ["prepared", "phrases"])
def test_phrases_are_joined(trained, name):
    wv = trained[name]
    phrase = next(key for key in wv if "_" in key)
    first, second = phrase.split("_")
    vector = wv.embed(f"{first.title()} {second.upper()}.")
    np.testing.assert_allclose(vector, wv[phrase], rtol=1e-5)


def test_unknown_words_come_from_subwords(trained):
    wv = trained["subwords"]
    np.testing.assert_allclose(wv.embed(["Kitteh!", "(Cat)"]), wv[["kitteh", "cat"]], rtol=1e-5)
    np.testing.assert_array_equal(wv.embed("cat qqqq"), wv.embed("cat"))
    cased = cw2v.FastText([["Kittens", "play"]] * 9, epochs=5, sample=0).wv
    np.testing.assert_allclose(cased.embed("Kitteh!"), cased["Kitteh"], rtol=1e-5)


PIECES = st.sampled_from([*" ".join(STORY).split(), " ", " ", "\n", "-", "7", "\u0301", "\ud800", "\x85", "北"])


@pytest.mark.parametrize("name", MODELS)
@given(batch=st.lists(st.lists(PIECES | st.text(max_size=3)).map(" ".join), min_size=1, max_size=6))
def test_a_text_gives_the_same_bits_in_any_batch(trained, name, batch):
    wv = trained[name]
    alone = np.array([wv.embed(text) for text in batch]).tobytes()
    assert wv.embed(batch).tobytes() == alone
    assert wv.embed([batch[0].split(), *batch[1:]]).tobytes() == alone
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(texts, "BATCH", 150)
        assert wv.embed(iter(batch)).tobytes() == alone


@pytest.mark.parametrize("name", MODELS)
def test_a_text_without_known_words_gives_zeros(trained, name):
    wv = trained[name]
    vectors = wv.embed(["", " \n", "?!", "qqqq", [], [""]])
    assert (vectors.shape, vectors.dtype, vectors.any(), vectors.flags.writeable) == ((6, 100), np.float32, False, True)
    assert (wv.embed([]).shape, wv.embed("").shape, KeyedVectors(3).embed("cat").shape) == ((0, 100), (100,), (3,))


def test_saved_and_strided_vectors_give_the_same(trained, tmp_path):
    for wv in trained.values():
        wv.save(tmp_path / "m.cw2v")
        loaded = KeyedVectors.load(tmp_path / "m.cw2v", mmap="r")
        np.testing.assert_array_equal(loaded.embed(pd.Series(STORY)), wv.embed(STORY))
        loaded.vectors = np.asfortranarray(wv.vectors)
        np.testing.assert_array_equal(loaded.embed(np.array(STORY)), wv.embed(STORY))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["w1", None], "text 2 is None"),
        (pd.Series(["w1", None]), "text 2 is nan.*fillna"),
        ([b"w1"], "text 1 is b'w1'"),
        (["w1"] * 5 + [["w1", 0.5]], "token 2 of sentence 6 is 0.5"),
        (None, "not None"),
        (Path("texts.txt"), "texts.txt"),
        ({"id": "w1"}, "an iterable of strings"),
        (pd.DataFrame({"text": ["w1"]}), "pass its column"),
    ],
)
def test_what_is_not_text_is_refused(wv, given, message, monkeypatch):
    monkeypatch.setattr(texts, "BATCH", 150)
    with pytest.raises(CorpusError, match=message):
        wv.embed(given)


def test_a_generator_is_not_held_in_memory(wv, monkeypatch):
    monkeypatch.setattr(texts, "BATCH", 1 << 14)
    monkeypatch.setattr("cw2v._util.threads.available_cpus", lambda: 2)
    tracemalloc.start()
    wv.embed(f"w{i % 300} " * 1000 for i in range(2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6  # The texts are 9 MB.


def test_one_text_does_no_work_for_each_key():
    wv = KeyedVectors.from_arrays(map(str, range(200_000)), np.ones((200_000, 2)), np.ones(200_000, dtype=np.int64))
    wv.add_vector("new", np.ones(2))
    wv.embed("1")
    tracemalloc.start()
    wv.embed("1 2 new")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
