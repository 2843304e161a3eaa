import numpy as np
import pytest
from samples import LONDON, ROSE

from cw2v import SoftmaxWord2Vec
from cw2v.exact.gap import CLOSE, find_gap

LOSSES = ["cross_entropy", "squared_error"]
# Like exclusive or: x stands between equal words, and y between unequal ones.
COMBINING = "a x a\nb x b\na y b"


def gap_of(text, **settings):
    return find_gap(SoftmaxWord2Vec([line.split() for line in text.splitlines()], **settings))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("text", "settings", "causes"),
    [
        (ROSE, {"vector_size": 9}, []),
        (ROSE, {"vector_size": 9, "positional": 1}, []),
        (ROSE, {"vector_size": 9, "epochs": 5}, ["training"]),
        (ROSE, {"vector_size": 8, "epochs": 0}, ["training"]),
        (ROSE, {"vector_size": 1, "epochs": 3000}, ["size"]),
        (LONDON, {"sg": 0, "vector_size": 8}, ["order"]),
        (LONDON, {"sg": 0, "vector_size": 8, "cbow_mean": 0}, ["order"]),
        (LONDON, {"sg": 0, "vector_size": 8, "epochs": 0}, ["training", "order"]),
        (LONDON, {"sg": 0, "vector_size": 8, "window": 1}, []),
        (COMBINING, {"sg": 0, "vector_size": 4, "window": 1, "boundary": "drop"}, ["adding"]),
    ],
)
def test_the_cause_is_the_one_that_was_planted(text, settings, causes, loss):
    gap = gap_of(text, loss=loss, **settings)
    assert list(gap.causes) == causes
    assert (gap.by_example.max() < CLOSE) == (not causes)
    assert all(0 < share < 1 + 1e-9 for share in gap.causes.values())


def test_a_small_cbow_is_not_blamed_for_what_order_costs():
    small, large = gap_of(LONDON, sg=0), gap_of(LONDON, sg=0, vector_size=30)
    assert list(small.causes) == ["order"]
    assert small.pooled_gap == pytest.approx(2 / 3)
    assert large.by_example.max() == pytest.approx(2 / 3, abs=CLOSE)


def test_following_the_advice_helps():
    gap = gap_of(ROSE)
    assert set(gap.causes) == {"size", "training"}
    assert gap_of(ROSE, epochs=8000).loss < gap.loss
    assert not gap_of(ROSE, vector_size=9).causes


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("settings", [{}, {"positional": 1}, {"boundary": "unigram"}], ids=str)
def test_the_least_loss_is_what_a_wide_network_approaches(loss, settings):
    gap = gap_of(ROSE, vector_size=9, loss=loss, **settings)
    assert 0 <= gap.loss - gap.least_loss < 0.01


def test_a_trial_that_is_cut_short_decides_nothing(monkeypatch):
    monkeypatch.setattr("cw2v.exact.gap.TRIAL_CELLS", 0)
    text = " ".join(map(str, np.random.default_rng(0).integers(12, size=300)))
    causes = gap_of(text, sg=0, vector_size=12, epochs=0, cbow_mean=0, boundary="unigram").causes
    assert "undecided" in causes
    assert "adding" not in causes


def test_small_frequencies_do_not_hide_a_gap():
    text = " ".join(map(str, np.random.default_rng(0).integers(200, size=100_000)))
    gap = gap_of(text, epochs=0, input_weights=np.full((200, 1), 2.0))
    assert gap.by_example.max() < CLOSE
    assert gap.causes
