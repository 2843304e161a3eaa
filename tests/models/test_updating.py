import joblib
import numpy as np
import pytest
from samples import MODES, topic_purity, topic_sentences

from cw2v import CorpusError, Graph, KeyedVectors, Node2Vec, Word2Vec


def test_counts_are_carried_through_updates_and_saves(model, tmp_path):
    entered = []
    model.min_count = 21
    for _ in range(6):
        entered.append(model.update([["t1w1", "t1w2", "rare"]] * 4, epochs=1).new_keys)
        model.save(tmp_path / "m")
        model = Word2Vec.load(tmp_path / "m")
    assert entered == [[]] * 5 + [["rare"]]
    assert model.wv.get_vecattr("rare", "count") == 24


def test_max_final_vocab_holds(sentences):
    model = Word2Vec(sentences, max_final_vocab=121, epochs=1)
    assert model.update([["x", "y", "y", "t1w1"]] * 9).new_keys == ["y"]


def test_a_rate_applies_to_its_call_alone(model, sentences):
    before, vectors = model.config, model.wv.vectors.copy()
    model.update(sentences, epochs=1, alpha=1e-9)
    model.train(sentences, epochs=1, start_alpha=1e-9, end_alpha=0)
    np.testing.assert_allclose(model.wv.vectors, vectors, atol=1e-5)
    assert (model.config, len(model.history)) == (before, 4)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_what_was_learnt_survives_new_words(sentences, mode):
    model = Word2Vec(sentences, vector_size=20, epochs=20, workers=1, **mode)
    learnt = model.history[-1].loss
    report = model.update(topic_sentences(topics=12, seed=1))
    assert {key.split("w")[0] for key in report.new_keys} == {"t10", "t11"}
    assert topic_purity(model.wv) > 0.99
    model.update([[f"new{i}" for i in range(10)]] * 5, alpha=1e-9)
    model.train(sentences, epochs=1, start_alpha=1e-9)
    assert model.history[-1].loss < 1.2 * learnt


def test_the_report_names_the_word_whose_company_changed(model, sentences):
    model.train(sentences, epochs=20)
    swapped = [["t1w1" if word == "t2w1" else word for word in s] for s in sentences if s[0][:2] != "t1"]
    assert model.update(swapped, epochs=10).moved[0][0] == "t1w1"


def test_a_failed_update_changes_nothing(model):
    counts = model.vocabulary.counts
    with pytest.raises(CorpusError):
        model.update([["t1w1"], ["new"]] * 9)
    assert (model.vocabulary.counts.tolist(), len(model.wv)) == (counts.tolist(), 120)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("sg", [0, 1])
def test_frozen_keys_keep_their_bits_and_new_ones_find_their_place(sentences, sg):
    old = Word2Vec([[word for word in s if not word.endswith("w0")] for s in sentences], sg=sg, vector_size=20)
    vectors = old.wv.vectors.copy()
    model = Word2Vec(sentences, pretrained=old.wv, freeze=old.wv, sg=sg, workers=2)
    assert old.update(sentences, freeze=old.wv).moved == []
    for each in (old, model):
        np.testing.assert_array_equal(each.wv.vectors[:110], vectors)
        assert all(each.wv.most_similar(f"t{i}w0")[0][0].startswith(f"t{i}w") for i in range(10))
    assert len(old.update(sentences).moved) == 100
    model.unfreeze(["t1w1"])
    assert {key for key, _ in model.update(sentences).moved if not key.endswith("w0")} == {"t1w1"}


def test_gensims_way_of_freezing_is_refused_rather_than_ignored(model):
    with pytest.raises(AttributeError, match="freeze"):
        model.wv.vectors_lockf = np.zeros(120)


def test_ids_from_a_text_file_update_a_model_with_integer_keys():
    model = Word2Vec([[1, 2]] * 5, epochs=1)
    assert model.update([["1", "2", "3", "03"]] * 5).new_keys == [3, "03"]


def test_a_graph_model_takes_new_nodes():
    model = Node2Vec(Graph.from_edges([(1, 2), (2, 3)]), epochs=1)
    assert model.update(Graph.from_edges([(3, 4)])).new_keys == [4]


def test_window_all_trains_every_pair_of_a_basket():
    model = Word2Vec([range(30)] * 5, window="all", sg=1, sample=0, epochs=1)
    assert model.history[0].examples == 5 * 30 * 29


def test_next_item_scores_are_the_ones_worked_by_hand():
    wv = KeyedVectors.from_arrays("abcd", [[1, 0], [1, 0.1], [1, 0.5], [-1, 0]])
    sequences = ["dab", "acc", "ad", "a", "aa", "az"]
    assert wv.evaluate_next_item(map(list, sequences), topn=2) == pytest.approx((2 / 3, 0.5, 0.75))


def test_models_cross_to_other_processes_and_through_joblib(model, tmp_path):
    joblib.dump(model, tmp_path / "m.joblib")
    mapped = joblib.load(tmp_path / "m.joblib", mmap_mode="r")
    jobs = [joblib.delayed(KeyedVectors.most_similar)(each.wv, "t1w1") for each in (model, mapped)]
    assert joblib.Parallel(2)(jobs) == [model.wv.most_similar("t1w1")] * 2
    assert mapped.update([["t1w1", "new"]] * 5).new_keys == ["new"]
