"""How much the kernel may share, in a window and between threads. Sharing buys speed with noise."""

from dataclasses import dataclass, replace

import numpy as np

from cw2v.arrays import Array
from cw2v.config import Config
from cw2v.corpus.stream import BREAK
from cw2v.training.schedule import Schedule
from cw2v.training.sources import BATCHES_EACH, Source

MOST_SHARERS = 20


@dataclass(frozen=True)
class Sharing:
    widest: int = MOST_SHARERS
    """The most context words that share one set of negatives."""
    noise_uses: int = 4
    """How many times a drawn negative is used."""
    private_tokens: float = 0
    """The length of a batch, if batches work on copies of the hot rows."""
    threads: int = 1

    def hot_row_count(self, visits: Array) -> int:
        """How many of the first rows to copy, given their visits in a batch. Rows are in order of frequency.

        Copying pays from about four visits. More threads make a copy staler, so then only hotter rows get one.
        """
        cold = visits < 2 * max(self.threads, 2)
        return int(cold.argmax()) if cold.any() else len(visits)


def repeat_rate(source: Source, batches: int, rows: Array, keep: Array, window: int) -> float:
    """The share of trained tokens whose key occurred just before in the sentence, from a few batches."""
    samples = (source.batch(0, number, batches) for number in range(0, batches, -(-batches // 8)))
    ids = np.concatenate([np.concatenate([ids[begin:end][:2000], [BREAK]]) for ids, begin, end in samples])
    found = np.concatenate([rows, [-1]])[ids]
    kept = (found >= 0) & (np.random.default_rng(0).random(len(ids)) < keep[found])
    tokens = (np.cumsum(ids == BREAK) * len(keep) + found)[kept]
    repeated = np.zeros(len(tokens), dtype=bool)
    for distance in range(1, min(window, MOST_SHARERS // 2) + 1):
        repeated[distance:] |= tokens[distance:] == tokens[:-distance]
    return float(repeated.sum() / max(1, len(tokens)))


def choose_sharing(
    source: Source, batches: int, rows: Array, keep: Array, config: Config, schedule: Schedule, threads: int
) -> Sharing:
    # With fewer batches, copies of the hot rows would be too stale; without copies, threads slow each other down.
    threads = max(1, min(threads, batches, batches * schedule.epochs // BATCHES_EACH))
    private_tokens = source.tokens / batches if threads > 1 else 0
    full = Sharing(private_tokens=private_tokens, threads=threads)
    if not config.negative:
        return full
    # Where sentences linger on a few keys, as walks on a sparse graph do, a shared negative strikes the
    # same rows again and again. So a block is about as wide as the distance between repeats.
    repeats = repeat_rate(source, batches, rows, keep, config.radius)
    if repeats < 0.1:
        return full
    stable = max(1, int(0.251 / schedule.alpha))  # Half of what the kernel allows where keys differ.
    return replace(full, widest=min(2 * max(2, round(0.5 / repeats)), stable), noise_uses=1)
