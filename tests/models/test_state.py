import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

from cw2v import DivergenceError, Graph, KeyedVectors, Node2Vec, Word2Vec
from cw2v.training.tuning import Tuning


def test_an_edge_file_updates_a_model_with_integer_keys(write):
    model = Node2Vec(Graph.from_edges([(6, 7), (7, 8)]), epochs=1)
    assert model.update(write("7 8\n8 9\n")).new_keys == [9]


@pytest.mark.parametrize("is_saved_between", [False, True])
def test_a_second_vocabulary_keeps_pretrained_vectors_and_freezes(wv, sentences, tmp_path, is_saved_between):
    model = Word2Vec(pretrained=wv, freeze=["w1"], phrases=1, phrase_threshold=0.01, min_count=1, epochs=1)
    model.build_vocab([["first", "only", "w1"]] * 9)
    if is_saved_between:
        model.save(tmp_path / "m")
        model = Word2Vec.load(tmp_path / "m")
    model.build_vocab([*sentences, ["w1", "t0w0", "w2"]])
    np.testing.assert_array_equal(model.wv[wv.index_to_key], wv.vectors)
    assert not [key for key in model.wv if "first" in key]
    assert (model.wv.get_vecattr("w1", "count"), len(model.wv.steps)) == (1, 1)
    model.train()
    assert (model.wv[["w1", "w2"]] == wv[["w1", "w2"]]).all(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("name", ["lowercase", "tokenize", "phrases"])
def test_the_preparation_can_be_set_until_a_corpus_is_counted(name):
    model = Word2Vec(epochs=1)
    setattr(model, name, 1)
    model.train([["Big", "Cat"]] * 9)
    assert len(model.wv.steps) == 1
    setattr(model, name, 1)
    with pytest.raises(AttributeError, match=f"{name} is fixed"):
        setattr(model, name, 0)


def test_hot_rows_need_not_come_first(sentences, wv, threads_used, monkeypatch):
    chosen, hot_rows = [], Tuning.hot_rows
    monkeypatch.setattr(Tuning, "hot_rows", lambda *arguments: chosen.append(hot_rows(*arguments)) or chosen[-1])
    Word2Vec(sentences, pretrained=wv, workers=2, sample=0, epochs=2)
    assert chosen[0].tolist() == chosen[1].tolist() == list(range(300, 420))


def test_adding_vectors_one_by_one_copies_each_only_a_few_times():
    wv, copied, address = KeyedVectors(4), 0, None
    for number in range(5000):
        wv.add_vector(number, [number] * 4)
        if address != (address := wv.vectors.ctypes.data):
            copied += number
    assert copied < 6 * 5000
    assert wv.vectors[:, 0].tolist() == wv.index_to_key == list(range(5000))


def test_a_key_that_was_added_by_hand_gets_its_rare_count(sentences):
    model = Word2Vec([*sentences, ["t0w0", "rare"]], epochs=1)
    model.wv["rare"] = np.ones(100)
    assert model.update([["t0w0", "rare"]], epochs=1).new_keys == []
    assert model.vocabulary.count("rare") == 2


def test_loading_and_querying_imports_no_training_kernel(model, tmp_path):
    model.save(tmp_path / "m")
    code = "import sys, cw2v; cw2v.KeyedVectors.load(sys.argv[1]).most_similar('t0w0'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code, tmp_path / "m"], capture_output=True, text=True, check=True)
    assert "cw2v._native.scan." in modules.stdout
    assert "kernel" not in modules.stdout


def test_a_shallow_copy_of_the_vectors_can_be_changed_apart_from_the_model(model):
    before, other = model.wv.vectors.copy(), copy.copy(model.wv)
    other.vectors = other.get_normed_vectors()
    other["new"] = np.ones(20)
    np.testing.assert_array_equal(model.wv.vectors, before)
    assert "new" not in model.wv


def test_rare_tokens_are_in_a_pickle_of_the_model_but_not_of_its_vectors(sentences):
    model = Word2Vec([*sentences, ["t0w0", "secret"]], epochs=1)
    assert b"secret" not in pickle.dumps(model.wv)
    assert pickle.loads(pickle.dumps(model.wv)).counts.tolist() == model.wv.counts.tolist()
    assert pickle.loads(pickle.dumps(model)).update([["t0w0", "secret"]] * 4, epochs=1).new_keys == ["secret"]


def test_keys_that_are_appended_by_assignment_keep_the_counts(model, sentences):
    wv, counts = model.wv, model.wv.counts.tolist()
    wv.index_to_key = [*wv.index_to_key, "<pad>"]
    wv.vectors = np.vstack([wv.vectors, np.zeros(20)])
    assert (wv.counts.tolist(), wv.get_index("<pad>")) == ([*counts, 0], len(counts))
    model.train(sentences, epochs=1)


def test_replacing_the_whole_config_follows_the_rules_of_its_settings(model, sentences):
    def narrow(model):
        model.config = model.config.changed(window=2)

    with pytest.raises(AttributeError, match="lowercase is fixed"):
        model.config = model.config.changed(lowercase=1)
    with pytest.raises(RuntimeError, match="being trained"):
        model.train(sentences, callbacks=[narrow])
    narrow(model)
    assert model.window == 2


def test_a_second_vocabulary_forgets_a_corpus_whose_tokens_were_all_rare(wv):
    model = Word2Vec(pretrained=wv, min_count=2)
    for _ in range(2):
        model.build_vocab([["a", "b"]])
    assert model.wv.index_to_key == wv.index_to_key


def test_a_second_vocabulary_does_not_clear_pretrained_vectors_that_diverged(model, sentences):
    fresh, given = Word2Vec(epochs=1, workers=1), Word2Vec(pretrained=model.wv, epochs=1, workers=1)
    for each in (fresh, given):
        with pytest.raises(DivergenceError):
            each.train(sentences, start_alpha=1000)
    fresh.build_vocab(sentences)
    with pytest.raises(DivergenceError):
        given.build_vocab(sentences)
