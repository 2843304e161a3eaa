"""A corpus whose distinct tokens pass the budget trains as if they had not."""

import numpy as np
import pytest
from samples import as_text

from cw2v import Corpus, Word2Vec
from cw2v.corpus import parts, text_files

QUICK = {"vector_size": 8, "epochs": 1, "alpha": 0.05, "workers": 1}


@pytest.fixture(scope="module")
def long_tail():
    numbers = np.random.default_rng(0).zipf(1.1, (3000, 10)).tolist()
    return [[f"{'wW'[number % 7 == i]}{number}{',' * (i == 3)}" for i, number in enumerate(row)] for row in numbers]


@pytest.fixture
def small_budget(monkeypatch):
    def apply():
        monkeypatch.setattr(parts, "TABLE_BUDGET", 50_000)
        monkeypatch.setattr(text_files, "JOB", 1000)
        monkeypatch.setattr("cw2v._util.files.BLOCK", 1000)

    return apply


def assert_same(ours, theirs):
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert ours.vocabulary.counts.tolist() == theirs.vocabulary.counts.tolist()
    assert (ours.corpus_count, ours.corpus_total_words) == (theirs.corpus_count, theirs.corpus_total_words)
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)


@pytest.mark.parametrize("line_end", ["\n", " "])
@pytest.mark.parametrize(
    "settings",
    [{}, {"min_count": 2, "hs": 1}, {"min_count": 1, "max_final_vocab": 1000}, {"tokenize": 1, "lowercase": 1}],
    ids=str,
)
def test_kept_words_have_exact_counts_and_the_same_vectors(long_tail, write, small_budget, settings, line_end):
    path = write(as_text(long_tail).replace("\n", line_end))
    whole = Word2Vec(path, **QUICK, **settings)
    small_budget()
    assert len(Corpus.from_files(path).parts) > 10
    in_parts = Word2Vec(path, **QUICK, **settings)
    assert_same(in_parts, whole)
    assert len(in_parts.vocabulary.census().table) < len(whole.vocabulary.census().table) / 4


def test_a_corpus_in_parts_reads_back_whole(long_tail, small_budget):
    small_budget()
    corpus = Corpus.from_texts(" ".join(sentence) for sentence in long_tail)
    assert len(corpus.parts) > 10
    assert (list(corpus), len(corpus), corpus.counts.sum()) == (long_tail, 3000, 30_000)


def test_an_update_counts_old_keys_however_rare_and_repeats_phrases(long_tail, write, small_budget):
    path = write(as_text(long_tail))
    whole, in_parts = (Word2Vec(long_tail, phrases=1, min_count=2, **QUICK) for _ in range(2))
    assert any("_" in key for key in whole.wv.index_to_key)
    whole.update(path)
    small_budget()
    in_parts.update(path)
    assert_same(in_parts, whole)
