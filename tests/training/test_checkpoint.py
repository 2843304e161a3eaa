import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from samples import MODES, as_text, topic_sentences

import cw2v
from cw2v import Graph, Node2Vec, Word2Vec
from cw2v.models.node2vec import WalkBatches
from cw2v.training.batches import Batches
from cw2v.training.checkpoint import Checkpoint

SETTINGS = {"vector_size": 20, "epochs": 3, "workers": 1}
RING = Graph.from_edges([(i, (i + step) % 40) for i in range(40) for step in (1, 3)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "checkpoint"


@pytest.fixture
def ctrl_c(monkeypatch):
    """Arranges a Ctrl-C during one batch of the next training."""

    def at(wanted_epoch, source=Batches):
        batch = source.batch

        def interrupted(self, epoch, *rest):
            if epoch == wanted_epoch:
                monkeypatch.setattr(source, "batch", batch)
                signal.raise_signal(signal.SIGINT)
                time.sleep(0.2)
            return batch(self, epoch, *rest)

        monkeypatch.setattr(source, "batch", interrupted)
        return pytest.raises(KeyboardInterrupt)

    return at


def assert_same(ours, theirs):
    assert [(e.loss, e.tokens_read) for e in ours.history] == [(e.loss, e.tokens_read) for e in theirs.history]
    assert ours.vocabulary.counts.tolist() == theirs.vocabulary.counts.tolist()
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_ctrl_c_saves_and_the_resumed_run_has_the_same_bits(sentences, path, ctrl_c, mode):
    with ctrl_c(1):
        Word2Vec(sentences, checkpoint=path, **SETTINGS, **mode)
    assert len(Word2Vec.load(path).history) == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    resumed = Word2Vec(sentences, checkpoint=path, resume=True)  # The settings come from the checkpoint.
    assert_same(resumed, Word2Vec(sentences, **SETTINGS, **mode))
    assert_same(Word2Vec(sentences, checkpoint=path, resume=True), resumed)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_run_on_several_threads_resumes_with_every_batch_trained_once(
    sentences, path, ctrl_c, threads_used, monkeypatch, mode
):
    settings = {"vector_size": 20, "epochs": 12, "workers": 3, "sample": 0.01, **mode}
    batch = Batches.batch

    def slow(self, epoch, *rest):
        time.sleep(0.2 if epoch == 4 else 0)  # Or the other threads would end the epoch before the stop is seen.
        return batch(self, epoch, *rest)

    monkeypatch.setattr(Batches, "batch", slow)
    with ctrl_c(4):
        Word2Vec(sentences, checkpoint=path, **settings)
    monkeypatch.setattr(Batches, "batch", batch)
    cursor = Checkpoint(path, resume=True).cursor
    assert cursor.epoch == 4
    assert cursor.round > 0
    resumed, unbroken = Word2Vec(sentences, checkpoint=path, resume=True), Word2Vec(sentences, **settings)
    assert threads_used == [3, 3, 3]
    for ours, theirs in zip(resumed.history, unbroken.history, strict=True):
        assert (ours.examples, ours.tokens_trained) == (theirs.examples, theirs.tokens_trained)
    assert resumed.history[-1].loss == pytest.approx(unbroken.history[-1].loss, rel=0.03)


def test_a_graph_resumes_and_refuses_another(path, ctrl_c):
    with ctrl_c(1, WalkBatches):
        Node2Vec(RING, checkpoint=path, **SETTINGS)
    with pytest.raises(ValueError, match="different corpus or graph"):
        Node2Vec(Graph.from_edges([(i, (i + 1) % 40) for i in range(40)]), checkpoint=path, resume=True)
    assert_same(Node2Vec(RING, checkpoint=path, resume=True), Node2Vec(RING, **SETTINGS))


@pytest.mark.parametrize("start", ["base", "interrupted", "loaded"])
def test_an_update_resumes_with_the_schedule_of_its_call(sentences, path, ctrl_c, start):
    unbroken, broken, base = (Word2Vec(sentences, phrases=1, **SETTINGS) for _ in range(3))
    more = topic_sentences(topics=12, seed=1) + [["t0w0", "rare"]] * 3
    unbroken.update(more, epochs=2, alpha=0.01, freeze=["t0w0"])
    with ctrl_c(4):
        broken.update(more, epochs=2, alpha=0.01, freeze=["t0w0"], checkpoint=path)
    resumed = {"base": base, "interrupted": broken, "loaded": Word2Vec.load(path)}[start]
    counts = resumed.vocabulary.counts.tolist()
    with pytest.raises(ValueError, match="different corpus"):
        resumed.update(sentences, checkpoint=path, resume=True)
    assert resumed.vocabulary.counts.tolist() == counts
    resumed.update(more, checkpoint=path, resume=True)
    assert_same(resumed, unbroken)


def test_resuming_never_undoes_later_training(sentences, path):
    model = Word2Vec(sentences, **SETTINGS)
    model.train(sentences, checkpoint=path)
    with pytest.warns(UserWarning, match="is finished"):
        model.train(sentences, checkpoint=path, resume=True)
    model.train(sentences)
    with pytest.raises(ValueError, match="trained past"):
        model.train(sentences, checkpoint=path, resume=True)
    with pytest.raises(ValueError, match="of a Word2Vec, not of a Node2Vec"):
        Node2Vec(RING, checkpoint=path, resume=True)


def test_a_drawn_seed_resumes(sentences, path, ctrl_c):
    with ctrl_c(1):
        Word2Vec(sentences, checkpoint=path, seed=None, **SETTINGS)
    resumed = Word2Vec(sentences, checkpoint=path, seed=None, resume=True)
    assert_same(resumed, Word2Vec(sentences, seed=resumed.seed, **SETTINGS))


def test_a_save_that_fails_on_ctrl_c_is_reported(sentences, path, ctrl_c, monkeypatch):
    def full_disk(*_):
        raise OSError("no space left")

    monkeypatch.setattr("os.fsync", full_disk)
    ctrl_c(1)
    with pytest.raises(OSError, match="no space"):
        Word2Vec(sentences, checkpoint=path, **SETTINGS)


def test_resuming_refuses_other_data_or_settings_and_keeps_the_checkpoint(sentences, path, ctrl_c):
    with ctrl_c(1):
        Word2Vec(sentences, checkpoint=path, **SETTINGS)
    saved = path.read_bytes()
    with pytest.raises(ValueError, match="different corpus"):
        Word2Vec([*sentences[:-2], sentences[-1], sentences[-2]], checkpoint=path, resume=True)
    with pytest.raises(ValueError, match="window=5, not 3"):
        Word2Vec(sentences, checkpoint=path, resume=True, window=3)
    with pytest.raises(ValueError, match="epochs=3, not 9"):
        Word2Vec.load(path).train(sentences, epochs=9, checkpoint=path, resume=True)
    with pytest.raises(FileExistsError, match=r"stopped in epoch 2 of 3.*resume"):
        Word2Vec(sentences, checkpoint=path)
    assert path.read_bytes() == saved
    assert len(Word2Vec(sentences, checkpoint=path, resume=True, workers=2).history) == 3


def test_a_checkpoint_never_replaces_another_kind_of_file(sentences, model, path):
    for make in (lambda: path.write_text("my notes"), lambda: model.save(path)):
        make()
        with pytest.raises(FileExistsError, match="not a checkpoint"):
            Word2Vec(sentences, checkpoint=path, resume=True)
    with pytest.raises(ValueError, match="give checkpoint="):
        Word2Vec(sentences, resume=True)
    with pytest.raises(ValueError, match="checkpoint_every must be a number"):
        Word2Vec(sentences, checkpoint=path.with_name("new"), checkpoint_every=-1)


def test_a_finished_checkpoint_is_the_model_and_may_be_replaced(sentences, path):
    model = Word2Vec(sentences, checkpoint=path, resume=True, checkpoint_every=0, **SETTINGS)
    assert_same(cw2v.Model.load(path), model)
    model.train(sentences)
    assert len(cw2v.Model.load(path).history) == 6


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_killed_command_resumes_to_the_same_bits(sentences, write, tmp_path, path):
    corpus, output = write(as_text(sentences * 10)), tmp_path / "model"
    command = [sys.executable, "-m", "cw2v", "train", corpus, "-o", output, "--checkpoint", path, "--resume"]
    command += ["--workers=1", "--epochs=30", "--sg=1"]
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT):
        before = path.exists() and path.stat().st_mtime_ns
        with subprocess.Popen([*command, "--checkpoint-every=0"], stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and (path.exists() and path.stat().st_mtime_ns) == before:
                time.sleep(0.002)
            while process.poll() is None and not list(tmp_path.glob(".checkpoint.*")):  # Until a save is under way.
                time.sleep(0.0005)
            process.send_signal(number)
            assert ("--resume" in process.stderr.read()) == (number != signal.SIGKILL)
        assert process.returncode in (-number, 128 + number)
    assert "resuming in epoch" in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert_same(Word2Vec.load(output), Word2Vec(corpus, workers=1, epochs=30, sg=1))
    assert {file.name for file in tmp_path.iterdir()} == {corpus.name, "checkpoint", "model"}


@pytest.mark.parametrize("error", [PermissionError(13, "in use"), OSError(28, "disk full"), MemoryError()], ids=repr)
def test_a_failed_save_is_a_warning_and_the_next_one_is_made(sentences, path, monkeypatch, caplog, error):
    replace, errors = Path.replace, [error]

    def flaky(*arguments):
        if errors:
            raise errors.pop()
        return replace(*arguments)

    monkeypatch.setattr(Path, "replace", flaky)
    model = Word2Vec(sentences, checkpoint=path, checkpoint_every=0, **SETTINGS)
    assert caplog.text.count("could not save the checkpoint") == 1
    assert_same(Word2Vec.load(path), model)
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_last_save_does_not_lose_the_finished_model(sentences, tmp_path, caplog):
    (tmp_path / "share").mkdir()
    unplug = SimpleNamespace(on_train_begin=lambda _: (tmp_path / "share").rmdir())
    model = Word2Vec(sentences, checkpoint=tmp_path / "share/run", callbacks=[unplug], **SETTINGS)
    assert "could not save the checkpoint" in caplog.text
    assert_same(model, Word2Vec(sentences, **SETTINGS))


def test_a_checkpoint_that_would_be_read_as_data_is_refused_before_training(sentences, model, write):
    folder = write(as_text(sentences), "docs/a.txt").parent
    counts, counted = model.vocabulary.counts.tolist(), Word2Vec()
    counted.build_vocab(folder)
    for call in (
        partial(Word2Vec, str(folder)),
        partial(Word2Vec, f"{folder}/*"),
        partial(model.train, [folder]),
        partial(model.update, folder),
        counted.train,
    ):
        with pytest.raises(ValueError, match="would read it as data"):
            call(checkpoint=folder / "run")
    assert model.vocabulary.counts.tolist() == counts


@pytest.fixture
def stop_inside_a_batch(monkeypatch):
    """Trains on one long basket, with a Ctrl-C that cuts a batch short. Returns where the run stopped."""
    batch, basket = Batches.batch, [[number % 500 for number in range(6000)]]
    monkeypatch.setattr("cw2v.training.workers.GRACE", 0)

    def train(path, **settings):
        def interrupted(*arguments):
            if threading.current_thread() is not threading.main_thread():
                monkeypatch.setattr(Batches, "batch", batch)
                signal.raise_signal(signal.SIGINT)
                time.sleep(0.2)
            return batch(*arguments)

        monkeypatch.setattr(Batches, "batch", interrupted)
        with pytest.raises(KeyboardInterrupt):
            Word2Vec(basket, checkpoint=path, resume=True, **settings)
        return Checkpoint(path, resume=True).cursor

    return basket, train


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_batch_that_was_cut_short_resumes_to_the_same_bits(path, stop_inside_a_batch, mode):
    basket, train = stop_inside_a_batch
    settings = {"vector_size": 8, "epochs": 1, "workers": 1, "batch_words": 3000} | mode
    settings["window"] = 400 if mode["sg"] else 3000  # A batch must have the work of three stretches.
    assert train(path, **settings).cut_short
    assert train(path, **settings).cut_short
    resumed, unbroken = Word2Vec(basket, checkpoint=path, resume=True), Word2Vec(basket, **settings)
    np.testing.assert_array_equal(resumed.wv.vectors, unbroken.wv.vectors)
    assert resumed.history[0].loss == pytest.approx(unbroken.history[0].loss)


def test_batches_that_several_workers_left_half_done_are_each_trained_once(path, stop_inside_a_batch):
    basket, train = stop_inside_a_batch
    settings = {"window": "all", "sg": 1, "vector_size": 8, "epochs": 1, "batch_words": 1, "sample": 1e-4}
    settings["negative"] = 150  # So that a batch has more work than one stretch, even if subsampling keeps little.
    basket *= 4
    assert train(path, workers=3, **settings).cut_short
    resumed = Word2Vec(basket, checkpoint=path, resume=True, workers=1).history[0]
    unbroken = Word2Vec(basket, workers=3, **settings).history[0]
    assert (resumed.examples, resumed.tokens_read) == (unbroken.examples, unbroken.tokens_read)


def test_training_goes_on_if_the_programs_own_handler_returns(sentences, path, monkeypatch):
    monkeypatch.setattr("cw2v.training.workers.GRACE", 0)
    before = signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        term = SimpleNamespace(on_epoch_begin=lambda _: signal.raise_signal(signal.SIGTERM))
        model = Word2Vec(sentences * 20, checkpoint=path, callbacks=[term], sg=1, **SETTINGS)
    finally:
        signal.signal(signal.SIGTERM, before)
    np.testing.assert_array_equal(model.wv.vectors, Word2Vec(sentences * 20, sg=1, **SETTINGS).wv.vectors)


def test_a_progress_bar_that_nobody_can_see_does_not_end_the_run(sentences, monkeypatch):
    def broken(*_):
        raise BrokenPipeError

    for stream in (None, SimpleNamespace(write=broken, flush=broken)):
        monkeypatch.setattr(sys, "stderr", stream)
        assert len(Word2Vec(sentences, progress=True, **SETTINGS).history) == 3
