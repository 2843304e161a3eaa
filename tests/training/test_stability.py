"""Text that repeats itself must train as calmly as in gensim, and an absurd rate must be an error."""

import numpy as np
import pytest
from samples import MODES, topic_sentences

import cw2v

LONGER, SHORTER = 1.5, 2.5  # How many times longer or shorter than gensim's our longest vector may be.


def prose(random, lines, keys=2000):
    """Sentences of 1 to 40 tokens with Zipf's frequencies. Half of a sentence's words are moved to its topic."""
    shares = 1 / np.arange(1, keys + 1)
    ends = np.cumsum(lengths := random.integers(1, 41, lines))
    words = random.choice(keys, ends[-1], p=shares / shares.sum())
    topical = words // 20 * 20 + np.repeat(random.integers(20, size=lines), lengths)
    words = np.where((words >= 20) & (random.random(len(words)) < 0.5), topical, words)
    return [[f"w{word}" for word in line] for line in np.split(words, ends[:-1])]


def insert(random, text, lines):
    for line in lines:
        text.insert(random.integers(len(text)), line)
    return text


def longest_vectors(text, **settings):
    """The lengths of our longest vector and of gensim's."""
    gensim = pytest.importorskip("gensim")
    settings = {"vector_size": 32, "epochs": 1, "workers": 1, "min_count": 1, "sample": 1e-3, "seed": 1} | settings
    # gensim lowers the rate only between batches.
    models = cw2v.Word2Vec(text, **settings), gensim.models.Word2Vec(text, batch_words=500, **settings)
    return [np.linalg.norm(model.wv.vectors, axis=1).max() for model in models]


def mixed_case(seed):
    """Prose with runs and cycles of up to four tokens, some of them its own, and settings to train it with."""
    random, lines = np.random.default_rng(seed), []
    for _ in range(random.integers(1, 6)):
        cycle = [f"{random.choice(['w', 'x'])}{random.integers(100)}" for _ in range(random.integers(1, 5))]
        lines.append(cycle * (random.choice([50, 500, 3000]) // len(cycle)))
    settings = {
        "epochs": 3,
        "window": [2, 5, 10, 20, 50][seed % 5],
        "alpha": [0.1, 0.05, 0.025][seed % 3],
        "sample": float(random.choice([0, 1e-3])),
    }
    return insert(random, prose(random, 500, keys=500), lines), settings


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize(("window", "alpha"), [(10, 0.05), (20, 0.025)])
def test_long_runs_of_one_token_train_as_in_gensim(window, alpha):
    random = np.random.default_rng(0)
    text = insert(random, prose(random, 3000), [(["max"] + ["ax"] * 14) * 500] * 4)
    ours, theirs = longest_vectors(text, sg=1, vector_size=100, window=window, alpha=alpha)
    assert theirs / SHORTER < ours < theirs * LONGER


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("seed", range(15))
def test_prose_with_runs_and_cycles_trains_as_in_gensim(mode, seed):
    text, settings = mixed_case(seed)
    ours, theirs = longest_vectors(text, **settings, **mode)
    assert theirs / SHORTER < ours < theirs * LONGER, settings


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("text", ["prose", "topics", "runs", "tiny"])
def test_an_absurd_rate_is_an_error(mode, text):
    corpus = {
        "prose": lambda: prose(np.random.default_rng(0), 1000),
        "topics": lambda: topic_sentences(300),
        "runs": lambda: mixed_case(0)[0],
        "tiny": lambda: topic_sentences(20, topics=2, words=4),
    }[text]()
    with pytest.raises(cw2v.DivergenceError, match="diverged"):
        cw2v.Word2Vec(corpus, alpha=1000, epochs=1, workers=1, **mode)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_rate_that_does_worse_than_guessing_is_an_error_although_steps_are_clipped(mode):
    with pytest.raises(cw2v.DivergenceError, match="set alpha well below 3"):
        cw2v.Word2Vec(prose(np.random.default_rng(0), 3000), alpha=3, epochs=3, workers=1, **mode)
