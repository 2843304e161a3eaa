import pickle

import numpy as np
import pandas as pd
import pytest
from samples import MODES

from cw2v import Corpus, Word2Vec
from cw2v.vectors import votes
from cw2v.vectors.companions import Companions

QUICK = {"vector_size": 16, "epochs": 5, "workers": 1}


@pytest.fixture(scope="module")
def baskets():
    """Items 10 * t to 10 * t + 9 are of topic t, and lower topics sell more."""
    random = np.random.default_rng(0)
    topics = (20 * random.random(3000) ** 1.2).astype(int)
    return [(10 * topic + random.permutation(10)[:4]).tolist() for topic in topics]


@pytest.fixture
def model(baskets):
    return Word2Vec(baskets, sg=1, **QUICK)


def keys(ranking):
    return [key for key, _ in ranking]


@pytest.mark.parametrize("mode", MODES[:3], ids=str)  # CBOW with a tree learns little from baskets of four.
@pytest.mark.parametrize("has_lists", [True, False])
def test_each_item_of_a_mixed_basket_brings_its_own_companions(baskets, mode, has_lists):
    model = Word2Vec(baskets, sample=0, **QUICK | {"epochs": 15}, **mode)
    assert len(model._state.companions.totals) == 200
    if not has_lists:
        model._state.companions = Companions.empty()
    topics = [key // 10 for key in keys(model.recommend([31, 152], topn=16))]
    assert set(topics) == {3, 15}
    assert topics.count(3) >= 7 <= topics.count(15)


def test_the_lists_are_the_ones_worked_by_hand():
    lists = Companions.empty().counted(np.array([0, 1, 0, 2, -1, 2, 1]), 3).counted(np.array([3, 0]), 4, 1)
    table = np.zeros((4, 4))
    np.add.at(table, (np.arange(4)[:, None], lists.rows), lists.weights)
    expected = [[0, 2, 4 / 3, 1], [2, 0, 1.5, 0], [4 / 3, 1.5, 0, 0], [1, 0, 0, 0]]
    np.testing.assert_allclose(table, expected, rtol=1e-6)
    np.testing.assert_allclose(lists.totals, table.sum(axis=1), rtol=1e-6)


def test_the_scores_follow_the_formula(model):
    vectors, counts, lists = model.combined().get_normed_vectors(), model.wv.counts, model._state.companions
    total = np.zeros(200)
    for row in map(model.wv.get_index, [3, 47]):
        odds = np.exp(vectors @ vectors[row] / 0.1) * counts**0.4
        odds[row] = 0
        odds[np.argsort(odds)[:-50]] = 0
        weights = np.bincount(lists.rows[row], lists.weights[row], 200)
        total += ((weights + 30 * odds / odds.sum()) / (lists.totals[row] + 30)) ** 1.3
    for key, score in model.recommend([3, 47]):
        assert score == pytest.approx(total[model.wv.get_index(key)], rel=1e-3)


def test_unknown_and_repeated_keys_change_nothing_and_ids_may_be_text(model):
    assert model.recommend(["3", "nothing", 3, 999], exclude=["none"]) == model.recommend([3]) == model.recommend(3)


def test_whole_floats_are_ids_and_misread_baskets_do_not_pass_for_unknown_ones(baskets):
    model = Word2Vec([list(map(str, basket)) for basket in baskets], **QUICK)
    assert model.recommend(pd.Series([3, None]), exclude=[4.0]) == model.recommend(["3"], exclude=["4"])
    with pytest.warns(UserWarning, match=r"no basket has a key.*'3 4'"):
        model.recommend_batch(["3 4"])
    for call, wrong in [
        (model.recommend_batch, {"u": ["3"]}),
        (model.recommend, [["3"]]),
        (model.recommend, pd.DataFrame({"a": [3]})),
    ]:
        with pytest.raises(TypeError, match=r"pass its|use recommend_batch"):
            call(wrong)


def test_a_basket_without_a_known_key_gets_the_most_popular(model):
    popular = [(key, 0) for key in model.wv.index_to_key[:4]]
    assert model.recommend([], 3) == model.recommend(["nothing"], 3) == popular[:3]
    assert model.recommend([], 3, exclude=[popular[0][0]]) == popular[1:]


def test_exclude_and_among_hold_even_when_the_votes_run_out(model):
    assert set(keys(model.recommend([3], exclude=range(9)))) & set(range(10)) == {9}
    found = keys(model.recommend([3], among=[3, 4, 5, 150, "nothing"], exclude=[5]))
    assert (found, len(model.recommend([3], topn=10**9))) == ([4, 150], 199)
    with pytest.raises(ValueError, match="none of the keys in among"):
        model.recommend([3], among=["nothing"])


@pytest.mark.parametrize("at_once", [0, 1000])
def test_a_batch_is_the_same_as_its_baskets_one_by_one(model, baskets, at_once, monkeypatch):
    monkeypatch.setattr(votes, "ALL_AT_ONCE", at_once)
    asked = [*baskets[:50], [], ["nothing"], (5, 5)]
    alone = [model.recommend(basket, exclude=[1]) for basket in asked]
    found, scores = model.recommend_batch(iter(asked), exclude=[1])
    assert [list(zip(*each, strict=True)) for each in zip(found, scores.tolist(), strict=True)] == alone
    for same in (Corpus(baskets[:50]), np.array(baskets[:50])):
        assert model.recommend_batch(same, exclude=[1])[0].tolist() == found[:50].tolist()
    assert model.recommend_batch([[3], [4]], among=[3, 4])[0].tolist() == [[4, None], [3, None]]
    assert model.recommend_batch([])[0].shape == (0, 10)


def test_an_update_adds_to_the_lists_once_and_they_are_saved(model, tmp_path):
    model.recommend([3])
    model.update([[3, 500]] * 500)
    totals = model._state.companions.totals
    model.train([[3, 500]] * 500)
    assert (model._state.companions.totals == totals).all()
    assert keys(model.recommend([3]))[0] == 500
    model.wv[501] = model.wv[150]
    model.save(tmp_path / "m")
    for other in (Word2Vec.load(tmp_path / "m", "r"), pickle.loads(pickle.dumps(model))):
        assert other.recommend([3, 501]) == model.recommend([3, 501])


def test_prose_keeps_no_lists_and_replaced_vectors_are_noticed(baskets):
    model = Word2Vec([[*basket, "the"] for basket in baskets], hs=1, negative=0, **QUICK)
    before = model.recommend([3])
    model.wv.vectors = model.wv.vectors[::-1].copy()
    assert (len(model._state.companions.totals), model.recommend([3]) == before) == (0, False)


def test_an_untrained_model_and_a_path_are_refused(model, baskets):
    untrained = Word2Vec()
    untrained.build_vocab(baskets)
    with pytest.raises(ValueError, match="not been trained"):
        untrained.recommend([3])
    with pytest.raises(TypeError, match=r"Corpus\.from_table"):
        model.recommend_batch("baskets.csv")


def test_the_hit_rates_are_the_ones_worked_by_hand():
    training = [["a", "b"]] * 30 + [["c", "d"]] * 10 + [["e", "f"]] * 5
    model = Word2Vec(training, window="all", sample=0, **QUICK)
    held_out = [["c", "d", "c"], ["f", "new", "e"], ["b", "a"], ["a", "new"], ["a"], ["a", "a"]]
    score = model.evaluate_recommendations(held_out, training, topn=1)
    assert score.model == score.cooccurrence == (1, 1)
    assert (score.popularity, score.coverage, score.baskets) == ((1 / 3, 1 / 3), 3 / 4, 3)
    assert model.evaluate_recommendations(held_out).cooccurrence is None
    with pytest.raises(ValueError, match="nothing to score"):
        model.evaluate_recommendations([["a", "new"]])


def test_a_shops_defaults_match_the_best_count(data):
    rows = pd.read_csv(data / "retail.csv.xz", dtype=str).drop_duplicates(["InvoiceNo", "StockCode"])
    rows = rows[~rows.InvoiceNo.str.startswith("C")]
    early, late = (
        Corpus.from_table(part, "InvoiceNo", "StockCode") for _, part in rows.groupby(rows.InvoiceDate >= "2011-11")
    )
    score = Word2Vec(early, workers=1, epochs=7).evaluate_recommendations(late, early)
    assert np.greater(score.model, [0.29, 0.27]).all()
    assert np.greater(score.vectors, [0.26, 0.24]).all()
    assert score.popularity == pytest.approx((0.035, 0.037), abs=0.008)
    assert score.cooccurrence == pytest.approx((0.301, 0.283), abs=0.015)
