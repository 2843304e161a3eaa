"""The epochs and the first rate, where the user gives none."""

import math
from typing import NamedTuple

import numpy as np

TRIAL_SIZES = range(5_000, 4_000_000)  # Tokens. Fewer tell nothing, and more are too slow to try.
GRAPH_EPOCHS_BY_SIZE = ((30_000, 20), (2_000_000, 1))


def epochs_for(tokens: int, table: tuple[tuple[int, int], ...]) -> int:
    """The table has (tokens, epochs), which are joined by straight lines on log scales."""
    sizes, epochs = np.log(table).T
    return round(float(np.exp(np.interp(np.log(max(tokens, 1)), sizes, epochs))))


class TextRule(NamedTuple):
    """What suits prose. Simpler data bears fewer epochs."""

    epochs_by_size: tuple[tuple[int, int], ...]
    alpha: float

    def epochs(self, tokens: int) -> int:
        return epochs_for(tokens, self.epochs_by_size)

    def rate(self, tokens: int, epochs: int) -> float:
        """`alpha`, or up to twice that to make up for a run that is short for its corpus."""
        return round(self.alpha * min(max(self.epochs(tokens) / epochs, 1), 4) ** 0.5, 3)

    def to_try(self, tokens: int) -> list[int]:
        """Numbers of epochs from 2 to the table's, each about half as many again as the last."""
        longest = self.epochs(tokens)
        return sorted({round(epochs) for epochs in np.geomspace(2, longest, 1 + round(math.log(longest / 2, 1.5)))})


SKIP_GRAM = TextRule(((5_000, 100), (60_000, 40), (1_000_000, 20), (4_000_000, 12), (15_000_000, 5)), 0.05)
# It takes one step where skip-gram takes one for each context, and so a small corpus needs more epochs.
CBOW = TextRule(((5_000, 100), (60_000, 40), (500_000, 40), (4_000_000, 12), (15_000_000, 5)), 0.05)
# An n-gram is met far more often than a word, so a lower rate suits it, and mid-sized corpora need fewer epochs.
SUBWORD_SKIP_GRAM = TextRule(((5_000, 100), (60_000, 40), (1_000_000, 15), (4_000_000, 7)), 0.035)


def for_walks(steps: int, mean_degree: float) -> tuple[int, float]:
    """A node with more edges needs more walks to see them all, and a tiny graph needs more in any case.

    Walks on a sparse graph repeat themselves, so there a high rate only adds noise.
    """
    epochs = max(min(math.ceil(mean_degree / 13), 5), epochs_for(steps, GRAPH_EPOCHS_BY_SIZE))
    return epochs, round(min(max(mean_degree / 600, 0.008), 0.025), 3)
