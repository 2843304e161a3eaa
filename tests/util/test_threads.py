import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from samples import topic_purity

from cw2v import Model, Word2Vec
from cw2v._util import limits, threads


@pytest.fixture(params=[0, 1])
def few_threads(request, monkeypatch):
    """The system starts only this many more threads."""
    start, most = threading.Thread.start, threading.active_count() + request.param

    def limited(thread):
        if threading.active_count() >= most:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    monkeypatch.setattr(threads, "available_cpus", lambda: 4)


@pytest.mark.usefixtures("few_threads")
def test_training_uses_the_threads_that_it_can_get(sentences, tmp_path, caplog):
    model = Word2Vec(sentences, sg=1, epochs=10, workers=4, checkpoint=tmp_path / "run", checkpoint_every=0.05)
    assert [epoch.tokens_read for epoch in model.history] == [20_000] * 10
    assert topic_purity(model.wv) > 0.95
    assert "would start only" in caplog.text


@pytest.mark.usefixtures("few_threads")
def test_helpers_use_the_threads_that_they_can_get():
    done = []
    threads.for_each(done.append, range(50))
    assert sorted(done) == list(threads.ordered_map(abs, range(50))) == list(range(50))


def test_an_error_on_a_thread_reaches_the_caller_and_no_thread_stays(monkeypatch):
    monkeypatch.setattr(threads, "available_cpus", lambda: 4)
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        list(threads.ordered_map(lambda number: 1 / number, range(-9, 9)))
    assert threading.active_count() == before


def test_a_thread_that_outlives_the_main_one_reads_trains_and_saves(write, tmp_path):
    write(" ".join(map(str, np.arange(300_000) % 50_000)))
    code = """if True:
        import threading
        def train():
            threading.main_thread().join()
            import cw2v
            model = cw2v.Word2Vec("input.txt", epochs=1, workers=2)
            model.save("m")
            model.wv.save_word2vec_format("v.bin", binary=True)
        threading.Thread(target=train).start()
    """
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "Traceback" not in done.stderr
    assert (len(Model.load(tmp_path / "m").wv), os.path.exists(tmp_path / "v.bin")) == (50_000, True)


@pytest.mark.parametrize(
    ("membership", "files", "cpus"),
    [
        ("0::/job", {"job/cpu.max": "150000 100000", "cpu.max": "max 100000"}, 2),
        ("3:cpu,cpuacct:/job/step", {"cpu,cpuacct/job/cpu.cfs_quota_us": "300000"}, 3),
        ("3:cpuacct,cpu:/docker/unseen\n0::/", {"cpu/cpu.cfs_quota_us": "50000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1"}, np.inf),
        ("4:cpuset:/job\n3:cpu:/", {"cpu/job/cpu.cfs_quota_us": "100000"}, np.inf),
        ("4:memory:/\n0::/job", {"unified/job/cpu.max": "100000 100000"}, 1),
    ],
)
def test_a_cpu_quota_counts_in_every_layout_of_cgroups(monkeypatch, write, tmp_path, membership, files, cpus):
    for name, text in files.items():
        write(text, name).with_name("cpu.cfs_period_us").write_text("100000\n")
    monkeypatch.setattr(limits, "ROOT", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIP", write(membership + "\n"))
    assert limits.cpu_quota.__wrapped__() == cpus
