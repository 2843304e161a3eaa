"""The epochs and the first rate, where the user gives none."""

import math

import numpy as np

TRIAL_SIZES = range(5_000, 4_000_000)  # Tokens. Fewer tell nothing, and more are too slow to try.
# (tokens, epochs), joined by straight lines on log scales. They suit prose, and simpler data bears fewer.
EPOCHS_BY_SIZE = ((5_000, 100), (60_000, 40), (1_000_000, 20), (4_000_000, 12), (15_000_000, 5))
GRAPH_EPOCHS_BY_SIZE = ((30_000, 20), (2_000_000, 1))


def epochs_for(tokens: int, table: tuple[tuple[int, int], ...]) -> int:
    sizes, epochs = np.log(table).T
    return round(float(np.exp(np.interp(np.log(max(tokens, 1)), sizes, epochs))))


def for_text(tokens: int, epochs: int | None) -> tuple[int, float]:
    """The rate is 0.05, or up to twice that to make up for a run that is short for its corpus."""
    wanted = epochs_for(tokens, EPOCHS_BY_SIZE)
    return epochs or wanted, round(0.05 * min(max(wanted / (epochs or wanted), 1), 4) ** 0.5, 3)


def to_try(tokens: int) -> list[int]:
    """Numbers of epochs from 2 to the table's, each about half as many again as the last."""
    longest = epochs_for(tokens, EPOCHS_BY_SIZE)
    return sorted({round(epochs) for epochs in np.geomspace(2, longest, 1 + round(math.log(longest / 2, 1.5)))})


def for_walks(steps: int, mean_degree: float) -> tuple[int, float]:
    """A node with more edges needs more walks to see them all, and a tiny graph needs more in any case.

    Walks on a sparse graph repeat themselves, so there a high rate only adds noise.
    """
    epochs = max(min(math.ceil(mean_degree / 13), 5), epochs_for(steps, GRAPH_EPOCHS_BY_SIZE))
    return epochs, round(min(max(mean_degree / 600, 0.008), 0.025), 3)
