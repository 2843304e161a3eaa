"""What the kernel may do to buy speed with noise: take fewer, heavier negatives, and copy hot rows."""

from dataclasses import dataclass

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array
from cw2v.config import Config
from cw2v.training.batches import BATCHES_EACH, Batches

HEAVIEST_STEP = 0.0625  # A negative's weight times the first rate. Past it, analogies suffer.
PAIRS_FOR_WEIGHT = 1700  # The (centre, context) pairs of a key that average out a unit of weight's noise.


@dataclass(frozen=True)
class Tuning:
    negative_weight: float = 1
    """Skip-gram takes that many times fewer negatives."""
    batch_tokens: float = 0
    """The length of a batch, if batches work on copies of the hot rows."""
    threads: int = 1

    def hot_rows(self, visits: Array) -> Array:
        """Copying pays from about four visits in a batch. More threads make a copy staler, so then it takes more."""
        return np.flatnonzero(visits >= 2 * max(self.threads, 2))


def mean_contexts(batches: Batches, count: int, kept: float, config: Config) -> float:
    """About how many contexts a trained token has: a window's, or fewer if the sentences in a few batches are short."""
    samples = [batches.batch(0, number, count) for number in range(0, count, -(-count // 4))]
    ids = np.concatenate([ids[begin:end] for ids, begin, end in samples])
    breaks = int(np.count_nonzero(ids == BREAK))
    sentence = kept * (len(ids) - breaks) / max(1, breaks)
    return max(0, min(config.radius + 1 if config.shrink_windows else 2 * config.radius, sentence - 1))


def negative_weight(config: Config, alpha: float, pairs_for_a_key: float) -> float:
    """As heavy as the rate allows, unless the run is too short."""
    return max(1, min(HEAVIEST_STEP / alpha, pairs_for_a_key / PAIRS_FOR_WEIGHT, config.negative)) if config.sg else 1


def thread_limit(threads: int, batches: int, epochs: int) -> int:
    """With fewer batches, copies of the hot rows would be too stale; without copies, threads slow each other down."""
    return max(1, min(threads, batches, batches * epochs // BATCHES_EACH))
