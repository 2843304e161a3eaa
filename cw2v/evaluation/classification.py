"""Multi-label node classification, by the protocol of the DeepWalk and node2vec papers."""

from typing import Any, NamedTuple

import numpy as np

from cw2v._util.arrays import Array
from cw2v._util.extras import needs_extra


class ClassificationScore(NamedTuple):
    micro_f1: float
    macro_f1: float
    coverage: float
    """The share of the labelled keys that have a vector."""


def check_fraction(name: str, fraction: float) -> None:
    if not 0 < fraction < 1:
        raise ValueError(f"{name} must be between 0 and 1, not {fraction}")


def classifier() -> Any:
    """L2 logistic regression, with C = 1."""
    with needs_extra("graph"):
        from sklearn.linear_model import LogisticRegression
    return LogisticRegression(max_iter=1000)


def logistic_scores(train: Array, truth: Array, test: Array) -> Array:
    """The log odds of each test row."""
    if truth.all() or not truth.any():
        return np.full(len(test), np.inf if truth.any() else -np.inf)
    return classifier().fit(train, truth).decision_function(test)


def evaluate_classification(
    vectors: Array, labels: list[list[Any]], coverage: float, train_fraction: float, splits: int, seed: int
) -> ClassificationScore:
    """One classifier for each label. A test row is given as many labels as it has. Means over the splits."""
    from threadpoolctl import threadpool_limits

    check_fraction("train_fraction", train_fraction)
    columns = {name: i for i, name in enumerate(dict.fromkeys(name for names in labels for name in names))}
    cut = round(len(labels) * train_fraction)
    if splits < 1 or len(columns) < 2 or not 2 <= cut < len(labels):
        raise ValueError(
            f"too little to score: {len(labels)} labelled keys have a vector, with {len(columns)} distinct labels, "
            f"for {splits} splits"
        )
    truth = np.zeros((len(labels), len(columns)), dtype=bool)
    for row, names in enumerate(labels):
        truth[row, [columns[name] for name in names]] = True
    random, scores = np.random.default_rng(seed), []
    for _ in range(splits):
        train, test = np.split(random.permutation(len(labels)), [cut])
        known, unknown = vectors[train], vectors[test]
        with threadpool_limits(1):  # The products are too small to share between threads.
            odds = np.column_stack([logistic_scores(known, column[train], unknown) for column in truth.T])
        predicted = (-odds).argsort(axis=1).argsort(axis=1) < truth[test].sum(axis=1, keepdims=True)
        hits, sizes = (
            2 * (predicted & truth[test]).sum(axis=0),
            predicted.sum(axis=0) + truth[test].sum(axis=0),
        )
        scores.append((hits.sum() / sizes.sum(), (hits / np.maximum(sizes, 1)).mean()))
    micro, macro = np.mean(scores, axis=0).tolist()
    return ClassificationScore(micro, macro, coverage)
