"""The page's two charts, laid out in pixels at a phone's width, so that their text never has to shrink."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cw2v._util.arrays import Array

LEFT, RIGHT, TOP, BOTTOM = 58, 328, 12, 216
MOST_POINTS = 3000


def round_ticks(low: float, high: float, least_step: float = 1e-3) -> Array:
    """A few round numbers that span the range."""
    rough = max((high - low) / 4, least_step)
    power = 10 ** np.floor(np.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = np.floor(low / step)
    return np.arange(first, max(np.ceil(high / step - 1e-9), first + 1) + 1) * step


def chart(x: Array, y: Array, x_ticks: Array, y_ticks: Array, logarithmic: bool = False) -> dict[str, Any]:
    def across(values: Array) -> Array:
        ends = x_ticks[[0, -1]]
        values, ends = (np.log(values), np.log(ends)) if logarithmic else (values, ends)
        return np.interp(values, ends, (LEFT, RIGHT)).round(1)

    def up(values: Array) -> Array:
        return np.interp(values, y_ticks[[0, -1]], (BOTTOM, TOP)).round(1)

    return {
        "box": (LEFT, RIGHT, TOP, BOTTOM),
        "points": np.column_stack([across(x), up(y)]).tolist(),
        "x_ticks": [(at, f"{tick:z,g}") for at, tick in zip(across(x_ticks), x_ticks, strict=True)],
        "y_ticks": [(at, f"{tick:zg}") for at, tick in zip(up(y_ticks), y_ticks, strict=True)],
        "logarithmic": logarithmic,
    }


def loss_chart(losses: list[float], least_loss: float) -> dict[str, Any]:
    """`losses` starts with the loss before training."""
    y_ticks, last = round_ticks(least_loss, max(losses)), len(losses) - 1
    if logarithmic := last > 100:  # Most of the fall comes in the first few epochs.
        epochs = np.unique(np.geomspace(1, last, 400).round().astype(int))
        x_ticks = 10 ** np.arange(np.ceil(np.log10(last)) + 1)
    else:
        epochs, x_ticks = np.arange(last + 1), round_ticks(0, last, least_step=1)
    floor = np.interp(least_loss, y_ticks[[0, -1]], (BOTTOM, TOP)).round(1)
    return chart(epochs, np.array(losses)[epochs], x_ticks, y_ticks, logarithmic) | {"floor": floor}


def fit_chart(blocks: Iterable[tuple[Array, Array]]) -> dict[str, Any]:
    """Predicted against observed, with one dot for all the pairs that would cover each other."""
    cells = np.zeros((201, 201), dtype=bool)
    for observed, predicted in blocks:
        cells[np.rint(observed * 200).astype(int), np.rint(predicted * 200).astype(int)] = True
    pairs = np.argwhere(cells) / 200
    if len(pairs) > MOST_POINTS:
        pairs = np.unique((pairs * 50).round(), axis=0) / 50
    ticks = round_ticks(0, pairs.max())
    return chart(pairs[:, 0], pairs[:, 1], ticks, ticks)
