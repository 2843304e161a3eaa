"""How far the kernel reuses negatives and copies hot rows. Both buy speed with noise."""

from dataclasses import dataclass, replace

import numpy as np

from cw2v._native.constants import BREAK, TILE_INPUTS
from cw2v._util.arrays import Array
from cw2v.config import Config
from cw2v.training.batches import BATCHES_EACH, Batches

STABLE_BLOCK = 0.5  # A block's inputs times the rate. They push on its outputs at once, and past this can diverge.


@dataclass(frozen=True)
class Tuning:
    widest: int = TILE_INPUTS
    """The most context words that are scored against one set of negatives."""
    noise_uses: int = 4
    """How many times a drawn negative is used."""
    batch_tokens: float = 0
    """The length of a batch, if batches work on copies of the hot rows."""
    threads: int = 1

    def hot_rows(self, visits: Array) -> Array:
        """Copying pays from about four visits in a batch. More threads make a copy staler, so then it takes more."""
        return np.flatnonzero(visits >= 2 * max(self.threads, 2))


def repeat_rate(batches: Batches, count: int, keep: Array, window: int) -> float:
    """The fraction of trained tokens whose key occurred just before in the sentence, from a few batches."""
    samples = (batches.batch(0, number, count) for number in range(0, count, -(-count // 8)))
    ids = np.concatenate([np.concatenate([ids[begin:end][:2000], [BREAK]]) for ids, begin, end in samples])
    found = np.concatenate([batches.rows, [-1]])[ids]
    kept = (found >= 0) & (np.random.default_rng(0).random(len(ids)) < keep[found])
    tokens = (np.cumsum(ids == BREAK) * len(keep) + found)[kept]
    repeated = np.zeros(len(tokens), dtype=bool)
    for distance in range(1, min(window, TILE_INPUTS // 2) + 1):
        repeated[distance:] |= tokens[distance:] == tokens[:-distance]
    return float(repeated.sum() / max(1, len(tokens)))


def tune(batches: Batches, count: int, keep: Array, config: Config, epochs: int, alpha: float, threads: int) -> Tuning:
    # With fewer batches, copies of the hot rows would be too stale; without copies, threads slow each other down.
    threads = max(1, min(threads, count, count * epochs // BATCHES_EACH))
    full = Tuning(batch_tokens=batches.tokens / count if threads > 1 else 0, threads=threads)
    # Where sentences linger on a few keys, as walks on a sparse graph do, a reused negative strikes the
    # same rows again and again. So a block is about as wide as the distance between repeats.
    if not config.negative or (repeats := repeat_rate(batches, count, keep, config.radius)) < 0.1:
        return full
    stable = max(1, int((STABLE_BLOCK / 2 + 0.001) / alpha))  # The margin is for rounding.
    return replace(full, widest=min(2 * max(2, round(0.5 / repeats)), stable), noise_uses=1)
