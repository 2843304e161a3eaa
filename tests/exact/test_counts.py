from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import LONDON, ROSE, topic_purity, topic_sentences

from cw2v import ContextCounts, CorpusError, Word2Vec


def test_london_bridge():
    counts = ContextCounts([LONDON.split()], window=1, boundary="wrap", positional=True)
    assert (counts.tally.shape, counts.tally.sum()) == ((12, 8), 17)
    assert counts.tally[("bridge", "falling"), "is"] == 2
    assert counts.frequencies("down") == {
        -1: {"falling": 1.0},
        1: {"falling": 0.5, "london": 0.25, "my": 0.25},
    }
    assert "bridge _ falling" in str(counts.tally)


def test_every_rose():
    counts = ContextCounts([ROSE.split()], window=2)
    assert np.asarray(counts.matrix).shape == (9, 9)
    assert counts.frequencies("thorn") == dict.fromkeys(["has", "its", "just", "like"], 0.25)


@given(
    st.lists(st.lists(st.sampled_from("abcde"), max_size=9), max_size=4),
    st.integers(1, 3),
    st.sampled_from(["blank", "wrap", "drop", "uniform", "unigram"]),
    st.integers(1, 2),
)
def test_every_boundary_matches_a_plain_loop(sentences, window, boundary, min_count):
    sentences = [*sentences, list("abababa")]
    counts = ContextCounts(sentences, window, boundary, min_count=min_count)
    seen = Counter(word for sentence in sentences for word in sentence)
    seen = {word: count for word, count in seen.items() if count >= min_count}
    outside = {"uniform": dict.fromkeys(seen, 1), "unigram": seen}.get(boundary, {})
    offsets, pairs, tally = [o for o in range(-window, window + 1) if o], Counter(), Counter()
    for sentence in ([word for word in sentence if word in seen] for sentence in sentences):
        for i, word in enumerate(sentence):
            places = [(i + o) % len(sentence) if boundary == "wrap" else i + o for o in offsets]
            context = tuple(sentence[j] if 0 <= j < len(sentence) else None for j in places)
            if boundary == "drop" and None in context:
                continue
            tally[context, word] += 1
            for offset, neighbour in zip(offsets, context, strict=True):
                shares = {neighbour: 1} if neighbour else outside
                for other, share in shares.items():
                    pairs[offset, word, other] += share / sum(shares.values())
    expected = np.array([[[pairs[o, a, b] for b in seen] for a in seen] for o in offsets])
    np.testing.assert_allclose([table.to_array() for table in counts.by_offset.values()], expected)
    np.testing.assert_allclose(counts.matrix.to_array(), expected.sum(axis=0))
    assert {(c, word): n for c in counts.tally.rows for word, n in counts.tally.row(c).items()} == tally


def test_a_corpus_counted_in_several_blocks_adds_up():
    rows = np.random.default_rng(0).zipf(1.5, (20_000, 50)) % 3000
    counts = ContextCounts(rows, window=3, boundary="wrap")
    np.testing.assert_array_equal(counts.matrix.sparse.sum(axis=1), 6 * counts.word_counts)
    assert (counts.matrix.sparse != counts.matrix.sparse.T).nnz == 0
    assert "(part of" in str(counts)


def test_raw_and_ppmi_vectors():
    counts = ContextCounts([ROSE.split()])
    raw = counts.matrix.to_array()
    np.testing.assert_array_equal(counts.embed(method="raw").vectors, raw)
    ratios = raw * raw.sum() / np.outer(raw.sum(axis=1), raw.sum(axis=0))
    np.testing.assert_allclose(counts.embed().vectors, np.log(np.maximum(ratios, 1)), atol=1e-6)


@pytest.mark.parametrize("topics", [10, 50])
def test_svd_vectors_find_the_planted_topics(topics):
    assert topic_purity(ContextCounts(topic_sentences(topics=topics)).embed(topics)) > 0.99


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="boundary must be one of"):
        ContextCounts([["a"]], boundary="mirror")
    with pytest.raises(CorpusError, match="sentence of 5 words"):
        ContextCounts([list("abcd")], boundary="drop")
    with pytest.raises(KeyError, match="'z'"):
        ContextCounts([list("abcd")]).frequencies("z")


@pytest.mark.usefixtures("kernel")
def test_the_fast_trainer_approaches_the_optimum_that_the_counts_predict():
    random, words, negative = np.random.default_rng(0), 6, 3
    follows = random.dirichlet(np.full(words, 2), words)
    text = [0]
    for _ in range(20_000):
        text.append(int(random.choice(words, p=follows[text[-1]])))
    counts = ContextCounts([text], window=1)
    model = Word2Vec(
        [text],
        sg=1,
        window=1,
        negative=negative,
        sample=0,
        vector_size=16,
        epochs=60,
        alpha=0.01,
        min_alpha=0,
        workers=1,
    )

    pairs, noise = counts.matrix.to_array(), counts.word_counts**0.75 / (counts.word_counts**0.75).sum()
    optimum = np.log(pairs / (pairs.sum(axis=1, keepdims=True) * negative * noise))
    rows = [model.vocabulary.index(word) for word in counts.words]
    scores = model.wv.vectors[rows] @ model._state.weights.outputs["output_weights"][rows].T
    assert np.ptp(optimum) > 1
    np.testing.assert_allclose(scores, optimum, atol=0.06)
