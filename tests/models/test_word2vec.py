import lzma
import pickle
import signal
import threading
import time
from itertools import islice

import numpy as np
import pytest
from samples import MODES, as_text, topic_purity, topic_sentences

import cw2v
from cw2v import CorpusError, Word2Vec

QUICK = {"vector_size": 20, "epochs": 2, "workers": 1}


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", [*MODES, {"cbow_mean": 0}], ids=str)
@pytest.mark.parametrize("workers", [1, 3])
def test_every_mode_finds_the_planted_topics(sentences, mode, workers):
    model = Word2Vec(sentences, vector_size=20, workers=workers, **mode)
    assert topic_purity(model.wv) > 0.99
    assert model.history[-1].loss < model.history[0].loss
    assert model.wv.vectors.flags.c_contiguous


@pytest.mark.parametrize(
    "settings",
    [{"workers": -1}, {"workers": 16}, {"min_count": 0}, {"batch_words": 4}, {"hs": 1}, {"ns_exponent": -0.5},
     {"negative": 70}, {"sample": 500}, {"window": 10**9}],
    ids=str,
)  # fmt: skip
def test_unusual_settings_work(sentences, settings):
    assert topic_purity(Word2Vec(sentences, vector_size=20, **settings).wv) > 0.99


def test_one_worker_and_one_seed_give_the_same_bits_from_any_source(sentences, write):
    expected = Word2Vec(sentences, **QUICK).wv.vectors
    path = write(as_text(sentences))
    numbers = {word: 1000 - i for i, word in enumerate(sorted({word for s in sentences for word in s}))}
    integers = np.array([[numbers[word] for word in sentence] for sentence in sentences])
    one_shot = [(s for s in sentences), map(tuple, sentences), iter(sentences)]
    for source in [*one_shot, path, str(path), [path], integers, list(integers), cw2v.Corpus(sentences)]:
        np.testing.assert_array_equal(Word2Vec(source, **QUICK).wv.vectors, expected)
    np.testing.assert_array_equal(Word2Vec(corpus_file=path, **QUICK).wv.vectors, expected)
    assert not np.array_equal(Word2Vec(sentences, seed=2, **QUICK).wv.vectors, expected)


def test_an_integer_is_a_key_and_never_a_row():
    wv = Word2Vec([[10, 20, 30]] * 10, **QUICK).wv
    assert wv.index_to_key == [10, 20, 30]
    with pytest.raises(KeyError):
        wv[1]


@pytest.mark.parametrize("kind", [list, iter])
def test_gensims_two_steps_equal_one(sentences, kind):
    model, source = Word2Vec(**QUICK), kind(sentences)
    model.build_vocab(source)
    trained, read = model.train(source, total_examples=model.corpus_count, epochs=model.epochs)
    assert (model.corpus_count, model.corpus_total_words, read) == (2000, 20_000, 40_000)
    assert 0 < trained < read
    np.testing.assert_array_equal(model.wv.vectors, Word2Vec(sentences, **QUICK).wv.vectors)


def test_a_corpus_that_changed_after_build_vocab_is_read_again(sentences, write):
    source, path = list(sentences), write(as_text(sentences))
    for given, change in [(source, source.pop), (path, lambda: write(as_text(sentences[:-1])))]:
        model = Word2Vec(**QUICK)
        model.build_vocab(given)
        change()
        assert model.train(given, epochs=1)[1] == 19_990


def test_a_long_sentence_trains_every_pair_in_every_epoch():
    tokens = [f"w{i % 1000}" for i in range(50_000)]
    model = Word2Vec([tokens], sg=1, window=2, shrink_windows=False, sample=0, epochs=2, vector_size=8)
    for epoch in model.history:
        assert (epoch.tokens_read, epoch["tokens_trained"], epoch.examples) == (
            50_000,
            50_000,
            4 * 50_000 - 6,
        )


def test_the_loss_is_a_mean_and_the_latest_loss_a_sum(sentences):
    model = Word2Vec(sentences, sg=1, negative=1, alpha=1e-9, **QUICK)
    assert model.history[0].loss == pytest.approx(2 * np.log(2), rel=0.01)
    model.train(sentences, epochs=1)
    assert model.get_latest_training_loss() == model.history[2].loss * model.history[2].examples


def test_the_vocabulary_keeps_the_most_frequent():
    model = Word2Vec([list("abbcccdddde")], min_count=2, max_final_vocab=2, **QUICK)
    assert (model.vocabulary.keys, model.wv.get_vecattr("c", "count")) == (["d", "c"], 3)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([], "empty"),
        ([[], []], "empty"),
        ([["a", "b"]], "no word of 2 occurs min_count=5"),
        ([["a", "a", "a", "a", "a", "b"]], "only one word, 'a', of 2"),
        ([["a"] * 9], "only one word"),
        ([["a"], ["b"]] * 9, "only one token"),
        (
            [[word, i] for i, word in enumerate("ab" * 9)],
            "no sentence has two tokens that are in the vocabulary",
        ),
    ],
)
def test_a_corpus_with_nothing_to_learn_says_why(corpus, message):
    with pytest.raises(CorpusError, match=message):
        Word2Vec(corpus)


def test_a_second_vocabulary_does_not_erase_a_trained_model(model, sentences):
    with pytest.raises(ValueError, match="update=True"):
        model.build_vocab(sentences)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_huge_rate_is_reported_as_divergence(sentences, mode):
    with pytest.raises(cw2v.DivergenceError, match="diverged"):
        Word2Vec(sentences, alpha=1000, **mode)


@pytest.mark.parametrize("mode", [*MODES, {"cbow_mean": 0}], ids=str)
@pytest.mark.parametrize("settings", [{"window": 500}, {"negative": 25}, {"workers": 16, "epochs": 400}], ids=str)
def test_training_is_stable_on_four_words_at_a_high_rate(mode, settings):
    corpus = np.random.default_rng(0).integers(4, size=(5, 1000))
    model = Word2Vec(corpus, **{"vector_size": 16, "alpha": 0.1, "sample": 0, "epochs": 3} | mode | settings)
    assert np.abs(model.wv.vectors).max() < 10


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_many_threads_with_private_hot_rows_learn_as_well_as_one(mode):
    corpus = cw2v.Corpus(topic_sentences(20_000))
    one, many = (Word2Vec(corpus, vector_size=8, epochs=17, workers=n, alpha=0.1, **mode) for n in (1, 8))
    assert many.history[-1].loss < 1.02 * one.history[-1].loss


def test_nan_in_the_weights_is_refused(model, sentences):
    model.wv.vectors[3, 1] = np.nan
    with pytest.raises(ValueError, match=f"{model.wv.index_to_key[3]}.*NaN"):
        model.train(sentences)


def test_vectors_of_another_size_never_reach_the_kernel_or_the_file(model, sentences, tmp_path):
    model.wv.vectors = np.zeros((120, 16))
    for action in (lambda: model.train(sentences), lambda: model.save(tmp_path / "m")):
        with pytest.raises(ValueError, match="size 16"):
            action()


def test_an_error_in_the_iterator_or_a_callback_reaches_the_caller(sentences):
    def broken_corpus():
        yield from sentences
        raise OSError("the disk is gone")

    threads = threading.active_count()
    with pytest.raises(OSError, match="disk"):
        Word2Vec(broken_corpus())
    with pytest.raises(ZeroDivisionError):
        Word2Vec(sentences, callbacks=[lambda _: 1 / 0])
    assert threading.active_count() == threads


def test_callbacks_see_live_vectors_and_can_save_and_stop(sentences, tmp_path):
    events, views = [], []

    class Recorder(cw2v.CallbackAny2Vec):
        def on_train_begin(self, model):
            events.append("begin")

        def on_epoch_end(self, model):
            events.append(len(model.history))
            views.append(model.wv.vectors)
            model.save(tmp_path / "m")
            if len(model.history) == 2:
                raise cw2v.StopTraining

        def on_train_end(self, model):
            events.append("end")

    model = Word2Vec(sentences, callbacks=[Recorder()], epochs=9)
    assert events == ["begin", 1, 2, "end"]
    for vectors in (Word2Vec.load(tmp_path / "m").wv.vectors, views[0]):
        np.testing.assert_array_equal(vectors, model.wv.vectors)


def test_ctrl_c_stops_slow_batches_at_once_and_leaves_a_usable_model():
    model = Word2Vec(sg=1, window=500, negative=25, vector_size=300, sample=0, epochs=1000)
    model.build_vocab(np.arange(50_000).reshape(1, -1) % 1000)
    threads, sent = threading.active_count(), []

    def interrupt():
        sent.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    (timer := threading.Timer(0.3, interrupt)).start()
    with pytest.raises(KeyboardInterrupt):
        model.train()
    assert time.perf_counter() - sent[0] < 1  # A batch takes many seconds; the slack is for a busy machine.
    timer.join()
    assert threading.active_count() == threads
    assert len(model.wv.most_similar(1)) == 10
    assert model.train([[1, 2, 3]], epochs=1) == (3, 3)


def test_the_progress_bar_shows_rate_and_time_left_only_when_wanted(sentences, capsys):
    Word2Vec(sentences, **QUICK)
    assert capsys.readouterr() == ("", "")
    Word2Vec(sentences, progress=True, **QUICK)
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("epoch 2/2", "100%", "tokens/s", "left", "loss"))


def test_small_corpora_get_more_epochs_and_short_runs_a_higher_rate(sentences):
    small, large, short = Word2Vec(), Word2Vec(), Word2Vec(epochs=5)
    for model, corpus in [(small, sentences), (large, sentences * 50), (short, sentences)]:
        model.build_vocab(corpus)
    assert small.epochs > large.epochs > 5
    assert short.alpha > small.alpha


def test_60_000_tokens_give_distinct_vectors_by_default(data):
    with lzma.open(data / "english.txt.xz", "rt") as lines:
        vectors = Word2Vec(line.split() for line in islice(lines, 2300)).wv.get_normed_vectors()
    assert (vectors @ vectors.T).mean() < 0.3


@pytest.mark.parametrize(("sg", "least"), [(1, 0.45), (0, 0.33)])
def test_two_million_tokens_of_english_agree_with_peoples_ratings(data, sg, least):
    with lzma.open(data / "english.txt.xz", "rt") as lines:
        model = Word2Vec((line.split() for line in islice(lines, 75_000)), sg=sg, epochs=5, alpha=0.05, workers=2)
    assert model.wv.evaluate_word_pairs(data / "eval/wordsim353.tsv").spearman.statistic > least


def test_predicted_words_are_of_the_contexts_topic(model, sentences):
    model.train(sentences, epochs=10)
    predicted = model.predict_output_word(["t1w1", "t1w2"], topn=1000)
    assert all(word.startswith("t1w") for word, _ in predicted[:5])
    assert sum(probability for _, probability in predicted) == pytest.approx(1, abs=1e-4)


def test_a_pickled_model_trains_on_as_the_original(model, sentences):
    copy = pickle.loads(pickle.dumps(model))
    for each in (model, copy):
        each.train(sentences)
    np.testing.assert_array_equal(copy.wv.vectors, model.wv.vectors)
