"""Each kernel against a plain NumPy step, which is itself checked by numerical gradients."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from samples import MODES

from cw2v.config import Config
from cw2v.training.evidence import Rates
from cw2v.training.frequencies import RowFrequencies
from cw2v.training.plan import Plan, Schedule
from cw2v.training.spelling import Spelling
from cw2v.training.tree import Tree
from cw2v.training.tuning import Tuning
from cw2v.training.weights import padded
from cw2v.training.workers import make_kernel
from cw2v.vectors.subwords import Subwords

pytestmark = pytest.mark.usefixtures("kernel")

WORDS = 40
COUNTS = np.arange(WORDS, 0, -1) * 10
NOISE = 9  # The key of a noise table that has only one.
ALL_MODES = [*MODES, {"sg": 1, "hs": 1}, {"sg": 0, "hs": 1}, {"sg": 0, "cbow_mean": 0}]
SIGMOID_ERROR = 0.0031  # Of the kernel's table.
LOSS_ERROR = 0.032  # Relative, at the worst place in its table.


def regression(hidden, outputs, yes, no):
    """The loss and its gradients, where yes[j] and no[j] count output j's examples with each label."""
    scores = outputs @ hidden
    errors = (yes + no) / (1 + np.exp(-scores)) - yes
    loss = yes @ np.logaddexp(0, -scores) + no @ np.logaddexp(0, scores)
    return loss, errors @ outputs, np.outer(errors, hidden)


def test_the_reference_matches_numerical_gradients():
    weights, labels = np.random.default_rng(0).normal(size=(5, 3)), np.array([[1, 0, 2, 0], [0, 2.5, 1, 0]])
    numerical = np.zeros_like(weights)
    for at in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[at] = 1e-6
        up, down = (regression(each[0], each[1:], *labels)[0] for each in (weights + nudge, weights - nudge))
        numerical[at] = (up - down) / 2e-6
    np.testing.assert_allclose(np.vstack(regression(weights[0], weights[1:], *labels)[1:]), numerical, atol=1e-6)


def windows(ids, begin, end, radius):
    """Each centre that has a context, with it."""
    sentences = np.cumsum(np.array(ids) < 0)
    for at in range(begin, end):
        near = range(max(0, at - radius), min(len(ids), at + radius + 1))
        context = [ids[i] for i in near if i != at and ids[i] >= 0 and sentences[i] == sentences[at]]
        if ids[at] >= 0 and context:
            yield ids[at], context


def tally(rows):
    """Over the output rows, and then the node rows."""
    return np.bincount(rows, minlength=2 * WORDS - 1).astype(float)


class Reference:
    """The plain objective's loss and step for a batch, all at the bench's present weights, with the expected noise.

    `steps` are for a rate of 1. `slack` is how far they would move if every sigmoid were off by 1.
    `terms` counts what is added to each row, since each addition rounds.
    """

    def __init__(self, bench, ids, begin, end):
        self.before, config = bench.weights(), bench.config
        self.steps, self.slack, self.terms = ([np.zeros_like(each) for each in self.before] for _ in range(3))
        self.loss = self.examples = self.predictions = 0
        noise, (offsets, links) = config.negative * np.pad(bench.noise, (0, WORDS - 1)), bench.tree.paths()
        for centre, context in windows(ids, begin, end, config.radius):
            path = links[offsets[centre] : offsets[centre + 1]].astype(int)[: None if config.hs else 0]
            yes, no = (tally(WORDS + path[path % 2 == label] // 2) for label in (1, 0))
            examples = len(context) if config.sg else 1
            self.examples += examples
            self.predictions += examples * (len(path) + config.negative + bool(config.negative))
            if config.sg:
                for word, times in Counter(context).items():
                    self.add([word], yes, no, times=times)
                if config.negative:
                    self.add([centre], tally(context), len(context) * noise)
            else:
                target = tally([centre]) * bool(config.negative)
                self.add(context, yes + target, no + noise * (1 - target), config.cbow_mean)
        for i, rates in enumerate(np.split(bench.rates[:, None], [WORDS])):
            self.steps[i] *= rates
            self.slack[i] *= rates
            self.terms[i] *= rates > 0

    def add(self, words, yes, no, is_mean=True, times=1):
        # As in word2vec.c and gensim, the hidden row as a whole takes the full step.
        (inputs, outputs), share = self.before, 1 if is_mean else 1 / len(words)
        np.add.at(self.terms[0], words, times * (2 + (yes + no).sum() // 40))
        hidden, yes, no = inputs[words].mean(axis=0) / share, times * yes, times * no
        loss, by_hidden, by_outputs = regression(hidden, outputs, yes, no)
        self.loss += loss
        np.add.at(self.steps[0], words, -share * by_hidden)
        np.add.at(self.slack[0], words, share * (yes + no) @ np.abs(outputs))
        self.steps[1] -= by_outputs
        self.slack[1] += np.outer(yes + no, np.abs(hidden))
        self.terms[1] += (yes + no)[:, None]


class Bench:
    """A kernel over random weights. `weights()` stacks the output and the node rows."""

    def __init__(self, config, counts=COUNTS, batch_tokens=0, scale=1.0, noise_key=None, weight=1, has_rates=False):
        self.config, self.size = config, config.vector_size
        self.rates = np.resize(np.float32([0.3, 1, 0, 0.7, 0.05, 0.5, 0.9] if has_rates else 1), 3 * WORDS - 1)
        rates = Rates(*np.split(self.rates, [WORDS, 2 * WORDS])) if has_rates else Rates()
        self.tree, random = Tree.huffman(counts), np.random.default_rng(self.size)
        self.inputs, self.outputs, self.nodes = (padded(None, rows, self.size) for rows in (WORDS, WORDS, WORDS - 1))
        for matrix in (self.inputs, self.outputs, self.nodes):
            matrix[:, : self.size] = random.uniform(-scale, scale, (len(matrix), self.size)) / self.size**0.25
        matrices = self.inputs, self.outputs if config.negative else None, self.nodes if config.hs else None
        plan = Plan(Schedule(0.025, 0, 1), 1, 1, 1, 1, rates, tuning=Tuning(weight, batch_tokens))
        frequencies = RowFrequencies.expected(counts, counts, config, self.tree)
        if noise_key is not None:
            frequencies = replace(frequencies, noise=np.eye(WORDS)[noise_key])
        self.noise, self.made_from = frequencies.noise, (matrices, frequencies, plan)
        self.kernel = make_kernel(matrices, frequencies, np.arange(WORDS, dtype=np.int32), plan, config)

    def weights(self):
        outputs = np.concatenate([self.outputs, self.nodes])
        assert not self.inputs[:, self.size :].any()
        assert not outputs[:, self.size :].any()
        return self.inputs[:, : self.size].astype(float), outputs[:, : self.size].astype(float)

    def train(self, ids, begin, end, alpha, seed=7):
        return self.kernel.train(np.array([*ids, -1], dtype=np.int32), begin, end, alpha, alpha, seed)[:5]


def fixed(**settings):
    """Settings under which only the negatives are random."""
    return Config(shrink_windows=0, sample=0, **settings)


def assert_matches_the_reference(bench, ids, begin, end, alpha=5e-5):
    """The rate must be so low that the order of the steps does not matter."""
    expected, tokens = Reference(bench, ids, begin, end), sum(each >= 0 for each in ids[begin:end])
    loss, *counts = bench.train(ids, begin, end, alpha)
    assert counts == [expected.examples, expected.predictions, tokens, tokens]
    assert loss == pytest.approx(expected.loss, rel=LOSS_ERROR)
    for old, new, step, slack, terms in zip(
        expected.before, bench.weights(), expected.steps, expected.slack, expected.terms, strict=True
    ):
        rounding = terms * np.spacing(np.abs(old), dtype=np.float32) / alpha
        excess = np.abs((new - old) / alpha - step) - 2 * SIGMOID_ERROR * slack.max(axis=1, keepdims=True) - rounding
        assert np.flatnonzero(~(excess <= 0).all(axis=1)).tolist() == []


@pytest.fixture
def baselines(monkeypatch):
    """Gives them to keys as common as those of a tiny vocabulary."""
    monkeypatch.setattr("cw2v.training.frequencies.COMMONEST_BASELINE", 2)


@pytest.mark.parametrize("mode", ALL_MODES, ids=str)
@pytest.mark.parametrize("size", [1, 17, 100, 300])
@pytest.mark.parametrize("case", ["distinct", "repeated", "hot", "rates", "hot with rates"])
def test_a_step_matches_the_reference(mode, size, case):
    ids = [1, 1, 2, NOISE, 1, 1, 2, NOISE] if case == "repeated" else [1, 2, 3, 30, 4, 5, 6, 7]
    options = {"batch_tokens": 100 if "hot" in case else 0, "has_rates": "rates" in case}
    for begin, end in [(3, 4), (3, 5), (0, 2), (5, 8)]:
        bench = Bench(fixed(vector_size=size, window=3, **mode), noise_key=NOISE, **options)
        assert_matches_the_reference(bench, ids, begin, end)


@pytest.mark.usefixtures("baselines")
@pytest.mark.parametrize("mode", ALL_MODES, ids=str)
@pytest.mark.parametrize(
    ("size", "window", "batch_tokens"), [(1, 1, 0), (17, 3, 3000), (100, "all", 0), (300, 2, 3000)]
)
def test_a_step_with_subwords_matches_the_reference(mode, size, window, batch_tokens, monkeypatch):
    """Each of a word's parts takes the whole step of their mean, at its own rate."""
    monkeypatch.setattr("cw2v.vectors.subwords.SMALL_VOCABULARY", 0)
    keys = ["x", *(f"word{i}" + "abcdefghij" * (i % 4) for i in range(1, WORDS))]
    spelling = Spelling(Subwords(3, 6, 500, np.zeros((0, size), np.float32), np.zeros(0, int)), keys, [])
    uses = np.array([spelling.totals(word) for word in np.eye(WORDS)])
    assert uses.sum(axis=1).max() > 64 > (spelling.divisors - uses.sum(axis=1)).max() > 0  # Long, and not all stored.
    config, parts = fixed(vector_size=size, window=window, **mode), padded(None, spelling.row_count, size)
    bench = Bench(config, batch_tokens=batch_tokens, noise_key=NOISE, weight=2.5 if size == 17 and mode["sg"] else 1)
    parts[:, :size] = np.random.default_rng(0).uniform(-2, 2, (len(parts), size)) / size**0.25
    bench.inputs[:] = uses @ parts / spelling.divisors[:, None]
    ids = [1, 2, 3, 0, 7, 2, 2, 11, 4, 5, 6, 15, 8, 9, -1, 20, -1, 21, 23, 2]
    expected, before, alpha = Reference(bench, ids, 1, 19), parts.astype(float), 2e-5
    (_, *outputs), frequencies, plan = bench.made_from
    rates = np.resize(np.float32([1, 0.5, 0, 0.9]), len(parts))
    plan, frequencies = replace(plan, rates=Rates(rates)), replace(frequencies, spelling=spelling)
    bench.kernel = make_kernel([parts, *outputs], frequencies, np.arange(WORDS), plan, config)
    assert bench.train(ids, 1, 19, alpha)[0] == pytest.approx(expected.loss, rel=LOSS_ERROR)
    steps, slack, terms = (
        rates[:, None] * uses.T @ each[0] for each in (expected.steps, expected.slack, expected.terms)
    )
    allowed = 2 * SIGMOID_ERROR * slack.max(axis=1, keepdims=True) + 2 * terms * np.spacing(np.float32(2)) / alpha
    assert (np.abs((parts - before)[:, :size] / alpha - steps) <= allowed).all()
    assert np.abs(steps).max() > 3 * np.median(allowed)
    moved = (bench.weights()[1] - expected.before[1]) / alpha
    allowed = 2 * SIGMOID_ERROR * expected.slack[1].max(axis=1, keepdims=True)
    assert (np.abs(moved - expected.steps[1]) <= allowed + expected.terms[1] * np.spacing(np.float32(1)) / alpha).all()


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_step_matches_the_reference_at_every_number_of_vectors_in_a_row(mode):
    for size in range(8, 250, 8):
        bench = Bench(fixed(vector_size=size, window=2, **mode), noise_key=NOISE)
        assert_matches_the_reference(bench, [1, 2, 3, 4], 0, 3)


@pytest.mark.parametrize("mode", [{"sg": 1}, {"sg": 0}, {"sg": 1, "hs": 1}], ids=str)
@pytest.mark.parametrize(
    ("window", "negative"), [(1, 1), (1, 64), (2, 3), (2, 4), (5, 8), (10, 2), (1, 130), (22, 1), (50, 2), ("all", 1)]
)
def test_a_step_matches_the_reference_at_any_window_and_number_of_negatives(mode, window, negative):
    bench = Bench(fixed(vector_size=17, window=window, negative=negative, **mode), noise_key=NOISE)
    assert_matches_the_reference(bench, [i % WORDS for i in range(110)], 50, 53, alpha=2e-5)


@pytest.mark.parametrize("mode", ALL_MODES, ids=str)
def test_sentences_of_one_to_three_tokens_match_the_reference(mode):
    ids = [1, -1, 2, 3, -1, -1, 4, -1, 5, 6, 7, -1, 8, 8, -1, 10]
    for begin, end in [(0, len(ids)), (0, 1), (3, 9), (9, 13)]:
        assert_matches_the_reference(Bench(fixed(vector_size=17, **mode), noise_key=NOISE), ids, begin, end)


@pytest.mark.parametrize("mode", ALL_MODES[:-1], ids=str)
@pytest.mark.parametrize(("window", "negative"), [(1, 1), (5, 5), (21, 3), (22, 1), (3, 1000), (100, 63), ("all", 2)])
def test_every_example_of_a_batch_is_trained_once(mode, window, negative):
    # With a column for each input, and outputs of 0, an output's step counts its examples with each input.
    config = fixed(vector_size=WORDS, window=window, **mode | {"negative": negative if mode.get("negative", 1) else 0})
    bench, alpha = Bench(config, noise_key=NOISE, scale=0), 1e-12
    bench.inputs[:, :WORDS] = np.eye(WORDS)
    ids = [each for length in (1, 2, 45, 3, 130) for each in (*(10 + np.arange(length) * 7 % 30), -1)]
    expected = Reference(bench, ids, 0, len(ids))
    bench.train(ids, 0, len(ids), alpha)
    np.testing.assert_allclose(bench.weights()[1] / alpha, expected.steps[1], rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("alpha", [0.3, 2, 50])
def test_a_block_that_is_cut_for_its_rate_keeps_its_examples(sg, alpha):
    # Rows of 0 stay so, whatever the rate, and the loss counts the examples.
    bench = Bench(fixed(vector_size=1, window=3, negative=12, sg=sg), noise_key=NOISE, scale=0)
    expected = Reference(bench, ids := [1, 2, 3, 4, 5, 6, 7, 8], 3, 5)
    loss, *_ = bench.train(ids, 3, 5, alpha)
    assert loss == pytest.approx(expected.loss, rel=1e-4)


@pytest.mark.parametrize("negative", [21, 42])
def test_cbow_takes_no_extra_negative_at_the_rate_where_a_block_is_first_cut(negative):
    bench = Bench(fixed(vector_size=1, sg=0, negative=negative), noise_key=NOISE, scale=0)
    loss, *_ = bench.train([1, 2], 0, 1, 3 / negative)
    assert loss == pytest.approx((1 + negative) * np.log(2), rel=1e-4)


@pytest.mark.parametrize("sg", [0, 1])
def test_a_path_longer_than_a_block_matches_the_reference(sg, monkeypatch):
    monkeypatch.setitem(globals(), "WORDS", 60)
    bench = Bench(fixed(vector_size=17, sg=sg, hs=1, negative=0), 2 ** np.arange(WORDS)[::-1])
    assert np.diff(bench.tree.paths()[0])[-1] == WORDS - 1
    assert_matches_the_reference(bench, [1, 59, 50, 2], 1, 3)


@pytest.mark.usefixtures("baselines")
@pytest.mark.parametrize("size", [1, 17, 100, 300])
def test_heavy_negatives_of_one_key_match_the_reference(size):
    bench = Bench(fixed(vector_size=size, window=3, sg=1), noise_key=NOISE, weight=2.5)
    assert_matches_the_reference(bench, [1, 2, 3, 4, 5, 6], 0, 5)


def many_steps(weight, draws=6000, alpha=1e-4):
    """The reference for three skip-gram centres, and the kernel's losses and steps from the same start."""
    bench, ids = Bench(fixed(vector_size=6, window=2, sg=1), weight=weight, scale=0.5), [1, 20, 3, 35, 5]
    bench.inputs[:, 0], bench.outputs[:, 0] = 1.25, -1.25  # As after training, a negative's sigmoid is near 1/6.
    expected, start = Reference(bench, ids, 0, 3), (bench.inputs.copy(), bench.outputs.copy())
    losses, steps = [], []
    for seed in range(draws):
        losses.append(bench.train(ids, 0, 3, alpha, seed)[0])
        steps.append(np.vstack([bench.inputs - start[0], bench.outputs - start[1]])[:, :6] / alpha)
        bench.inputs[:], bench.outputs[:] = start
    return expected, np.array(losses), np.array(steps, dtype=float)


@pytest.mark.usefixtures("baselines")
@pytest.mark.parametrize("weight", [1, 1.7, 2.5, 5])
def test_the_mean_skip_gram_step_is_the_plain_gradient(weight):
    expected, _, steps = many_steps(weight)
    step, slack = (np.vstack(each)[: 2 * WORDS] for each in (expected.steps, expected.slack))
    chance = 4.5 * steps.std(axis=0) / len(steps) ** 0.5
    assert chance.max() < 0.03 * np.abs(step).max()  # Or the draws are too few to show a bias.
    assert (np.abs(steps.mean(axis=0) - step) <= chance + SIGMOID_ERROR * slack).all()


@pytest.mark.usefixtures("baselines")
@pytest.mark.parametrize("weight", [1, 1.7, 5])
def test_the_mean_loss_is_the_plain_objectives(weight):
    expected, losses, _ = many_steps(weight, draws=1000)
    assert losses.mean() == pytest.approx(expected.loss, rel=0.01)


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("scale", [1, 3])
def test_the_loss_of_many_examples_is_within_a_hundredth(mode, scale):
    bench, ids = Bench(fixed(vector_size=17, **mode), noise_key=NOISE, scale=scale), list(range(WORDS))
    expected = Reference(bench, ids, 0, WORDS)
    assert bench.train(ids, 0, WORDS, 1e-9)[0] == pytest.approx(expected.loss, rel=0.01)


def test_baselines_take_most_of_the_noise_out_of_an_inputs_step(monkeypatch):
    variances = []
    for commonest in (0, 2):
        monkeypatch.setattr("cw2v.training.frequencies.COMMONEST_BASELINE", commonest)
        variances.append(many_steps(2.5, draws=300)[2][:, :WORDS, 1:].var(axis=0).sum())
    assert variances[1] < variances[0] / 2


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("size", [1, 17, 100, 300])
def test_an_inputs_change_is_clipped_in_length_and_keeps_its_direction(mode, size):
    bench = Bench(fixed(vector_size=size, **mode), noise_key=NOISE, scale=1000)
    bench.inputs[:] = 0
    step = Reference(bench, [1, 2], 0, 1).steps[0]
    assert 0.025 * np.linalg.norm(step) > 1
    bench.train([1, 2], 0, 1, 0.025)
    np.testing.assert_allclose(bench.weights()[0], 0.5 * step / np.linalg.norm(step), atol=1e-4)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_a_batch_on_copies_of_the_hot_rows_ends_as_one_on_the_shared_rows(mode):
    counts, ids = np.random.default_rng(0).permutation(WORDS) ** 3, np.random.default_rng(1).integers(WORDS, size=500)
    shared, copied = (Bench(Config(vector_size=20, sample=0, **mode), counts, tokens) for tokens in (0, 500))
    assert 5 < len(Tuning().hot_rows(500 * counts / counts.sum())) < WORDS - 5
    for bench in (shared, copied):
        bench.train(ids, 0, len(ids), 0.025)
    for expected, found in zip(shared.weights(), copied.weights(), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_score_past_the_table_gets_the_full_gradient_and_its_true_loss():
    bench = Bench(fixed(vector_size=1, sg=1, negative=1), noise_key=NOISE)
    bench.inputs[0, 0], bench.outputs[1, 0], bench.outputs[NOISE, 0] = 4, -5, -3
    loss, *_ = bench.train([0, 1], 0, 1, 0.01)
    assert loss == pytest.approx(20)
    assert bench.inputs[0, 0] == pytest.approx(4 - 0.01 * 5)
    assert bench.outputs[[1, NOISE], 0] == pytest.approx([-5 + 0.01 * 4, -3])


def test_windows_reach_across_batches_but_not_across_sentences():
    bench = Bench(Config(sg=1, window=4, shrink_windows=0, sample=0), np.ones(WORDS, dtype=np.int64))
    ids = [*range(30), -1, 1, 2, -1, 3]
    whole = bench.train(ids, 0, len(ids), 0.01)[1]
    assert whole == 2 * (29 + 28 + 27 + 26) + 2
    assert sum(bench.train(ids, start, start + 5, 0.01)[1] for start in range(0, len(ids), 5)) == whole


def test_the_radius_is_uniform():
    bench = Bench(Config(vector_size=1, sg=1, window=5, sample=0), np.ones(WORDS, dtype=np.int64))
    radii = [bench.train(range(11), 5, 6, 1e-6, seed)[1] // 2 for seed in range(5000)]
    np.testing.assert_allclose(np.bincount(radii), [0, 1000, 1000, 1000, 1000, 1000], atol=100)


@pytest.mark.parametrize("exponent", [0.75, -0.5])
@pytest.mark.parametrize(("sg", "weight"), [(1, 1), (1, 1.7), (0, 1)])
def test_negatives_in_training_follow_the_noise_distribution(exponent, sg, weight):
    # With inputs of 1 and outputs near 0, each use of a row as a negative lowers it by alpha / 2.
    counts = np.array([0, *range(1, WORDS)]) ** 2
    bench = Bench(Config(vector_size=1, sg=sg, sample=0, ns_exponent=exponent), counts, scale=0, weight=weight)
    ids, uses, expected = [0, 0, -1] * 100_000, np.zeros(WORDS - 1), counts[1:] ** exponent
    for seed in range(4):
        bench.inputs[:, 0], bench.outputs[:] = 1, 0
        bench.train(ids, 0, len(ids), 1e-8, seed)
        uses -= bench.outputs[1:, 0] / 4
    np.testing.assert_allclose(uses / uses.sum(), expected / expected.sum(), rtol=0.05, atol=2e-4)
    assert uses.sum() == pytest.approx(1_000_000 * 1e-8 / 2, rel=0.01)


@pytest.mark.parametrize("word", [0, 1, 2])
def test_subsampling_keeps_the_expected_share(word):
    counts = np.array([9000, 900, 62] + [1] * (WORDS - 2))[:WORDS]
    ratio = 0.01 * counts.sum() / counts[word]
    *_, read, trained = Bench(Config(vector_size=1, sample=0.01), counts).train([word] * 10**5, 0, 10**5, 1e-6)
    assert trained / read == pytest.approx(min(1, ratio**0.5 + ratio), abs=0.005)
