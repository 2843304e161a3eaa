import numpy as np

from cw2v import Corpus
from cw2v.config import Config
from cw2v.corpus.shares import Share
from cw2v.ranks import Ranks
from cw2v.training.schedule import Schedule
from cw2v.training.sharing import Sharing, choose_sharing
from cw2v.training.sources import CorpusSource


def sharing_for(distinct, epochs=1, threads=1, alpha=0.025):
    corpus = Corpus(np.random.default_rng(0).integers(distinct, size=(1000, 40)))
    rows = np.arange(len(corpus.table))
    source = CorpusSource(Share(corpus, Ranks()), corpus.ids, Ranks())
    return choose_sharing(source, 11, rows, np.ones(len(rows)), Config(sample=0), Schedule(alpha, 0, epochs), threads)


def test_negatives_are_shared_less_where_tokens_repeat():
    varied, repetitive = sharing_for(5000), sharing_for(8)
    assert (varied.widest, varied.noise_uses, repetitive.widest, repetitive.noise_uses) == (20, 4, 4, 1)
    assert sharing_for(8, alpha=0.1).widest == 2


def test_a_short_run_uses_fewer_threads_and_several_copy_hot_rows():
    assert [sharing_for(5000, epochs, 8).threads for epochs in (1, 30, 100)] == [1, 3, 8]
    assert sharing_for(5000, 100, 2).private_tokens > 0
    assert sharing_for(5000, 100, 1).private_tokens == sharing_for(5000, 1, 2).private_tokens == 0
    visits = np.array([100, 10, 1, 50])
    assert [Sharing(threads=threads).hot_row_count(visits) for threads in (2, 32)] == [2, 1]
