"""What every kind of model must do. A new kind adds its data to `DATA`."""

import copy
import pickle
import signal
import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from samples import topic_purity, topic_sentences

import cw2v
from cw2v import CorpusError, DivergenceError, FormatError, Graph, Model
from cw2v.config import Word2VecConfig, setting
from cw2v.models.base import KINDS

SETTINGS = {"vector_size": 20, "epochs": 3, "workers": 1, "sg": 1, "min_count": 1}


def as_graph(sentences):
    return Graph.from_edges(pair for sentence in sentences[:300] for pair in pairwise(sentence))


DATA = {"Word2Vec": list, "FastText": list, "Node2Vec": as_graph}
"""For each kind, what turns sentences into its data."""


@pytest.fixture(params=sorted(KINDS))
def kind(request):
    return KINDS[request.param]


@pytest.fixture
def make_data(kind):
    return DATA[kind.__name__]


@pytest.fixture
def old(make_data, sentences):
    return make_data(sentences)


@pytest.fixture
def new(make_data):
    return make_data(topic_sentences(topics=11, seed=1))


@pytest.fixture
def model(kind, old):
    return kind(old, **SETTINGS)


def contents(model):
    history = [(epoch.loss, epoch.tokens_read) for epoch in model.history]
    matrices = {name: matrix.tobytes() for name, matrix in model._state.weights.unpadded().items()}
    return list(model.wv), model.vocabulary.counts.tolist(), model.vocabulary.total, history, matrices, model.config


def ctrl_c_after(epochs):
    return [lambda model: len(model.history) == epochs and signal.raise_signal(signal.SIGINT)]


def test_it_learns_and_one_seed_gives_the_same_bits(kind, model, old):
    assert topic_purity(model.wv) > 0.99
    assert model.history[-1].loss < model.history[0].loss
    assert model.wv.index_to_key is model.vocabulary.keys
    assert contents(kind(old, **SETTINGS)) == contents(model)


@pytest.mark.parametrize("way", ["file", "mapped", "pickle", "deepcopy"])
def test_a_copy_is_whole_and_trains_on_as_the_original(kind, model, new, tmp_path, way):
    model.freeze(["t0w0"])
    model.save(tmp_path / "m")
    other = {
        "file": lambda: kind.load(tmp_path / "m"),
        "mapped": lambda: Model.load(tmp_path / "m", mmap="r"),
        "pickle": lambda: pickle.loads(pickle.dumps(model)),
        "deepcopy": lambda: copy.deepcopy(model),
    }[way]()
    assert (type(other), contents(other)) == (kind, contents(model))
    assert other.update(new) == model.update(new)
    assert contents(other) == contents(model)


def test_an_update_adds_keys_and_counts_and_keeps_the_rows(model, new):
    wv, keys, counts = model.wv, list(model.wv), model.vocabulary.counts
    assert {key[:3] for key in model.update(new).new_keys} == {"t10"}
    assert model.wv is wv
    assert wv.index_to_key[:120] == keys
    assert (wv.counts[:120] > counts).all()
    assert topic_purity(wv) > 0.99


def test_training_again_on_the_same_data_counts_nothing(model, old):
    counts = model.vocabulary.counts.tolist()
    model.train(old, epochs=1)
    assert (model.vocabulary.counts.tolist(), len(model.history)) == (counts, 4)


def test_freeze_lasts_and_an_updates_freeze_does_not_even_in_its_checkpoint(model, new, tmp_path):
    before = model.wv[["t0w0", "t0w1"]]
    model.freeze(["t0w0"])
    model.update(new, freeze=["t0w1"], checkpoint=tmp_path / "run")
    np.testing.assert_array_equal(model.wv[["t0w0", "t0w1"]], before)
    for each in (model, Model.load(tmp_path / "run")):
        each.update(new)
        assert (each.wv[["t0w0", "t0w1"]] == before).all(axis=1).tolist() == [True, False]


def test_a_stopped_run_and_a_stopped_update_resume_to_the_same_bits(kind, model, old, new, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        kind(old, checkpoint=tmp_path / "run", callbacks=ctrl_c_after(1), **SETTINGS)
    assert contents(kind(old, checkpoint=tmp_path / "run", resume=True)) == contents(model)
    with pytest.raises(KeyboardInterrupt):
        copy.deepcopy(model).update(new, freeze=["t0w1"], checkpoint=tmp_path / "update", callbacks=ctrl_c_after(4))
    resumed = Model.load(tmp_path / "update")
    resumed.update(new, checkpoint=tmp_path / "update", resume=True)
    model.update(new, freeze=["t0w1"])
    assert contents(resumed) == contents(model)


def test_callbacks_come_in_order_and_can_stop_the_run(kind, old):
    events = []

    class Recorder(cw2v.CallbackAny2Vec):
        def __getattribute__(self, event):
            def record(model):
                events.append(event)
                if len(model.history) == 2 and event == "on_epoch_end":
                    raise cw2v.StopTraining

            return record if event.startswith("on_") else super().__getattribute__(event)

    assert len(kind(old, callbacks=[Recorder()], **SETTINGS).history) == 2
    assert events == ["on_train_begin", *["on_epoch_begin", "on_epoch_end"] * 2, "on_train_end"]


@pytest.mark.parametrize(
    "change",
    [lambda m: setattr(m, "alpha", 0.1), lambda m: m.freeze(["t0w0"]), lambda m: m.unfreeze(), lambda m: m.update([])],
)
@pytest.mark.parametrize("event", ["on_train_begin", "on_epoch_end"])
def test_a_callback_cannot_change_the_model(model, old, change, event):
    config, callback = model.config, type("Callback", (), {event: staticmethod(change)})()
    with pytest.raises(RuntimeError, match="being trained"):
        model.train(old, callbacks=[callback])
    assert model.config == config
    model.alpha = 0.01  # The model is free again.


def test_of_two_threads_that_update_one_is_refused(model, new, tmp_path):
    is_reading, may_go_on, read = threading.Event(), threading.Event(), model._read

    def slow_read(*arguments):
        is_reading.set()
        may_go_on.wait(60)
        return read(*arguments)

    model._read = slow_read
    (first := threading.Thread(target=model.update, args=[new])).start()
    is_reading.wait(60)
    with pytest.raises(RuntimeError, match="being trained"):
        model.update(new)
    may_go_on.set()
    first.join()
    model.save(tmp_path / "m")
    assert (len(Model.load(tmp_path / "m").history), len(model.wv)) == (6, 132)


def test_vectors_that_another_thread_took_during_training_stay_valid(model, old, monkeypatch):
    taken, report = [], cw2v.training.progress.Progress.end_epoch

    def meanwhile(*arguments):
        (thread := threading.Thread(target=lambda: taken.append(model.wv.vectors))).start()
        thread.join()
        report(*arguments)

    monkeypatch.setattr(cw2v.training.progress.Progress, "end_epoch", meanwhile)
    model.train(old)
    np.testing.assert_array_equal(taken[0], model.wv.vectors)
    assert model.wv.vectors.flags.c_contiguous


@pytest.mark.parametrize("cause", ["setting", "freeze", "data", "nan", "memory", "kernel", "checkpoint"])
def test_a_refused_update_changes_nothing(model, new, make_data, monkeypatch, write, cause):
    options = {
        "setting": {"epochs": 0},
        "freeze": {"freeze": ["none"]},
        "checkpoint": {"checkpoint": write("x", "run")},
    }
    if cause == "nan":
        model.wv.vectors[5, 0] = np.nan
    if cause == "memory":
        monkeypatch.setattr("cw2v.training.budget.ALWAYS_FITS", 0)
        monkeypatch.setenv("CW2V_MEMORY_GB", "0")
    if cause == "kernel":
        monkeypatch.setenv("CW2V_KERNEL", "none")
    before = contents(model)
    with pytest.raises((ValueError, KeyError, MemoryError, FileExistsError)):
        model.update(make_data([["t0w0"], ["new"]] * 9) if cause == "data" else new, **options.get(cause, {}))
    assert contents(model) == before


def test_a_model_that_diverged_is_neither_saved_nor_trained(model, old, tmp_path):
    with pytest.raises(DivergenceError):
        model.train(old, start_alpha=1000)
    for action in (lambda: model.save(tmp_path / "m"), lambda: model.train(old)):
        with pytest.raises(DivergenceError, match="diverged"):
            action()
    assert not list(tmp_path.iterdir())


def test_ids_are_matched_whether_they_come_as_numbers_or_as_text(kind, make_data):
    numbers = [[1, 2, 3], [2, 3, 7]] * 5
    texts = [list(map(str, sentence)) for sentence in [*numbers, [7, 8]]]
    model = kind(make_data(numbers), **SETTINGS)
    model.wv["<pad>"] = np.ones(20)
    assert model.update(make_data([*texts, [1, "x"]])).new_keys in ([8, "x"], ["x", 8])
    assert kind(make_data(texts), **SETTINGS).update(make_data([*numbers, [1, 9]])).new_keys == ["9"]


@pytest.mark.parametrize("edit", ["reverse", "replace", "cut"])
def test_keys_that_no_longer_match_the_weights_are_refused(model, old, tmp_path, edit):
    if edit == "reverse":
        model.wv.index_to_key.reverse()
    elif edit == "replace":
        model.wv.index_to_key = model.wv.index_to_key[::-1]
    else:
        model.wv.vectors = model.wv.vectors[:50]
    for action in (lambda: model.save(tmp_path / "m"), lambda: model.train(old)):
        with pytest.raises(ValueError, match=r"keys .*of model\.wv"):
            action()


def test_nothing_to_learn_is_refused(kind, make_data):
    with pytest.raises(CorpusError):
        kind(make_data([["a"], ["b"]] * 9))


def test_a_new_kind_is_saved_and_loaded_without_further_code(sentences, tmp_path, monkeypatch):
    @dataclass(frozen=True)
    class NewConfig(Word2VecConfig):
        knob: int = setting(3, int, "a new setting")

    with monkeypatch.context() as patch:
        patch.setattr("cw2v.models.base.KINDS", dict(KINDS))
        kind = type("NewKind", (cw2v.Word2Vec,), {"config_type": NewConfig})
        model = kind(sentences, knob=4, **SETTINGS)
        model.save(tmp_path / "m")
        assert (type(loaded := Model.load(tmp_path / "m")), loaded.knob) == (kind, 4)
    with pytest.raises(FormatError, match=r"NewKind.*upgrade cw2v"):
        Model.load(tmp_path / "m")
    model._kind = "Word2Vec"
    model.save(tmp_path / "m")
    with pytest.raises(FormatError, match=r"'knob'.*upgrade cw2v"):
        Model.load(tmp_path / "m")
