import numpy as np
import pytest

from cw2v import Corpus, Word2Vec
from cw2v.config import Config
from cw2v.training import run
from cw2v.training.batches import Batches
from cw2v.training.frequencies import RowFrequencies
from cw2v.training.tuning import PAIRS_FOR_WEIGHT, Tuning, mean_contexts, negative_weight, thread_limit


@pytest.fixture
def tuning_for(monkeypatch):
    """Gives the tuning of a run on 40,000 tokens, and trains nothing."""
    found = []
    monkeypatch.setattr(run.Run, "train", lambda self, *_: found.append(self.plan.tuning))

    def plan(distinct, length=40, **settings):
        corpus = np.random.default_rng(0).integers(distinct, size=(40_000 // length, length))
        Word2Vec(corpus, **{"vector_size": 1, "sample": 0, "min_count": 1, "alpha": 0.025, "workers": 1} | settings)
        return found.pop()

    return plan


@pytest.mark.parametrize(
    ("settings", "alpha", "pairs", "weight"),
    [
        ({}, 0.025, 1e9, 2.5),
        ({}, 0.05, 1e9, 1.25),
        ({}, 0.1, 1e9, 1),
        ({}, 0.001, 1e9, 5),
        ({}, 0.025, 2 * PAIRS_FOR_WEIGHT, 2),
        ({}, 0.025, 0, 1),
        ({"negative": 1}, 0.025, 1e9, 1),
        ({"negative": 0, "hs": 1}, 0.025, 1e9, 1),
        ({"sg": 0}, 0.025, 1e9, 1),
    ],
)
def test_negatives_are_as_heavy_as_the_rate_and_the_run_allow(settings, alpha, pairs, weight):
    assert negative_weight(Config(**{"sg": 1} | settings), alpha, pairs) == pytest.approx(weight)


def test_a_run_has_heavy_negatives_only_with_many_pairs_for_each_key(tuning_for):
    assert tuning_for(100, sg=1, epochs=5).negative_weight == 2.5
    assert tuning_for(5000, sg=1, epochs=5).negative_weight == 1
    assert tuning_for(100, sg=1, epochs=5, length=2).negative_weight == pytest.approx(2000 / PAIRS_FOR_WEIGHT, rel=0.01)


@pytest.mark.parametrize(
    ("length", "kept", "settings", "contexts"),
    [
        (100, 1, {}, 6),
        (100, 1, {"shrink_windows": 0}, 10),
        (100, 1, {"window": "all"}, 99),
        (2, 1, {}, 1),
        (8, 0.5, {}, 3),
        (2, 0.1, {}, 0),
    ],
)
def test_contexts_are_limited_by_the_window_and_the_sentence(length, kept, settings, contexts):
    corpus = Corpus(np.random.default_rng(0).integers(50, size=(1100, length)))
    batches = Batches(corpus.ids, np.arange(len(corpus.table)), corpus.counts, corpus.total_tokens, corpus.fingerprint)
    assert mean_contexts(batches, 11, kept, Config(**settings)) == pytest.approx(contexts, rel=0.02)


def test_only_keys_that_are_rare_in_the_noise_have_baselines():
    counts = np.array([10**5, 0, *[10] * 1000])
    baselines = RowFrequencies.expected(counts, counts, Config(sample=0, ns_exponent=1), None).baselines()
    np.testing.assert_allclose(baselines, [0, 0, *[1 / 6] * 1000], rtol=1e-6)


def test_a_short_run_uses_fewer_threads():
    assert [thread_limit(8, 11, epochs) for epochs in (1, 30, 100)] == [1, 3, 8]
    assert thread_limit(8, 2, 10_000) == 2


def test_several_threads_copy_hot_rows(tuning_for):
    assert tuning_for(5000, epochs=100, workers=2).batch_tokens > 0
    assert tuning_for(5000, epochs=100).batch_tokens == tuning_for(5000, epochs=1, workers=2).batch_tokens == 0
    visits = np.array([100, 10, 1, 50])
    assert [Tuning(threads=threads).hot_rows(visits).tolist() for threads in (2, 32)] == [[0, 1, 3], [0]]
