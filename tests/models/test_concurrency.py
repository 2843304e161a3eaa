import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import topic_purity

from cw2v import KeyedVectors, Word2Vec


def train_and_check(sentences, threads_used):
    assert topic_purity(Word2Vec(sentences, sg=1, epochs=5, workers=2).wv) > 0.95
    assert threads_used[-1] == 2


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_threads_train_can_train(sentences, threads_used):
    children = []

    def fork(_):
        children.append(
            multiprocessing.get_context("fork").Process(target=train_and_check, args=[sentences, threads_used])
        )
        children[-1].start()

    Word2Vec(sentences, epochs=2, workers=2, callbacks=[fork])
    for child in children:
        child.join(60)
        child.kill()
    assert [child.exitcode for child in children] == [0, 0]
    assert threads_used == [2]


def test_models_that_train_at_once_end_as_they_would_alone(sentences, tmp_path):
    def train(seed):
        settings = {"seed": seed, "sg": seed % 2, "epochs": 10, "workers": 1}
        return Word2Vec(sentences, checkpoint=tmp_path / str(seed), **settings).wv.vectors

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(train, range(4)))
    np.testing.assert_array_equal(together, list(map(train, range(4))))


def test_many_threads_get_the_answers_of_one(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(50_000, 100))
    KeyedVectors.from_arrays(range(len(vectors)), vectors).save(tmp_path / "wv")
    wv = KeyedVectors.load(tmp_path / "wv", mmap="r")

    def ask(key):
        return wv.most_similar(key), wv.most_similar_batch([key], among=range(999))[0].tolist(), wv.rank(key, 0)

    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(ask, range(64)))
    assert together == list(map(ask, range(64)))
