import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl
from hypothesis import settings
from samples import topic_sentences

import cw2v
from cw2v._native.builds import available_kernels
from cw2v.training.workers import Workers

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# Processes that share the cores would spend them waiting for each other's BLAS threads.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpoolctl.threadpool_limits(1, "blas")

# A shell starts a background job with Ctrl-C ignored, and then the tests that send one would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Open MPI otherwise refuses root, and more ranks than cores.
MPI_PERMISSIONS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


@pytest.fixture(scope="session")
def data():
    """The folder of reference data that CW2V_DATA names."""
    if not os.environ.get("CW2V_DATA"):
        pytest.skip("CW2V_DATA is not set")
    return Path(os.environ["CW2V_DATA"])


@pytest.fixture(params=available_kernels())
def kernel(request, monkeypatch):
    monkeypatch.setenv("CW2V_KERNEL", request.param)


@pytest.fixture(scope="session")
def sentences():
    return topic_sentences()


@pytest.fixture
def model(sentences):
    return cw2v.Word2Vec(sentences, vector_size=20, sg=1, hs=1, epochs=2, workers=1)


@pytest.fixture
def wv():
    """Random vectors of unequal lengths."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(300, 21)) * random.uniform(0.1, 5, (300, 1))
    return cw2v.KeyedVectors.from_arrays([f"w{i}" for i in range(300)], vectors)


@pytest.fixture
def write(tmp_path):
    def write(content, name="input.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def browser(tmp_path):
    """Opens a page in Chromium, and gives its HTML as it stands once its scripts have run."""
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""

    def open_page(path):
        command = [program, *flags.split(), f"--user-data-dir={tmp_path}/profile", path.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout

    return open_page


@pytest.fixture
def mpiexec(tmp_path):
    """Runs Python with these arguments on real ranks, in a scratch folder. A hang fails the test."""
    if not (program := shutil.which("mpiexec")) or not importlib.util.find_spec("mpi4py"):
        pytest.skip("mpiexec or mpi4py is not installed")

    def run(ranks, *arguments, fails=False):
        command = [program, "-n", str(ranks), sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | MPI_PERMISSIONS, timeout=120
        )
        assert bool(done.returncode) == fails, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def pipe(tmp_path):
    """Gives the path of a named pipe, into which a thread writes some content once."""
    if not hasattr(os, "mkfifo"):
        pytest.skip("needs named pipes")

    def feed(content):
        os.mkfifo(path := tmp_path / f"pipe{len(list(tmp_path.glob('pipe*')))}")
        data = content.encode() if isinstance(content, str) else content
        threading.Thread(target=path.write_bytes, args=[data], daemon=True).start()
        return path

    return feed


@pytest.fixture(params=["csv", "arrow", "csv in small blocks", "arrow in small blocks"])
def splitter(request, monkeypatch):
    """Has each library split tables of text, whole and in many blocks."""
    monkeypatch.setattr("cw2v.tables.text.arrow_is_worthwhile", lambda is_large: "arrow" in request.param)
    if "small" in request.param:
        monkeypatch.setattr("cw2v._util.files.BLOCK", 64)
        monkeypatch.setattr("cw2v.tables.text.BLOCK", 600)


@pytest.fixture
def threads_used(monkeypatch):
    """Lets a small run have all its workers, and lists how many threads each run starts."""
    started, enter = [], Workers.__enter__

    def counting(self):
        enter(self)
        started.append(self._threads)
        return self

    monkeypatch.setattr("cw2v.training.tuning.BATCHES_EACH", 1)
    monkeypatch.setattr(Workers, "__enter__", counting)
    return started
