import re

import numpy as np
import pytest

from cw2v import Word2Vec
from cw2v._util import limits, spool
from cw2v.training import budget


def test_a_model_that_cannot_fit_is_refused_and_each_remedy_works(monkeypatch):
    # What the model has taken is no longer available.
    monkeypatch.setattr(budget, "available_memory", lambda: 70_000_000 - model.wv.vectors.nbytes - 250 * len(model.wv))
    corpus = np.random.default_rng(0).zipf(1.3, (20_000, 10))
    settings = {"vector_size": 2000, "min_count": 1, "epochs": 1}
    model = Word2Vec(**settings)
    with pytest.raises(MemoryError, match=r"keys of size 2,000 need 0\.\d+ GB to train, but 0.07 GB") as error:
        model.build_vocab(corpus)
    assert not len(model.wv)
    remedies = re.findall(r"(\w+)=(\d+)", str(error.value))
    assert [name for name, _ in remedies] == ["vector_size", "min_count", "max_final_vocab"]
    for name, value in remedies:
        model = Word2Vec(**settings | {name: int(value)})
        model.train(corpus)
        assert 20_000_000 < 2 * model.wv.vectors.nbytes < 70_000_000


def test_the_tightest_limit_of_a_job_or_container_counts(monkeypatch, write, tmp_path):
    for group, limit in [("", "max"), ("slurm", "1000"), ("slurm/job", "5000")]:
        write(limit, f"./{group}/memory.max")
        write("anon 300\nfile 600\n", f"./{group}/memory.stat")
    monkeypatch.setattr(limits, "ROOT", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIP", write("0::/slurm/job/step\n"))
    assert limits.available_memory() == 700
    write("0::/\n")
    assert limits.available_memory() > 1_000_000
    monkeypatch.setenv("CW2V_MEMORY_GB", "0.5")
    assert limits.available_memory() == 500_000_000


def test_a_spool_leaves_no_file_and_names_a_folder_that_it_cannot_use(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "MEMORY_BUDGET", 10)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    matrix = np.arange(60.0).reshape(6, 10)[:, :7]
    copy = spool.contiguous(matrix)
    assert copy.tolist() == matrix.tolist()
    assert not copy.flags.writeable
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(OSError, match=r"set TMPDIR.*gone"):
        spool.contiguous(matrix)


@pytest.mark.parametrize("membership", ["4:memory:/slurm/job\n", "4:memory:/slurm/unseen\n1:cpu:/\n0::/\n"])
def test_a_version_1_limit_on_memory_counts(monkeypatch, write, tmp_path, membership):
    for group, limit in [("", 2**63 - 4096), ("slurm", 1000), ("slurm/job", 5000)]:
        write(f"{limit}\n", f"memory/{group}/memory.limit_in_bytes")
        write("rss 1\ntotal_cache 600\ntotal_rss 300\n", f"memory/{group}/memory.stat")
    monkeypatch.setattr(limits, "ROOT", tmp_path)
    monkeypatch.setattr(limits, "MEMBERSHIP", write(membership))
    assert limits.available_memory() == 700
