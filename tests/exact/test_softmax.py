import numpy as np
import pytest
from samples import LONDON, ROSE

from cw2v import DivergenceError, SoftmaxWord2Vec

LOSSES = ["cross_entropy", "squared_error"]
ARCHITECTURES = [{"sg": 1}, {"sg": 1, "positional": True}, {"sg": 0}, {"sg": 0, "cbow_mean": 0}]


def london(**settings):
    return SoftmaxWord2Vec([LONDON.split()], window=1, boundary="wrap", **settings)


def assert_near(predicted, observed):
    assert max(abs(p - observed.get(word, 0)) for word, p in predicted.items()) < 0.02


def test_the_layers_have_the_textbook_sizes():
    assert london(vector_size=2, positional=True, epochs=0).shape == (8, 2, 16)
    assert london(vector_size=2, sg=0, epochs=0).shape == (8, 2, 8)
    net = SoftmaxWord2Vec([ROSE.split()], vector_size=3, epochs=0)
    assert (net.input_weights.shape, net.output_weights.shape) == ((9, 3), (3, 9))
    target = dict(zip(net.words, net.step("thorn").target, strict=True))
    assert {word: t for word, t in target.items() if t} == dict.fromkeys(["has", "its", "just", "like"], 0.25)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_positional_network_learns_each_offsets_frequencies(loss):
    net = london(vector_size=8, positional=True, loss=loss)
    for word in net.words:
        for offset, observed in net.counts.frequencies(word).items():
            assert_near(net.predict(word)[offset], observed)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("batch", ["full", "one"])
def test_skip_gram_learns_the_windows_frequencies(loss, batch):
    net = SoftmaxWord2Vec([ROSE.split()], vector_size=9, loss=loss, batch=batch)
    for word in net.words:
        assert_near(net.predict(word), net.counts.frequencies(word))
    assert net.losses == sorted(net.losses, reverse=True)


def test_cbow_learns_the_tally():
    net = london(vector_size=8, sg=0)
    assert_near(net.predict(["bridge", "falling"]), {"is": 1})
    np.testing.assert_allclose(net.wv["is"], net.input_weights[2], rtol=1e-6)


@pytest.mark.parametrize("architecture", ARCHITECTURES, ids=str)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("boundary", ["blank", "unigram"])
def test_gradients_match_numerical_ones(architecture, loss, boundary):
    net = SoftmaxWord2Vec([list("abacd"), ["e"]], vector_size=2, epochs=0, loss=loss, boundary=boundary, **architecture)
    example = "a" if architecture["sg"] else net.counts.tally.rows[1]
    step = net.step(example)
    analytic = zip(net.loss_and_gradients()[1:], (step.input_gradient, step.output_gradient), strict=True)
    for weights, (of_mean, of_step) in zip((net.input_weights, net.output_weights), analytic, strict=True):
        for at in np.ndindex(weights.shape):
            sides = []
            for nudge in (1e-6, -2e-6):
                weights[at] += nudge
                sides.append(np.array([net.loss_and_gradients()[0], net.step(example).loss]))
            weights[at] += 1e-6
            np.testing.assert_allclose([of_mean[at], of_step[at]], (sides[0] - sides[1]) / 2e-6, atol=1e-7)


def test_a_step_from_given_weights_is_the_one_worked_by_hand():
    first = {"input_weights": [[1], [2]], "output_weights": [[0, np.log(3)]]}
    net = SoftmaxWord2Vec([["a", "b"]], epochs=0, **first)
    step = net.step("a", alpha=2)
    np.testing.assert_allclose([step.input, step.prediction, step.target], [[1, 0], [0.25, 0.75], [0, 1]])
    assert step.loss == pytest.approx(-np.log(0.75))
    np.testing.assert_allclose(step.new_output_weights, [[-0.5, np.log(3) + 0.5]])
    np.testing.assert_allclose(step.new_input_weights, [[1 + 0.5 * np.log(3)], [2]])
    assert net.input_weights.tolist() == first["input_weights"]
    net.step("a", alpha=2, apply=True)
    np.testing.assert_array_equal(net.input_weights, step.new_input_weights)


def test_a_fixed_rate_takes_plain_steps_and_a_huge_one_is_reported():
    start, trained = london(epochs=0), london(epochs=1, alpha=0.3)
    np.testing.assert_allclose(trained.input_weights, start.input_weights - 0.3 * start.loss_and_gradients()[1])
    assert len(london(epochs=7).losses) == 7
    assert len(london(tolerance=1e-2).losses) < len(london(tolerance=1e-4).losses)
    with pytest.raises(DivergenceError):
        london(alpha=1e4)


def test_5000_words_train_and_far_more_are_sent_to_word2vec():
    net = SoftmaxWord2Vec([range(5000)], epochs=2)
    assert net.losses[1] < net.losses[0]
    with pytest.raises(ValueError, match="Word2Vec"):
        SoftmaxWord2Vec([range(100_000)])
