import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from samples import topic_sentences

import cw2v
from cw2v.kernels import available_kernels

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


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
