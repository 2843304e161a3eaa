"""The choice of epochs by held-out sentences, and of skip-gram for items."""

import lzma
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from samples import planted, planted_purity

from cw2v import Corpus, StopTraining, Word2Vec
from cw2v.models import word2vec
from cw2v.training.held_out import HeldOutScore, split


@pytest.fixture(scope="module")
def simple():
    return Corpus(planted(500, 30_000, 8, 0.5))


@pytest.fixture
def trials(monkeypatch):
    made, choose = [], word2vec.choose_epochs
    monkeypatch.setattr(word2vec, "choose_epochs", lambda *arguments: made.append(choose(*arguments)) or made[-1])
    return made


@pytest.mark.parametrize(
    ("shape", "settings"),
    [((1000, 200_000, 2, 0.5), {}), ((2000, 200_000, 20, 0.35), {"sg": 1}), ((500, 30_000, 8, 0.5), {"hs": 1})],
    ids=str,
)
def test_simple_data_is_not_overtrained(shape, settings):
    corpus, settings = Corpus(planted(*shape)), settings | {"workers": 1}
    purities = [planted_purity(Word2Vec(corpus, epochs=epochs, **settings).wv) for epochs in (None, 2, 5, 15)]
    assert purities[0] > 0.97 * max(purities)


@pytest.mark.parametrize("name", ["english.txt.xz", "czech.txt.xz"])
def test_prose_keeps_its_many_epochs(data, name):
    with lzma.open(data / name, "rt", encoding="utf-8") as lines:
        model = Word2Vec()
        model.build_vocab(Corpus.from_texts(islice(lines, 6000)))
    assert model.epochs >= 15


def test_the_choice_follows_from_the_seed_and_is_the_same_as_giving_it(simple):
    chosen, with_threads = Word2Vec(simple, workers=1), Word2Vec(simple, workers=4)
    assert len(chosen.history) == chosen.epochs == with_threads.epochs < 20
    np.testing.assert_array_equal(chosen.wv.vectors, Word2Vec(simple, workers=1, epochs=chosen.epochs).wv.vectors)


def test_gensims_two_steps_choose_once(simple, trials, caplog):
    model = Word2Vec(workers=1)
    model.build_vocab(simple)
    assert trials == []
    with caplog.at_level("INFO", "cw2v"):
        model.train(simple, total_examples=model.corpus_count, epochs=model.epochs)
    model.train(simple)
    assert [len(model.history)] == [2 * epochs for epochs in trials]
    assert f"chose {model.epochs} epochs" in caplog.text


def test_a_counted_model_is_saved_with_its_choice_and_other_settings_choose_again(simple, trials, tmp_path):
    model = Word2Vec()
    model.build_vocab(simple)
    model.save(tmp_path / "m")
    assert [Word2Vec.load(tmp_path / "m").epochs] == trials
    model.sg = 1
    assert [model.epochs] == trials[1:]


def test_given_epochs_cost_no_trial(simple, trials):
    assert Word2Vec(simple, epochs=1).alpha == 0.1
    model = Word2Vec()
    model.build_vocab(simple)
    model.train(epochs=1)
    model.update(simple, epochs=1)
    assert (model.epochs > 1, trials) == (True, [])


def test_the_choice_is_saved_and_a_resumed_run_keeps_it(simple, trials, tmp_path):
    def crash(model):
        if len(model.history) == 2:
            raise ZeroDivisionError

    options = {"checkpoint": tmp_path / "run", "checkpoint_every": 0, "resume": True, "workers": 1}
    with pytest.raises(ZeroDivisionError):
        Word2Vec(simple, callbacks=[crash], **options)
    model = Word2Vec(simple, **options)
    model.save(tmp_path / "m")
    assert [len(model.history)] == [Word2Vec.load(tmp_path / "m").epochs] == trials


def test_an_update_keeps_the_choice_until_it_is_most_of_the_data(simple, trials):
    model = Word2Vec(simple)
    for seed in range(4):
        model.update(planted(500, 10_000, 8, 0.5, seed=seed))
    assert [len(model.history)] == [5 * epochs for epochs in trials]
    model.update(planted(500, 90_000, 8, 0.5, seed=2))
    assert len(trials) == 2


def test_there_is_no_trial_where_it_would_be_slow_or_tell_nothing(trials):
    def stop(_):
        raise StopTraining

    stop.on_train_begin = stop
    for corpus in (np.arange(50_000).reshape(1, -1) % 500, [["a", "b", "c"]] * 5000):
        assert Word2Vec(corpus, window="all", callbacks=[stop]).epochs > 40
    assert trials == [None, None]


def test_the_score_is_a_neighbours_lift():
    random, sentences = np.random.default_rng(0), planted(400, 100_000, 10, 1)
    stream = np.pad(sentences, [(0, 0), (0, 1)], constant_values=-1).ravel().astype(np.int32)
    score = HeldOutScore(*split(stream, random), np.ones(400), 5, random)
    # Sentences keep to one of 20 topics, so a neighbour of the same topic makes a context 20 times as likely.
    assert score.gains(np.eye(20, dtype=np.float32)[np.arange(400) % 20]).mean() == pytest.approx(19, rel=0.1)
    assert abs(score.gains(random.normal(size=(400, 20)).astype(np.float32)).mean()) < 0.4


@pytest.mark.parametrize(("given", "for_items"), [({}, 1), ({"sg": 0}, 0), ({"sg": 1}, 1)], ids=str)
def test_events_and_baskets_default_to_skip_gram(given, for_items, tmp_path):
    frame = pd.DataFrame({"user": np.arange(60) // 3, "sku": np.arange(60) % 5, "note": "some plain words"})
    events, counted = Corpus.from_table(frame, "user", "sku"), Word2Vec(lowercase=True, **given)
    counted.build_vocab(events)
    for model in (counted, Word2Vec(events, **given), Word2Vec(list(events), window="all", **given)):
        model.update([[1, 2]])
        model.save(tmp_path / "m")
        assert Word2Vec.load(tmp_path / "m").sg == for_items
    text = Word2Vec(Corpus.from_table(frame, text="note"), **given)
    text.update(events)
    assert text.sg == Word2Vec(**given).sg == given.get("sg", 0)


def test_default_baskets_recommend_far_better_than_the_best_sellers(data):
    rows = pd.read_csv(data / "retail.csv.xz", dtype=str, nrows=120_000).drop_duplicates(["InvoiceNo", "StockCode"])
    baskets = [each for each in rows.groupby("InvoiceNo").StockCode.agg(list) if 1 < len(each) < 50]
    wv, found = Word2Vec(baskets[:-500], window="all", workers=1).wv, []
    for hidden, *rest in filter(
        lambda known: len(known) > 1, ([x for x in each if x in wv] for each in baskets[-500:])
    ):
        found.append([hidden in dict(wv.most_similar(rest)), hidden in wv.index_to_key[:10]])
    by_vectors, by_sales = np.mean(found, axis=0)
    assert by_vectors > 2 * by_sales
