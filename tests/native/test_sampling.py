import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cw2v._native.sampling import alias_table, draw_many


@given(st.lists(st.integers(0, 10**9) | st.integers(0, 3), min_size=1, max_size=50).filter(any))
def test_an_alias_table_holds_exactly_the_weights(weights):
    table = alias_table(weights)
    stay = table[:, 0] / 2**32
    held = stay + np.bincount(table[:, 1], 1 - stay, len(weights))
    np.testing.assert_allclose(held / len(weights), np.divide(weights, sum(weights)), atol=1e-8)


def test_draws_follow_the_weights():
    weights = 1 / np.arange(1, 1001)
    observed = np.bincount(draw_many(alias_table(weights), 1, 10**6), minlength=1000)
    assert stats.chisquare(observed, weights / weights.sum() * 10**6).pvalue > 0.001
