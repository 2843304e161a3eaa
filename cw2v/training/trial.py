"""Chooses how many epochs a small corpus bears, by one trial run that is scored on held-out sentences.

The trial keeps the first rate, where a real run's falls to nothing. So by half of the longest run it has moved as far
as that run would, and it passes the state of each shorter one on its way. It has one thread, so the seed decides.
"""

from collections.abc import Generator
from contextlib import closing, suppress

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array
from cw2v.config import Config
from cw2v.errors import DivergenceError
from cw2v.training.batches import SHORT_BATCH, Batches
from cw2v.training.frequencies import RowFrequencies, keep_probabilities
from cw2v.training.held_out import HeldOutScore, split
from cw2v.training.plan import Cursor, Plan, Schedule
from cw2v.training.weights import Weights
from cw2v.training.workers import Workers, make_kernel
from cw2v.vectors.matrix import Matrix

# Parts of the best gain: what is as good, what shows that the longest run does harm, and what ends the trial.
NEAR_BEST, HARM, PAST_THE_PEAK = 0.03, 0.05, 0.15
MOST_WORK = 5e10  # A second or two for an epoch. A trial shows no progress, and saves no checkpoint.
ERRORS = 2  # Standard errors, past which a fall is not chance.


def choose_epochs(stream: Array, counts: Array, config: Config, candidates: list[Schedule]) -> int | None:
    """`stream` has rows and BREAKs, and `counts` an entry for each row. `candidates` go from short to long.

    The longest stands unless it is shown to be worse than another. None means that there could be no trial.
    """
    if work(stream, config) > MOST_WORK:
        return None
    rows = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ids = np.full(len(counts) + 1, BREAK, dtype=np.int32)
    ids[rows] = np.arange(len(rows))
    random, gains = np.random.default_rng([config.seed, 3]), list[Array]()
    (trained, held), counts = split(ids[stream], random), counts[rows]
    keep = keep_probabilities(counts, config.sample)
    if not (score := HeldOutScore(trained, held, keep, config.radius, random)).is_possible:
        return None
    # If it diverges, the real run will say so.
    with suppress(DivergenceError), closing(stages(trained, counts, config, candidates)) as trial:
        for vectors in trial:
            gains.append(score.gains(vectors))
            if has_fallen(gains, PAST_THE_PEAK):
                break
    if not gains or not has_fallen(gains, HARM):
        return candidates[-1].epochs
    means = np.mean(gains, axis=1)
    near_best = np.flatnonzero(means >= (1 - NEAR_BEST) * means.max())
    return candidates[near_best[len(near_best) // 2]].epochs


def work(stream: Array, config: Config) -> float:
    """About the multiplications in an epoch."""
    lengths = np.diff(np.flatnonzero(stream == BREAK), prepend=-1, append=len(stream)) - 1.0
    pairs = lengths @ np.minimum(lengths, config.radius + 1)
    return float(pairs) * (1 + config.negative + 10 * config.hs) * config.vector_size


def has_fallen(gains: list[Array], part: float) -> bool:
    """Whether the last stage is below the best by this part of its gain, and by more than chance would explain."""
    best = max(gains, key=np.mean)
    fall = best - gains[-1]
    return bool(best.mean() > 0 and fall.mean() > max(part * best.mean(), ERRORS * fall.std() / len(fall) ** 0.5))


def stages(stream: Array, counts: Array, config: Config, candidates: list[Schedule]) -> Generator[Array]:
    """Train, and give the vectors each time that they have moved as far as a candidate's run would move them."""
    weights, longest = Weights(Matrix(np.empty((0, config.vector_size)))), candidates[-1]
    weights.add_random_rows(len(counts), config.seed)
    batches = Batches(stream, np.arange(len(counts)), counts, len(stream), lambda: 0)
    count = batches.count(min(SHORT_BATCH, len(stream) // 8))
    plan = Plan(Schedule(longest.alpha, longest.alpha, longest.epochs), SHORT_BATCH, count, 1, 1, batches=count)
    with weights.in_kernel_layout(counts, config) as matrices:
        frequencies, done = RowFrequencies.expected(counts, counts, config, weights.tree), 0
        kernel = make_kernel(matrices, frequencies, batches.rows, plan, config)
        with Workers(kernel, batches, plan, (config.seed, 0)) as workers:
            for run in candidates:
                while (left := round(count * run.epochs * run.rate(run.epochs / 2) / longest.alpha) - done) > 0:
                    epoch, start = divmod(done, count)
                    workers.advance(Cursor(epoch, start), end := min(count, start + left))
                    done += end - start
                yield weights.inputs.array
