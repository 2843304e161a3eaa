"""Input rows plus centred output rows."""

import copy

import numpy as np
import pytest
from samples import topic_purity

from cw2v import DivergenceError, Graph, KeyedVectors, Model, Node2Vec, Word2Vec

QUICK = {"vector_size": 20, "epochs": 2, "workers": 1}


@pytest.fixture(params=["CBOW", "skip-gram with a tree", "walks"])
def trained(request, sentences):
    if request.param == "walks":
        return Node2Vec(Graph.from_edges((i, (i + step) % 30) for i in range(30) for step in (1, 2)), **QUICK)
    return Word2Vec(sentences, **QUICK, **({} if request.param == "CBOW" else {"sg": 1, "hs": 1}))


def output_rows(model):
    return model._state.weights.unpadded()["output_weights"]


def test_it_adds_the_centred_output_rows(trained, monkeypatch):
    monkeypatch.setattr("cw2v._util.arrays.row_blocks.__defaults__", (140,))
    combined, outputs = trained.combined(), output_rows(trained)
    assert combined.index_to_key == trained.wv.index_to_key
    np.testing.assert_array_equal(combined.counts, trained.wv.counts)
    np.testing.assert_allclose(combined.vectors, trained.wv.vectors + outputs - outputs.mean(axis=0), atol=1e-5)


def test_it_keeps_the_topics_and_the_preparation_of_text(sentences):
    combined = Word2Vec(sentences, vector_size=20, workers=1, lowercase=True).combined()
    assert topic_purity(combined) > 0.99
    assert "T1W1" in combined


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_loaded_model_gives_the_same_and_is_apart_from_it(trained, mmap, tmp_path):
    trained.save(tmp_path / "m")
    loaded = Model.load(tmp_path / "m", mmap)
    np.testing.assert_array_equal(loaded.combined().vectors, trained.combined().vectors)
    for model in (trained, loaded):
        before = copy.deepcopy(model._state.to_file())
        combined = model.combined()
        combined.vectors[:] = combined.counts[:] = 0
        combined.add_vector("new", np.ones(20))
        np.testing.assert_equal(model._state.to_file(), before)


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.usefixtures("threads_used")
def test_keys_that_training_has_not_met_keep_their_vectors_and_move_no_other(sentences, workers):
    given = KeyedVectors.from_arrays(["pretrained", "t1w1"], np.random.default_rng(0).normal(size=(2, 20)) / 10)
    model = Word2Vec(sentences, pretrained=given, freeze=["t1w1"], epochs=2, workers=workers)
    met, outputs = model.wv.index_to_key[1:], output_rows(model)[1:]
    model.wv.add_vector("added", np.ones(20))
    model.build_vocab([["counted", "t1w1"]] * 5, update=True)
    combined, others = model.combined(), ["pretrained", "added", "counted"]
    np.testing.assert_array_equal(combined[others], model.wv[others])
    np.testing.assert_allclose(combined[met], model.wv[met] + outputs - outputs.mean(axis=0), atol=1e-5)


def test_a_callback_can_take_it(sentences):
    taken = []
    model = Word2Vec(sentences, callbacks=[lambda model: taken.append(model.combined())], **QUICK)
    np.testing.assert_array_equal(taken[1].vectors, model.combined().vectors)
    assert not np.array_equal(taken[0].vectors, taken[1].vectors)


def test_it_needs_negative_sampling(sentences):
    model = Word2Vec(sentences, hs=1, negative=0, **QUICK)
    with pytest.raises(ValueError, match="negative=0"):
        model.combined()
    model.negative = 5
    with pytest.raises(ValueError, match="train the model with negative sampling"):
        model.combined()


def test_it_needs_training(sentences, wv):
    counted = Word2Vec()
    counted.build_vocab(sentences)
    for model in (Word2Vec(), Node2Vec(), Word2Vec(pretrained=wv), counted):
        with pytest.raises(ValueError, match="train the model"):
            model.combined()


def test_it_refuses_rows_that_no_longer_match(model):
    model.wv.index_to_key.reverse()
    with pytest.raises(ValueError, match="reordered"):
        model.combined()


def test_it_refuses_a_model_that_diverged(sentences):
    model = Word2Vec(alpha=1000, **QUICK)
    for call in (lambda: model.train(sentences), model.combined):
        with pytest.raises(DivergenceError):
            call()
