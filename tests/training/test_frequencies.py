"""Which tokens subsampling keeps."""

import numpy as np
import pytest

from cw2v import Node2Vec, Word2Vec
from cw2v.training.frequencies import keep_probabilities, sample_for


def test_a_sample_of_100_keeps_every_token_of_words_that_occur_500_times():
    model = Word2Vec([["a", "b"]] * 500, sample=100, epochs=2)
    assert [epoch.tokens_trained for epoch in model.history] == [1000, 1000]


@pytest.mark.parametrize("sample", [0, 1e-5, 1e-3, 0.05, 0.99, 1, 2.5, 100, 5000])
def test_tokens_are_kept_as_often_as_in_gensim(sample):
    peer = pytest.importorskip("gensim").models.Word2Vec(vector_size=1, min_count=1, sample=sample)
    counts = {f"w{rank}": 100_000 // rank**2 for rank in range(1, 300)}
    peer.build_vocab_from_freq(counts)
    theirs = [peer.wv.get_vecattr(key, "sample_int") / 2**32 for key in counts]
    np.testing.assert_allclose(keep_probabilities(np.array(list(counts.values())), sample), theirs, atol=1e-9)


def zipf_counts(tokens, keys, exponent=1.0):
    shares = np.arange(1, keys + 1) ** -exponent
    return np.ceil(tokens * shares / shares.sum()).astype(np.int64)


@pytest.mark.parametrize(("tokens", "sample"), [(0, 1e-3), (10**6, 1e-3), (4 * 10**6, 4.2e-4), (10**9, 1e-4)])
def test_a_larger_corpus_is_thinned_more_unless_sample_is_given(tokens, sample):
    counts = zipf_counts(tokens, 80_000)
    assert sample_for(counts, None) == pytest.approx(sample, rel=0.03)
    assert [sample_for(counts, given) for given in (0, 0.01)] == [0, 0.01]


@pytest.mark.parametrize(("keys", "rare_keys"), [(20, 0), (200, 0), (4000, 0), (200, 100_000)])
def test_a_large_corpus_that_is_mostly_a_few_keys_is_not_thinned_more(keys, rare_keys):
    counts = np.concatenate([zipf_counts(20_000_000, keys, 0.0), np.full(rare_keys, 5)])
    assert sample_for(counts, None) == 1e-3


def test_a_run_resumes_with_its_own_sample_if_none_is_given(tmp_path):
    def stop(model):
        if len(model.history) == 2:
            raise KeyboardInterrupt

    corpus, path = np.random.default_rng(0).zipf(1.5, (100, 50)) % 50, tmp_path / "run.cw2v"
    settings = {"vector_size": 4, "epochs": 3, "workers": 1}
    with pytest.raises(KeyboardInterrupt):
        Word2Vec(corpus, sample=0.02, checkpoint=path, checkpoint_every=0, callbacks=[stop], **settings)
    assert path.exists()
    model = Word2Vec(**settings)
    model.train(corpus, checkpoint=path, resume=True)
    assert model.sample == 0.02
    np.testing.assert_array_equal(model.wv.vectors, Word2Vec(corpus, sample=0.02, **settings).wv.vectors)


def test_a_model_trains_with_the_sample_that_it_reports(tmp_path):
    shares = zipf_counts(10**9, 20_000)
    corpus = np.random.default_rng(0).choice(len(shares), (4000, 1000), p=shares / shares.sum())
    chosen = Word2Vec(corpus, vector_size=2, epochs=1, workers=1)
    given = Word2Vec(corpus, vector_size=2, epochs=1, workers=1, sample=chosen.sample)
    np.testing.assert_array_equal(chosen.wv.vectors, given.wv.vectors)
    chosen.save(tmp_path / "m.cw2v")
    assert Word2Vec.load(tmp_path / "m.cw2v").sample == given.sample < 1e-3 == Node2Vec().sample
