import numpy as np
import pytest

from cw2v import KeyedVectors
from cw2v.vectors import clusters


@pytest.fixture(autouse=True)
def small_searches_too(monkeypatch):
    monkeypatch.setattr(clusters, "FEWEST_PAIRS", 0)
    monkeypatch.setattr(clusters, "FEWEST_QUERIES", 0)


def vectors(size, spread):
    random = np.random.default_rng(0)
    centres = random.normal(size=(300, size))[random.integers(300, size=6000)]
    return KeyedVectors.from_arrays(
        range(6000), (centres + spread * random.normal(size=centres.shape)) * random.uniform(1, 9, (6000, 1))
    )


@pytest.mark.parametrize("options", [{}, {"keys": range(0, 6000, 3), "among": range(0, 6000, 2), "topn": 3}], ids=str)
def test_it_finds_nearly_all_with_their_true_cosines(options):
    wv = vectors(10, 0.6)
    (exact, _), (found, scores) = (wv.most_similar_batch(approximate=each, **options) for each in (False, True))
    assert 0.95 < np.mean((exact[:, :, None] == found[:, None, :]).any(axis=2)) < 1
    asked, units = np.array(options.get("keys", range(6000))), wv.get_normed_vectors()
    np.testing.assert_allclose(scores, np.einsum("qd,qkd->qk", units[asked], units[found.astype(int)]), atol=1e-5)
    assert (found != asked[:, None]).all()
    assert (np.diff(scores) <= 0).all()
    assert not (found.astype(int) % 2).any() or "among" not in options


def test_vectors_that_do_not_cluster_get_the_exact_search():
    wv = vectors(100, 100)
    assert (wv.most_similar_batch(approximate=True)[0] == wv.most_similar_batch()[0]).all()


def test_equal_and_zero_vectors_each_get_a_full_list():
    wv = KeyedVectors.from_arrays(range(900), np.repeat(np.vstack([np.eye(8), np.zeros(8)]), 100, axis=0))
    found, scores = wv.most_similar_batch(topn=120, approximate=True)
    assert all(len({*row} - {key, None}) == 120 for key, row in enumerate(found))
    assert (scores[:800, :99] == 1).all()
