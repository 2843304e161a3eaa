from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from cw2v import Word2Vec
from cw2v.training import run


@pytest.fixture
def rates(monkeypatch):
    """The first and last rate of each batch that the kernel is given."""
    seen, make_kernel = [], run.make_kernel

    def watched(*arguments):
        kernel = make_kernel(*arguments)

        def train(ids, begin, end, first, last, *rest):
            seen.append((first, last))
            return kernel.train(ids, begin, end, first, last, *rest)

        return SimpleNamespace(train=train, stopped=False)

    monkeypatch.setattr(run, "make_kernel", watched)
    return seen


def test_the_rate_falls_in_a_straight_line_over_all_epochs_of_each_call(sentences, rates):
    model = Word2Vec(sentences, alpha=0.04, min_alpha=0.01, epochs=3, workers=1)
    np.testing.assert_allclose(rates, list(pairwise(np.linspace(0.04, 0.01, len(rates) + 1))))
    assert len(rates) > 30
    rates.clear()
    model.train(sentences, epochs=2, start_alpha=0.02, end_alpha=0)
    np.testing.assert_allclose(rates, list(pairwise(np.linspace(0.02, 0, len(rates) + 1))), atol=1e-12)


def test_a_rate_below_min_alpha_does_not_rise(sentences, rates):
    Word2Vec(sentences, alpha=1e-6, epochs=1)
    assert set(np.ravel(rates)) == {1e-6}
