import copy
import pickle
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cw2v import KeyedVectors, Word2Vec
from cw2v.errors import UnknownKeyError
from cw2v.preparation import text_steps
from cw2v.vectors.maps import vector_map
from cw2v.vectors.subwords import Subwords, spelt

KEYS = ["walk", "walked", "talk", "talked", "jump", "jumped", "kočka", "日本語", "cat", "dog"]
UNKNOWN = ["walking", "talks", "kočkou", "日本語だ"]
NO_NGRAMS = "qqq"


@pytest.fixture
def wv():
    """Only the buckets of the keys are stored, in no order."""
    random = np.random.default_rng(1)
    wv = KeyedVectors.from_arrays(KEYS, random.normal(size=(len(KEYS), 8)))
    every = Subwords(3, 5, 100_000, np.zeros((0, 8), np.float32))
    stored = random.permutation(np.unique(every.rows(spelt(KEYS))[1])).astype(np.int64)
    wv.subwords = replace(every, vectors=random.normal(size=(len(stored), 8)).astype(np.float32), stored=stored)
    return wv


@pytest.fixture
def plain(wv):
    """The same keys, and then the unknown words as keys."""
    return KeyedVectors.from_arrays(KEYS + UNKNOWN, np.vstack([wv.vectors, wv.subwords.unknown(UNKNOWN)]))


@pytest.fixture
def write(tmp_path):
    def write(*lines):
        (tmp_path / "test.txt").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "test.txt"

    return write


def test_unknown_words_have_gensims_vectors():
    fasttext = pytest.importorskip("gensim.models.fasttext")
    theirs = fasttext.FastText([KEYS], vector_size=8, min_count=1, bucket=500, epochs=1, workers=1).wv
    ours = KeyedVectors.from_arrays(theirs.index_to_key, theirs.vectors)
    ours.subwords = Subwords(3, 6, 500, theirs.vectors_ngrams)
    for word in UNKNOWN:
        assert_allclose(ours[word], theirs[word], atol=1e-6)
        assert (word in ours, ours.has_index_for(word)) == (word in theirs, theirs.has_index_for(word))
        assert [key for key, _ in ours.most_similar(word)] == [key for key, _ in theirs.most_similar(word)]


@pytest.mark.parametrize(
    "query",
    [
        lambda wv: wv["walking"],
        lambda wv: wv[np.str_("walking")],
        lambda wv: wv[["talks", "cat", "kočkou", "talks"]],
        lambda wv: wv[np.array(UNKNOWN)],
        lambda wv: wv[[]],
        lambda wv: wv.get_vector("talks", norm=True),
        lambda wv: wv.similarity("talks", "walking"),
        lambda wv: wv.n_similarity(["talks", "cat"], ["walking"]),
        lambda wv: wv.distances("talks", ["cat", "walking"]),
        lambda wv: wv.get_mean_vector(["talks", "cat", NO_NGRAMS], [1, 2, 3]),
        lambda wv: [cosine for cosine, _ in wv.rank_by_centrality(["cat", *UNKNOWN])],
        lambda wv: wv.most_similar([("talks", 2), "cat"], "walking", topn=None)[:10],
        lambda wv: wv.most_similar_cosmul(["talks", "cat"], "walking", topn=None)[:10],
        lambda wv: wv.most_similar_batch(["talks", "cat", "walking"], 3, among=KEYS[3:])[1],
    ],
)
def test_an_unknown_word_acts_as_a_key_with_its_vector(wv, plain, query, tmp_path):
    wv.save(tmp_path / "wv.cw2v")
    for vectors in (wv, KeyedVectors.load(tmp_path / "wv.cw2v", mmap="r")):
        assert_allclose(query(vectors), query(plain), atol=1e-6)


def test_only_keys_are_answers(wv, plain):
    assert wv.most_similar("talks", topn=99) == plain.most_similar("talks", restrict_vocab=10)
    assert wv.analogy("walk", "walking", "talk") == plain.analogy("walk", "walking", "talk", restrict_vocab=10)
    assert wv.doesnt_match(["cat", *UNKNOWN]) == plain.doesnt_match(["cat", *UNKNOWN])
    for pair in [("talks", "cat"), ("cat", "talks"), ("talks", "walking")]:
        closer = [key for key in plain.closer_than(*pair) if key in KEYS]
        assert (wv.closer_than(*pair), wv.rank(*pair)) == (closer, len(closer) + 1)
    found, _ = wv.most_similar_batch(["talks", "cat"], 99)
    assert found[0].tolist() == [key for key, _ in wv.most_similar("talks")]
    assert found[1, -1] is None


def test_rows_are_for_the_vocabulary_alone(wv):
    assert "talks" in wv
    assert (wv.has_index_for("talks"), wv.key_for("talks"), wv.get_index("talks", -1)) == (False, None, -1)
    for refused in (wv.get_index, wv.subset, lambda word: wv.most_similar_batch(among=[word])):
        with pytest.raises(UnknownKeyError, match=r"'talks' is not in the vocabulary.*did you mean 'talk'"):
            refused("talks")
    assert wv.add_vector("talks", np.ones(8)) == 10
    assert_array_equal(wv["talks"], np.ones(8))


@pytest.mark.parametrize("word", [NO_NGRAMS, "", " ", "</s>", "\ud800", "{0}"])
def test_a_word_without_a_stored_ngram_has_no_vector(wv, word):
    assert word not in wv
    for query in (wv.get_vector, wv.most_similar, wv.most_similar_batch, lambda word: wv[["talks", word]]):
        with pytest.raises(UnknownKeyError, match="none of its character n-grams is stored"):
            query(word)
    with pytest.warns(UserWarning, match="ignoring"):
        assert wv.n_similarity([word, "talks"], ["talks"]) == pytest.approx(1)


def test_only_text_gets_subwords(wv):
    wv.subwords = Subwords(1, 3, 5, np.ones((5, 8), np.float32))
    wv.add_vector(7, np.arange(8))
    assert not any(key in wv for key in (8, ("a", 1), b"cat", ["cat"], None, ""))
    assert (wv.key_for("7"), wv.key_for("8")) == (7, None)
    with pytest.raises(UnknownKeyError, match=r"no vector for 8$"):
        wv[8]


def test_unknown_text_is_prepared(wv):
    expected = wv[["talks", "walk_talk"]]
    wv.steps = tuple(text_steps(tokenize=True, lowercase=True))
    assert_array_equal(wv[["TALKS!", "Walk talk"]], expected)
    assert_array_equal(wv["Cat"], wv["cat"])
    assert "?!" not in wv
    assert "cat" not in dict(wv.most_similar("Cat"))


def test_a_huge_token_is_cheap(wv):
    wv.steps = tuple(text_steps(tokenize=True, lowercase=True))
    start = time.process_time()
    assert np.isfinite(wv.most_similar("walk" * 250_000)[0][1])
    with pytest.raises(UnknownKeyError) as error:
        wv["q" * 1_000_000]
    assert len(str(error.value)) < 400
    assert time.process_time() - start < 3


def test_mapped_rows_stay_on_disk(wv, tmp_path):
    wv.subwords = Subwords(3, 6, 200_000, np.ones((200_000, 8), np.float32))
    wv.save(tmp_path / "wv.cw2v")
    tracemalloc.start()
    try:
        first = KeyedVectors.load_any(tmp_path / "wv.cw2v", limit=3)
        assert len(first.most_similar("cat")) == 3
        assert tracemalloc.get_traced_memory()[1] < wv.subwords.vectors.nbytes / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda wv: pickle.loads(pickle.dumps(wv)), lambda wv: wv.subset(["cat"])]
)
def test_copies_keep_the_subwords(wv, copied):
    assert_array_equal(copied(wv)[UNKNOWN], wv[UNKNOWN])
    assert f"{len(wv.subwords.vectors)} rows of subwords" in repr(copied(wv))


def test_a_subset_does_not_follow_later_changes(wv):
    subset, before = wv.subset(["cat"]), wv["talks"]
    wv.subwords.vectors[:] = 1
    assert_array_equal(subset["talks"], before)


def test_alignment_rotates_the_subwords_and_uses_only_shared_keys(wv):
    rotation = np.linalg.qr(np.random.default_rng(2).normal(size=(8, 8)))[0]
    other = KeyedVectors.from_arrays(KEYS[1:], wv.vectors[1:] @ rotation)
    other.subwords = wv.subwords
    assert "walk" in other
    assert_allclose(wv.align_to(other)[UNKNOWN], wv[UNKNOWN] @ rotation, atol=1e-4)


def test_subwords_that_no_longer_fit_are_dropped(wv):
    model = Word2Vec([KEYS] * 9, vector_size=8, sample=0, min_count=1, epochs=1, workers=1)
    model.wv.subwords = wv.subwords
    assert model.combined().subwords is None
    wv.vectors = wv.vectors[:, :4]
    assert "talks" not in wv


def test_a_map_shows_unknown_words_that_are_asked_for(wv, plain):
    def chart(vectors, keys, pairs=(), labels=None):
        return repr(vector_map(vectors, keys, pairs, labels, "pca", None))

    asked = {"a": ["talks", "cat"], "b": ["talks", "dog"]}, [("walking", "talks")]
    assert chart(wv, *asked) == chart(plain, *asked)
    labels = {"talks": ["verb"], "cat": ["noun"], "dog": ["noun"], "walk": ["verb"]}
    assert "talks" not in chart(wv, None, labels=labels)
    assert "talks" in chart(wv, UNKNOWN, labels={"talks": ["verb"]})


@pytest.mark.parametrize("dummy", [False, True])
def test_pairs_are_scored_with_subwords(wv, plain, write, dummy):
    path = write("cat dog 8", "walk talk 5", "Talks talk 9", "walking talks 4", "jump cat 1", f"cat {NO_NGRAMS} 2")
    score = pickle.loads(pickle.dumps(wv.evaluate_word_pairs(path, dummy4unknown=dummy)))
    pearson, spearman, oov_ratio = score
    assert_allclose([pearson, spearman], plain.evaluate_word_pairs(path, dummy4unknown=dummy)[:2], atol=1e-6)
    assert (oov_ratio, score.unknown, score.by_subwords) == (50, 3, 2)
    restricted = wv.evaluate_word_pairs(path, restrict_vocab=4)
    assert (restricted.unknown, restricted.by_subwords) == (5, 4)


@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
def test_analogies_use_subwords_only_if_unknown_questions_count(wv, write, method):
    (best, _), (second, _) = getattr(wv, method)(["walking", "talk"], ["walk"], topn=2)
    lines = [f"walk Walking talk {answer}" for answer in (best, second, "talks")]
    path = write("walk walked talk talked", *lines, f"walk {NO_NGRAMS} talk talked")
    without = KeyedVectors.from_arrays(KEYS, wv.vectors).evaluate_word_analogies(path, similarity_function=method)
    total = wv.evaluate_word_analogies(path, similarity_function=method).sections[-1]
    assert total == without.sections[-1] | {"by_subwords": []}
    counted = wv.evaluate_word_analogies(path, similarity_function=method, dummy4unknown=True).sections[-1]
    questions = [tuple(line.upper().split()) for line in lines]
    assert counted["correct"] == [*total["correct"], questions[0]]
    assert (counted["by_subwords"], counted["unknown"]) == (questions[:2], total["unknown"])
    assert len(counted["correct"] + counted["incorrect"]) == 5


def test_node_labels_are_for_the_vocabulary_alone(wv):
    pytest.importorskip("sklearn")
    labels = {key: place % 2 for place, key in enumerate(KEYS + UNKNOWN)}
    assert wv.evaluate_node_classification(labels).coverage == 10 / 14
