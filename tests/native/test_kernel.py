"""Each kernel against a plain NumPy step, which is itself checked by numerical gradients."""

import numpy as np
import pytest
from samples import MODES

from cw2v._native.sampling import alias_table, draw_many
from cw2v.config import Config
from cw2v.training.frequencies import RowFrequencies
from cw2v.training.plan import Plan, Schedule
from cw2v.training.tree import Tree
from cw2v.training.tuning import Tuning
from cw2v.training.weights import padded
from cw2v.training.workers import make_kernel

WORDS = 40
ALL_MODES = [*MODES, {"sg": 1, "hs": 1, "negative": 5}, {"sg": 0, "cbow_mean": 0}, {"sg": 1, "negative": 8}]


def reference_loss(inputs, outputs, context, rows, labels, config):
    hidden = inputs[context]
    if not config.sg:
        hidden = hidden.sum(axis=0, keepdims=True) / (len(context) if config.cbow_mean else 1)
    return np.logaddexp(0, -(2 * labels - 1) * (hidden @ outputs[rows].T)).sum(), hidden


def reference_gradients(inputs, outputs, context, rows, labels, config):
    _, hidden = reference_loss(inputs, outputs, context, rows, labels, config)
    errors = 1 / (1 + np.exp(-hidden @ outputs[rows].T)) - labels
    by_input, by_output = np.zeros_like(inputs), np.zeros_like(outputs)
    np.add.at(by_output, rows, errors.T @ hidden)
    np.add.at(
        by_input,
        context,
        errors @ outputs[rows] / (len(context) if not config.sg and config.cbow_mean else 1),
    )
    return by_input, by_output


@pytest.mark.parametrize("mode", [{"sg": 1}, {"sg": 0}, {"sg": 0, "cbow_mean": 0}], ids=str)
def test_the_reference_matches_numerical_gradients(mode):
    weights = np.random.default_rng(0).normal(size=(2, 5, 3))
    block = [0, 1, 1, 3], [2, 4, 4, 0], np.array([1, 0, 0, 0]), Config(**mode)
    numerical = np.zeros_like(weights)
    for at in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[at] = 1e-6
        numerical[at] = (
            reference_loss(*weights + nudge, *block)[0] - reference_loss(*weights - nudge, *block)[0]
        ) / 2e-6
    np.testing.assert_allclose(reference_gradients(*weights, *block), numerical, atol=1e-6)


class Bench:
    """A kernel over random weights. `weights()` stacks the output and the node rows."""

    def __init__(self, config, counts, batch_tokens=0, scale=1.0):
        self.config, self.size = config, config.vector_size
        self.tree, random = Tree.huffman(counts), np.random.default_rng(self.size)
        self.inputs, self.outputs, self.nodes = (padded(None, rows, self.size) for rows in (WORDS, WORDS, WORDS - 1))
        for matrix in (self.inputs, self.outputs, self.nodes):
            matrix[:, : self.size] = random.uniform(-scale, scale, (len(matrix), self.size)) / self.size**0.25
        matrices = self.inputs, self.outputs if config.negative else None, self.nodes if config.hs else None
        plan = Plan(Schedule(0.025, 0, 1), 1, 1, 1, 1, tuning=Tuning(batch_tokens=batch_tokens))
        frequencies = RowFrequencies.expected(counts, config, self.tree)
        self.kernel = make_kernel(matrices, frequencies, np.arange(WORDS, dtype=np.int32), plan, config)

    def weights(self):
        outputs = np.concatenate([self.outputs, self.nodes])
        assert not self.inputs[:, self.size :].any()
        assert not outputs[:, self.size :].any()
        return self.inputs[:, : self.size].astype(float), outputs[:, : self.size].astype(float)

    def train(self, ids, begin, end, alpha, seed=7):
        return self.kernel.train(np.array([*ids, -1], dtype=np.int32), begin, end, alpha, alpha, seed)[:5]


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", ALL_MODES, ids=str)
@pytest.mark.parametrize("size", [1, 17, 100, 300])
@pytest.mark.parametrize("case", ["distinct", "repeated", "hot"])
def test_one_step_matches_the_reference(mode, size, case):
    config = Config(vector_size=size, window=3, shrink_windows=0, sample=0, ns_exponent=1, **mode)
    counts = np.arange(WORDS, 0, -1) * 10
    ids = [1, 2, 3, 9, 4, 5]
    if case == "repeated":  # The negatives are then mostly rows 0 and 9, and 9 is the target.
        ids, counts[[0, 9]] = [1, 1, 2, 9, 1, 2], 100_000
    bench = Bench(config, counts, batch_tokens=60 * (case == "hot"))
    context, target, rows, labels = ids[:3] + ids[4:], ids[3], [], []
    if config.hs:
        offsets, links = bench.tree.paths()
        path = links[offsets[target] : offsets[target + 1]].astype(int)
        rows, labels = list(WORDS + path // 2), list(path % 2)
    if config.negative:
        drawn = draw_many(alias_table(counts), 7, config.negative)
        negatives = [row for row in drawn if row != target]
        rows, labels = [*rows, target, *negatives], [*labels, 1] + [0] * len(negatives)
    before, block, alpha = bench.weights(), (context, rows, np.array(labels), config), 2e-4

    loss, examples, predictions, read, trained = bench.train(ids, 3, 4, alpha)

    assert (examples, read, trained) == (5 if config.sg else 1, 1, 1)
    assert predictions == examples * len(rows)
    assert loss == pytest.approx(reference_loss(*before, *block)[0], rel=0.01)
    by_input, by_output = reference_gradients(*before, *block)
    if not config.sg:  # As in word2vec.c and gensim, the hidden row as a whole takes the full step.
        by_input *= len(context) if config.cbow_mean else 1 / len(context)
    for old, new, gradient in zip(before, bench.weights(), (by_input, by_output), strict=True):
        # The table's sigmoid is within 0.002, which shows where a gradient's terms nearly cancel.
        np.testing.assert_allclose((old - new) / alpha, gradient, atol=0.015 * np.abs(gradient).max() + 0.002)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_batch_on_copies_of_the_hot_rows_ends_as_one_on_the_shared_rows(mode):
    counts, ids = np.random.default_rng(0).permutation(WORDS) ** 3, np.random.default_rng(1).integers(WORDS, size=500)
    shared, copied = (Bench(Config(vector_size=20, sample=0, **mode), counts, tokens) for tokens in (0, 500))
    assert 5 < len(Tuning().hot_rows(500 * counts / counts.sum())) < WORDS - 5
    for bench in (shared, copied):
        bench.train(ids, 0, len(ids), 0.025)
    for expected, found in zip(shared.weights(), copied.weights(), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.usefixtures("kernel")
def test_a_score_past_the_table_gets_the_full_gradient_and_its_true_loss():
    bench = Bench(Config(vector_size=1, sg=1, negative=1, sample=0), np.eye(WORDS, dtype=np.int64)[1])
    bench.inputs[0, 0], bench.outputs[1, 0] = 4, -5
    loss, *_ = bench.train([0, 1], 1, 2, 0.01)
    assert loss == 20
    assert bench.inputs[0, 0] == pytest.approx(4 - 0.01 * 5)


@pytest.mark.usefixtures("kernel")
def test_windows_reach_across_batches_but_not_across_sentences():
    bench = Bench(Config(sg=1, window=4, shrink_windows=0, sample=0), np.ones(WORDS, dtype=np.int64))
    ids = [*range(30), -1, 1, 2, -1, 3]
    whole = bench.train(ids, 0, len(ids), 0.01)[1]
    assert whole == 2 * (29 + 28 + 27 + 26) + 2
    assert sum(bench.train(ids, start, start + 5, 0.01)[1] for start in range(0, len(ids), 5)) == whole


@pytest.mark.usefixtures("kernel")
def test_the_radius_is_uniform():
    bench = Bench(Config(vector_size=1, sg=1, window=5, sample=0), np.ones(WORDS, dtype=np.int64))
    radii = [bench.train(range(11), 5, 6, 1e-6, seed)[1] // 2 for seed in range(5000)]
    np.testing.assert_allclose(np.bincount(radii), [0, 1000, 1000, 1000, 1000, 1000], atol=100)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("exponent", [0.75, -0.5])
def test_negatives_in_training_follow_the_noise_distribution(exponent):
    # With inputs of 1 and outputs near 0, each use of a row as a negative lowers it by alpha / 2.
    counts = np.array([0, *range(1, WORDS)]) ** 2
    bench = Bench(Config(vector_size=1, sg=1, sample=0, ns_exponent=exponent), counts, scale=0)
    bench.inputs[:, 0] = 1
    bench.train([0, 0, -1] * 100_000, 0, 300_000, 1e-8)
    uses, expected = -bench.outputs[1:, 0], counts[1:] ** exponent
    np.testing.assert_allclose(uses / uses.sum(), expected / expected.sum(), rtol=0.05, atol=2e-4)
    assert uses.sum() == pytest.approx(1_000_000 * 1e-8 / 2, rel=0.01)


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("word", [0, 1, 2])
def test_subsampling_keeps_the_expected_share(word):
    counts = np.array([9000, 900, 62] + [1] * (WORDS - 2))[:WORDS]
    ratio = 0.01 * counts.sum() / counts[word]
    *_, read, trained = Bench(Config(vector_size=1, sample=0.01), counts).train([word] * 10**5, 0, 10**5, 1e-6)
    assert trained / read == pytest.approx(min(1, ratio**0.5 + ratio), abs=0.005)
