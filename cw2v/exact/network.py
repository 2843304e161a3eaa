"""The network's mathematics, on plain arrays.

    hidden = input @ input_weights        scores = hidden @ output_weights        prediction = softmax(scores)

The output has one or more heads, each a softmax over the words. An example's loss is the sum of its heads'.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cw2v._util.arrays import Array, row_blocks


@dataclass(frozen=True)
class Examples:
    """A sparse row for each word (skip-gram) or ordered context (CBOW), with the frequencies observed for it."""

    inputs: Any
    targets: Any
    occurrences: Array


@dataclass(frozen=True)
class Pass:
    """A forward and a backward pass over some examples, each of which has a row."""

    hidden: Array
    scores: Array
    prediction: Array
    losses: Array
    score_gradient: Array


def forward(inputs: Any, input_weights: Array, output_weights: Array) -> tuple[Array, Array, Array, Array]:
    """Hidden layer, scores, prediction and its logarithm. The last two are (examples, heads, words)."""
    hidden = inputs @ input_weights
    scores = hidden @ output_weights
    logs = scores.reshape(len(scores), -1, len(input_weights))
    logs = logs - logs.max(axis=2, keepdims=True)
    prediction = np.exp(logs)
    totals = prediction.sum(axis=2, keepdims=True)
    prediction /= totals
    logs -= np.log(totals)
    return hidden, scores, prediction, logs


def run_pass(inputs: Any, targets: Array, input_weights: Array, output_weights: Array, loss: str) -> Pass:
    hidden, scores, prediction, logs = forward(inputs, input_weights, output_weights)
    targets = targets.reshape(prediction.shape)
    observed = targets.sum(axis=2, keepdims=True) > 0  # A head that only ever saw a blank has no target.
    error = prediction - targets
    if not observed.all():
        error *= observed
    if loss == "cross_entropy":
        losses, gradient = -np.einsum("ehw,ehw->e", targets, logs), error
    else:
        # Half the squared error, through the softmax's Jacobian, diag(p) - p p'.
        losses = np.einsum("ehw,ehw->e", error, error) / 2
        gradient = prediction * (error - (error * prediction).sum(axis=2, keepdims=True))
    return Pass(hidden, scores, prediction.reshape(scores.shape), losses, gradient.reshape(scores.shape))


def weight_gradients(inputs: Any, done: Pass, shares: Array, output_weights: Array) -> tuple[Array, Array]:
    """The gradients of sum(shares * losses) by the input weights and by the output weights."""
    hidden_gradient = done.score_gradient @ output_weights.T
    return inputs.T @ (shares[:, None] * hidden_gradient), (shares[:, None] * done.hidden).T @ done.score_gradient


class Objective:
    """The mean loss over the text, in which each example counts as often as it occurs."""

    def __init__(self, examples: Examples, loss: str) -> None:
        self.examples, self.loss = examples, loss
        shares = examples.occurrences / examples.occurrences.sum()
        blocks = row_blocks(len(shares), examples.targets.shape[1], 1 << 17)
        self._blocks = [(examples.inputs[rows], examples.targets[rows], shares[rows]) for rows in blocks]

    def __call__(self, input_weights: Array, output_weights: Array) -> tuple[float, Array, Array]:
        """The loss and its two gradients."""
        loss, by_input, by_output = 0.0, np.zeros_like(input_weights), np.zeros_like(output_weights)
        for inputs, targets, shares in self._blocks:
            done = run_pass(inputs, targets.toarray(), input_weights, output_weights, self.loss)
            gradients = weight_gradients(inputs, done, shares, output_weights)
            loss += float(shares @ done.losses)
            by_input += gradients[0]
            by_output += gradients[1]
        return loss, by_input, by_output
