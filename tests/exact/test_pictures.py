import numpy as np
import pytest

from cw2v.exact.charts import loss_chart
from cw2v.exact.plane import TOGETHER, false_pairs, flatten
from cw2v.exact.word_map import LETTER, LINE, maps
from cw2v.vectors.search import unit


@pytest.mark.parametrize("words", [5, 45, 200])
@pytest.mark.parametrize("size", [2, 3, 20])
def test_alike_words_lie_together_and_every_label_is_clear(words, size):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(words, size))
    vectors[1] = 30 * (vectors[0] + random.normal(0, 0.01, size))
    directions = unit(vectors)
    plane = flatten(directions)
    assert plane.distances[directions @ directions.T > 0.99].max() < TOGETHER
    drawn = maps(plane, [f"w{word:04}" for word in range(words)], np.ones(words))
    assert len(drawn[-1]["labels"]) == words
    for picture in drawn:
        centres = np.array([label["at"] for label in picture["labels"]])
        assert (np.abs(centres[:, None] - centres) < (5 * LETTER, LINE - 1)).all(axis=2).sum() == len(centres)


def test_opposite_words_are_not_laid_over_each_other():
    directions = np.vstack([np.eye(3), -np.eye(3), [[1, 0, 0], [0, 1, 0]]])
    assert not false_pairs(flatten(directions), directions @ directions.T).any()


def test_words_that_all_point_one_way_stay_together():
    assert flatten(unit(1 + np.random.default_rng(0).normal(0, 0.01, (9, 3)))).distances.max() < TOGETHER


@pytest.mark.parametrize("epochs", [1, 2, 3, 7, 100, 101, 20_000])
def test_epochs_on_the_axis_are_whole(epochs):
    ticks = [text.replace(",", "") for _, text in loss_chart(np.linspace(2, 1, epochs + 1).tolist(), 0.5)["x_ticks"]]
    assert all(map(str.isdigit, ticks))
    assert int(ticks[-1]) >= epochs
