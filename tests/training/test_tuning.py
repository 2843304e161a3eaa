import numpy as np

from cw2v import Corpus
from cw2v.config import Config
from cw2v.training.batches import Batches
from cw2v.training.tuning import Tuning, tune


def tuning_for(distinct, epochs=1, threads=1, alpha=0.025):
    corpus = Corpus(np.random.default_rng(0).integers(distinct, size=(1000, 40)))
    batches = Batches(corpus.ids, np.arange(len(corpus.table)), corpus.total_tokens, corpus.fingerprint)
    return tune(batches, 11, np.ones(len(corpus.table)), Config(sample=0), epochs, alpha, threads)


def test_negatives_are_shared_less_where_tokens_repeat():
    varied, repetitive = tuning_for(5000), tuning_for(8)
    assert (varied.widest, varied.noise_uses, repetitive.widest, repetitive.noise_uses) == (20, 4, 4, 1)
    assert tuning_for(8, alpha=0.1).widest == 2


def test_a_short_run_uses_fewer_threads_and_several_copy_hot_rows():
    assert [tuning_for(5000, epochs, 8).threads for epochs in (1, 30, 100)] == [1, 3, 8]
    assert tuning_for(5000, 100, 2).batch_tokens > 0
    assert tuning_for(5000, 100, 1).batch_tokens == tuning_for(5000, 1, 2).batch_tokens == 0
    visits = np.array([100, 10, 1, 50])
    assert [Tuning(threads=threads).hot_rows(visits).tolist() for threads in (2, 32)] == [[0, 1, 3], [0]]
