"""The probabilities of keeping a token and of drawing it as noise, and so how often each row is visited."""

from dataclasses import dataclass

import numpy as np

from cw2v._util.arrays import Array
from cw2v.config import USUAL_SAMPLE, Config
from cw2v.training.spelling import Spelling
from cw2v.training.tree import Tree

COMMONEST_BASELINE = 1 / 500  # Of the noise. A commoner key moves too fast within a batch, and gets no baseline.


def sample_for(counts: Array, given: float | None) -> float:
    """A large corpus gains from harder thinning, but only of keys that stand out, and if they are not most of it."""
    if given is not None:
        return given
    lowest = max(1700 / max(1, counts.sum()), 5 / max(1, int(np.count_nonzero(counts))), 1e-4)
    if lowest >= USUAL_SAMPLE:
        return USUAL_SAMPLE
    chosen = float(f"{lowest:.2g}")
    kept, usual = (keep_probabilities(counts, sample) @ counts for sample in (chosen, USUAL_SAMPLE))
    return chosen if kept >= 0.6 * usual else USUAL_SAMPLE


def keep_probabilities(counts: Array, sample: float | None) -> Array:
    """sqrt(t / f) + t / f, at most 1, for a key of frequency f and the threshold t."""
    if not (sample := sample_for(counts, sample)):
        return np.ones(len(counts))
    # As in gensim, a `sample` of 1 or more is a count, and thinning starts at 6.85 times it.
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    ratio = threshold / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1)


def noise_probabilities(counts: Array, exponent: float) -> Array:
    """In proportion to count ** exponent. A key that has never occurred is never drawn."""
    logs = np.where(counts > 0, exponent * np.log(np.maximum(counts, 1)), -np.inf)
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def token_table(rows: Array, keep: Array) -> Array:
    """For each id of a corpus, its row and a 31-bit threshold for keeping it. Entry 0 is for BREAK."""
    table = np.zeros((len(rows) + 1, 2), dtype=np.uint32)
    known = np.flatnonzero(rows >= 0)
    table[known + 1, 0] = rows[known]
    table[known + 1, 1] = np.ceil(keep[rows[known]] * 2.0**31)
    return table


@dataclass(frozen=True)
class RowFrequencies:
    """For each key: the chances that it is kept and drawn as noise, and its trained tokens for each token read."""

    keep: Array
    noise: Array
    trained: Array
    negative: int
    tree: Tree | None
    spelling: Spelling | None = None

    @classmethod
    def expected(cls, counts: Array, in_run: Array, config: Config, tree: Tree | None) -> RowFrequencies:
        """`counts` are those of all the data that the model has seen, and `in_run` those of the data to train on."""
        keep, noise = keep_probabilities(counts, config.sample), noise_probabilities(counts, config.ns_exponent)
        return cls(keep, noise, in_run * keep / in_run.sum(), config.negative, tree if config.hs else None)

    def visits(self, tokens: float, noise_uses: int = 1) -> tuple[Array, Array, Array]:
        """How often each row of the input, output and node weights is fetched while so many tokens are read."""
        inputs = self.trained * tokens
        outputs = inputs + self.noise * (inputs.sum() * self.negative / noise_uses)
        nodes = self.tree.node_totals(inputs) if self.tree else np.zeros(0)
        return self.spelling.totals(inputs) if self.spelling else inputs, outputs, nodes

    def baselines(self) -> Array:
        """The sigmoid that each key is expected to have as a negative, up to a factor; see the kernel's noise.pxi."""
        target = self.trained / self.trained.sum()
        expected = target / np.maximum(target + self.negative * self.noise, 1e-30)
        return np.where(self.noise < COMMONEST_BASELINE, expected, 0).astype(np.float32)
