"""Which tokens subsampling keeps."""

import numpy as np
import pytest

from cw2v import Word2Vec
from cw2v.training.frequencies import keep_probabilities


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
