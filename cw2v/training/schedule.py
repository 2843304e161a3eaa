"""How long and how fast to learn."""

import math
from dataclasses import dataclass

import numpy as np

# (tokens, epochs), joined by straight lines on log scales.
EPOCHS_BY_SIZE = ((5_000, 100), (60_000, 40), (1_000_000, 20), (4_000_000, 12), (15_000_000, 5))
GRAPH_EPOCHS_BY_SIZE = ((30_000, 20), (2_000_000, 1))


def epochs_for(tokens: int, table: tuple[tuple[int, int], ...]) -> int:
    sizes, epochs = np.log(table).T
    return round(float(np.exp(np.interp(np.log(max(tokens, 1)), sizes, epochs))))


def default_epochs(tokens: int) -> int:
    return epochs_for(tokens, EPOCHS_BY_SIZE)


def default_graph_epochs(nodes: int, mean_degree: float, steps_per_node: int) -> int:
    """A node with more edges needs more walks to see them all, and a tiny graph needs more in any case."""
    by_edges = min(math.ceil(mean_degree / 33), 3)
    return max(by_edges, epochs_for(nodes * steps_per_node, GRAPH_EPOCHS_BY_SIZE))


def default_graph_alpha(mean_degree: float) -> float:
    """Walks on a sparse graph repeat themselves, so there a high rate only adds noise."""
    return round(min(max(mean_degree / 600, 0.008), 0.025), 3)


def default_alpha(epochs: int, wanted_epochs: int) -> float:
    """0.05, or up to twice that to make up for a run that is short for its corpus."""
    return round(0.05 * min(max(wanted_epochs / epochs, 1), 4) ** 0.5, 3)


@dataclass(frozen=True)
class Schedule:
    """A learning rate that falls linearly over some epochs."""

    alpha: float
    min_alpha: float
    epochs: int
    first_epoch: int = 0
    """Epochs that the model has had already. Later ones get other random numbers."""

    def rate(self, epochs_done: float) -> float:
        last = min(self.min_alpha, self.alpha)
        return self.alpha + (last - self.alpha) * epochs_done / self.epochs
