"""How far a network's predictions are from the counts, and why.

The causes are taken away one after another, and each is charged with the loss that goes with it:

    training    go on from the same weights, with a faster method
    size        give every word a hidden unit
    adding      let each of CBOW's inputs have any prediction, not only one that adds up its words' scores
    order       tell apart the contexts that CBOW turns into one input
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from cw2v._util.arrays import Array, row_blocks
from cw2v.exact.network import Examples, Objective, forward, run_pass
from cw2v.exact.softmax import SoftmaxWord2Vec

CLOSE = 0.02  # A softmax never reaches 0 or 1, so some difference always remains.
CLOSE_IN_ALL = 0.2
MINOR = 0.05  # A smaller share of the loss is within the error of the trial fits.
TRIAL_CELLS = 60_000_000

type Weights = tuple[Array, Array]


@dataclass(frozen=True)
class Gap:
    by_example: Array
    """The largest difference between a prediction and its observed frequency."""
    loss: float
    least_loss: float
    """The loss of predicting the observed frequencies themselves."""
    causes: dict[str, float]
    """Shares of `loss - least_loss`, largest first. "undecided" stands for "adding" if its trial was cut short."""
    clash: tuple[int, int] | None = None
    """Two examples with one input and unlike targets."""
    pooled_gap: float = 0.0
    """The largest difference that is left when such examples get the best prediction that they can share."""


def comparisons(examples: Examples, weights: Weights) -> Iterator[tuple[Array, Array]]:
    """Blocks of observed and predicted rows. Where there is nothing to learn, both are 0."""
    for rows in row_blocks(len(examples.occurrences), examples.targets.shape[1], 1 << 18):
        predicted = forward(examples.inputs[rows], *weights)[2]
        observed = examples.targets[rows].toarray().reshape(predicted.shape)
        counts = observed.any(axis=2, keepdims=True) & (examples.occurrences[rows] > 0)[:, None, None]
        yield (observed * counts).reshape(len(counts), -1), (predicted * counts).reshape(len(counts), -1)


def differences(examples: Examples, weights: Weights) -> Array:
    return np.concatenate([np.abs(seen - made).max(axis=1) for seen, made in comparisons(examples, weights)])


def matches(examples: Examples, weights: Weights) -> bool:
    """Among many words every frequency may be under `CLOSE`, so the sum of a softmax's differences counts too."""
    for seen, made in comparisons(examples, weights):
        apart = np.abs(seen - made).reshape(-1, len(weights[0]))
        if apart.max() >= CLOSE or apart.sum(axis=1).max() >= CLOSE_IN_ALL:
            return False
    return True


def pool(examples: Examples) -> tuple[Examples, Array]:
    """One example for each distinct input, with the mean of its targets, and the one that each example joined."""
    inputs = examples.inputs.sorted_indices()
    numbers: dict[bytes, int] = {}
    rows = zip(np.split(inputs.indices, inputs.indptr[1:-1]), np.split(inputs.data, inputs.indptr[1:-1]), strict=True)
    groups = np.array([numbers.setdefault(at.tobytes() + x.round(12).tobytes(), len(numbers)) for at, x in rows])
    totals = np.bincount(groups, examples.occurrences)
    means = sparse.csr_array((examples.occurrences / totals[groups].clip(1), (groups, np.arange(len(groups)))))
    return Examples(inputs[np.unique(groups, return_index=True)[1]], means @ examples.targets, totals), groups


def least_loss(examples: Examples, best: Examples, loss: str) -> float:
    """The loss on `examples` of predicting the targets of `best`: the same examples, or their pool."""

    def mean(of: Examples, function: Callable[[Array], Array]) -> float:
        cells = of.targets.tocoo()
        return float(of.occurrences[cells.row] @ function(cells.data) / of.occurrences.sum())

    if loss == "cross_entropy":
        return mean(best, lambda t: -t * np.log(t.clip(1e-300)))
    return (mean(examples, np.square) - mean(best, np.square)) / 2


def descend(evaluate: Callable[[Array], tuple[float, Array]], start: Array, cells: int) -> tuple[Array, bool]:
    """Where L-BFGS gets to, and whether it came to rest within its ration of work."""
    passes = int(np.clip(TRIAL_CELLS // (cells + 5 * len(start)), 10, 500))
    options = {"maxfun": passes, "ftol": 1e-7, "gtol": 1e-7, "maxcor": 5}
    with threadpool_limits(1):  # Waking BLAS's threads costs more than these small products.
        result = minimize(evaluate, start, jac=True, method="L-BFGS-B", options=options)
    return result.x, result.status != 1


def longer_fit(examples: Examples, loss: str, start: Weights) -> Weights:
    objective, cut = Objective(examples, loss), start[0].size

    def unpack(flat: Array) -> Weights:
        return flat[:cut].reshape(start[0].shape), flat[cut:].reshape(start[1].shape)

    def evaluate(flat: Array) -> tuple[float, Array]:
        value, *gradients = objective(*unpack(flat))
        return value, np.concatenate(gradients, axis=None)

    cells = examples.targets.shape[0] * start[1].shape[1] * (1 + len(start[1]) // 30)
    return unpack(descend(evaluate, np.concatenate(start, axis=None), cells)[0])


def widest_fit(pooled: Examples, loss: str) -> tuple[Weights, bool]:
    """CBOW with a unit for each word. Its W′ can stay the identity, which makes the cross-entropy convex."""
    count, words = pooled.targets.shape
    shares, identity = pooled.occurrences / pooled.occurrences.sum(), sparse.eye_array(words, format="csr")
    scale = (pooled.inputs.power(2).T @ shares).clip(1e-9)[:, None] ** -0.5  # Rare words then learn as fast.
    blocks = [(pooled.inputs[rows], pooled.targets[rows], shares[rows]) for rows in row_blocks(count, words, 1 << 17)]

    def evaluate(kind: str, flat: Array) -> tuple[float, Array]:
        value, weights, gradient = 0.0, scale * flat.reshape(words, words), np.zeros((words, words))
        for inputs, targets, share in blocks:
            done = run_pass(inputs, targets.toarray(), weights, identity, kind)
            value += float(share @ done.losses)
            gradient += inputs.T @ (share[:, None] * done.score_gradient)
        return value, (scale * gradient).ravel()

    flat: Array = np.zeros(words * words)
    for kind in dict.fromkeys(["cross_entropy", loss]):
        flat, rested = descend(partial(evaluate, kind), flat, count * words)
    return (scale * flat.reshape(words, words), np.eye(words)), rested


def find_gap(net: SoftmaxWord2Vec) -> Gap:
    examples, kind, weights = net.examples, net.config.loss, (net.input_weights, net.output_weights)
    objective, by_example = Objective(examples, kind), differences(examples, weights)
    loss, floor = objective(*weights)[0], least_loss(examples, examples, kind)
    if matches(examples, weights):
        return Gap(by_example, loss, floor, {})

    pooled, groups = pool(examples)
    apart = abs(examples.targets - pooled.targets[groups]).max(axis=1).toarray().ravel() * (examples.occurrences > 0)
    clash = None
    if apart.max() > 1e-9:
        first = int(apart.argmax())
        others = np.flatnonzero((groups == groups[first]) & (examples.occurrences > 0))
        unlike = abs(examples.targets[others] - examples.targets[np.full(len(others), first)]).sum(axis=1)
        clash = first, int(others[unlike.argmax()])

    unordered = widest = least_loss(examples, pooled, kind)
    longer, rested = longer_fit(examples, kind, weights), True
    if kind != "cross_entropy":  # The squared error is flat wherever a softmax is sure, even of a wrong answer.
        detour = longer_fit(examples, kind, longer_fit(examples, "cross_entropy", weights))
        longer = min(longer, detour, key=lambda fit: objective(*fit)[0])
    trained = objective(*longer)[0]
    if matches(pooled, longer):
        trained = unordered
    elif not net.config.sg:
        wide, rested = widest_fit(pooled, kind)
        if not matches(pooled, wide):
            widest = min(objective(*wide)[0], trained)
    if net.shape[1] >= net.shape[0]:
        trained = widest

    parts = {"training": loss - trained, "size": trained - widest, "order": unordered - floor}
    parts["adding" if rested else "undecided"] = widest - unordered
    shares = {cause: parts[cause] / (loss - floor) for cause in sorted(parts, key=lambda cause: -parts[cause])}
    # No setting removes these two, so they are named however small their share is.
    lasting = {"order": apart.max() >= CLOSE, "adding": widest > unordered}
    causes = {cause: share for cause, share in shares.items() if share >= MINOR or lasting.get(cause)}
    return Gap(by_example, loss, floor, causes, clash, float(apart.max()))
