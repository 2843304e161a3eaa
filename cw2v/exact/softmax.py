"""The word2vec network with a full softmax, small enough to follow by hand."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from cw2v._util.arrays import Array, PathLike
from cw2v.corpus import CorpusLike, as_corpus
from cw2v.errors import CorpusError, DivergenceError
from cw2v.exact.config import CountConfig, SoftmaxConfig
from cw2v.exact.counts import ContextCounts
from cw2v.exact.network import Examples, Objective, forward, run_pass, weight_gradients
from cw2v.exact.table import place
from cw2v.exact.windows import check_cells
from cw2v.plots import draw
from cw2v.plots.charts import loss_chart
from cw2v.vectors.keyed_vectors import KeyedVectors

MOST_WORDS = 10_000
FIRST_ALPHA = 0.5
SETTLING_EPOCHS = 20
SMALL_LOSS = 0.02  # A loss that is heading for 0 never stops changing by a share of itself.


@dataclass(frozen=True)
class Step:
    """One step of gradient descent on one example. With `positional`, the output is offset after offset."""

    input: Array
    hidden: Array
    scores: Array
    prediction: Array
    target: Array
    loss: float
    score_gradient: Array
    input_gradient: Array
    output_gradient: Array
    alpha: float
    new_input_weights: Array
    new_output_weights: Array


class SoftmaxWord2Vec:
    """One-hot input, a linear hidden layer whose rows are the word vectors, and a softmax output.

    It trains at once; `epochs=0` leaves it untrained. The settings are those of `SoftmaxConfig`:
    vector_size=3, window=2, sg=1, positional=False, loss="cross_entropy" or "squared_error", boundary="blank",
    cbow_mean=1, batch="full" or "one", alpha=None, epochs=None, tolerance=3e-5, min_count=1, seed=1.
    `input_weights` (words × size) and `output_weights` (size × outputs) replace the random first weights.

    >>> net = SoftmaxWord2Vec(["to be or not to be".split()], window=1, vector_size=4)
    >>> net.shape
    (4, 4, 4)
    >>> {word: round(p, 1) for word, p in net.predict("be").items()}
    {'to': 0.7, 'be': 0.0, 'or': 0.3, 'not': 0.0}
    """

    def __init__(
        self, sentences: CorpusLike, *, input_weights: Any = None, output_weights: Any = None, **settings: Any
    ) -> None:
        if input_weights is not None and np.ndim(input_weights) == 2:
            settings.setdefault("vector_size", np.shape(input_weights)[1])
        self.config = config = SoftmaxConfig().changed(**settings)
        corpus = as_corpus(sentences)
        if (words := int((corpus.counts >= config.min_count).sum())) > MOST_WORDS:
            raise ValueError(
                f"a full softmax over {words:,} words is too large (the limit is {MOST_WORDS:,}): "
                "use cw2v.Word2Vec, or raise min_count"
            )
        self._by_offset = bool(config.sg and config.positional)
        outputs = words * (2 * config.window if self._by_offset else 1)
        check_cells(outputs * (words if config.sg else corpus.total_tokens), "one pass of this network")
        check_cells(outputs * config.vector_size, "the output weights", 50_000_000)
        self.counts = ContextCounts(corpus, **{name: getattr(config, name) for name in CountConfig.rules()})
        self.words = self.counts.words
        self.examples = self._make_examples()
        self._objective = Objective(self.examples, config.loss)
        self._random = np.random.default_rng(config.seed)
        self.input_weights = self._first_weights("input_weights", input_weights, (words, config.vector_size))
        self.output_weights = self._first_weights("output_weights", output_weights, (config.vector_size, outputs))
        self.losses: list[float] = []
        """The mean loss after each epoch."""
        self.train(config.epochs)

    def _first_weights(self, name: str, given: Any, shape: tuple[int, int]) -> Array:
        drawn = self._random.uniform(-1, 1, shape) / np.sqrt(self.config.vector_size + 1)
        weights = drawn if given is None else np.array(given, dtype=np.float64)
        if weights.shape != shape or not np.isfinite(weights).all():
            raise ValueError(f"{name} must be finite numbers of shape {shape}; these have the shape {weights.shape}")
        return weights

    def _make_examples(self) -> Examples:
        counts, words = self.counts, len(self.words)
        if self.config.sg:
            inputs = sparse.csr_array(sparse.identity(words))
            targets, occurrences = counts.context_matrix().tocoo(copy=True), counts.windows.centre_counts
        else:
            inputs = self._context_inputs(counts.tally.rows.ids)  # type: ignore[attr-defined]
            targets, occurrences = counts.tally.sparse.tocoo(copy=True), counts.tally.sparse.sum(axis=1)
        heads = targets.row.astype(np.int64) * (targets.shape[1] // words) + targets.col // words
        targets.data /= np.bincount(heads, targets.data)[heads]
        occurrences = occurrences * (inputs.sum(axis=1) > 0) * (targets.sum(axis=1) > 0)
        if not occurrences.any():
            raise CorpusError("there is nothing to learn: every sentence has only one word")
        return Examples(inputs, targets.tocsr(), occurrences.astype(np.int64))

    def _context_inputs(self, contexts: Array) -> Any:
        """CBOW's input for rows of word numbers: the mean or the sum of their one-hot vectors."""
        words, rows = len(self.words), np.repeat(np.arange(len(contexts)), contexts.shape[1])
        bags = sparse.csr_array((np.ones(contexts.size), (rows, contexts.ravel())), (len(contexts), words + 1))
        bags = self.counts.with_outside(bags[:, :words], bags[:, words:].toarray().ravel())
        if self.config.cbow_mean:
            bags.data /= np.repeat(bags.sum(axis=1), np.diff(bags.indptr))
        return bags

    @property
    def shape(self) -> tuple[int, int, int]:
        """The sizes of the input, hidden and output layers."""
        return len(self.words), self.config.vector_size, self.output_weights.shape[1]

    @property
    def wv(self) -> KeyedVectors:
        """A copy of the present word vectors."""
        return KeyedVectors.from_arrays(self.words, self.input_weights, self.counts.word_counts.copy())

    def loss_and_gradients(self) -> tuple[float, Array, Array]:
        """The mean loss over the text, and its gradients by the input weights and the output weights."""
        return self._objective(self.input_weights, self.output_weights)

    def predict(self, given: Any) -> dict[Any, Any]:
        """{word: probability} for a word in skip-gram, or for a list of context words in CBOW.

        With `positional`, skip-gram gives {offset: {word: probability}}.
        """
        if self.config.sg:
            inputs = self.examples.inputs[[place(self.words, given)]]
        else:
            context = [given] if isinstance(given, str | int) else given
            numbers = [len(self.words) if word is None else place(self.words, word) for word in context]
            inputs = self._context_inputs(np.array([numbers], dtype=int))
        prediction = forward(inputs, self.input_weights, self.output_weights)[2][0]
        heads = [dict(zip(self.words, head.tolist(), strict=True)) for head in prediction]
        return dict(zip(self.counts.windows.offsets, heads, strict=True)) if self._by_offset else heads[0]

    def step(self, example: Any, alpha: float | None = None, apply: bool = False) -> Step:
        """Work out one step for a word (skip-gram) or a row of `counts.tally` (CBOW). `apply` takes it."""
        row = place(self.words if self.config.sg else self.counts.tally.rows, example)
        step = self._step(row, self.config.changed(alpha=alpha or self.config.alpha).alpha or FIRST_ALPHA)
        if apply:
            self.input_weights, self.output_weights = step.new_input_weights, step.new_output_weights
        return step

    def _step(self, row: int, alpha: float) -> Step:
        examples = self.examples
        inputs, target = dense_row(examples.inputs, row), dense_row(examples.targets, row)
        done = run_pass(inputs, target, self.input_weights, self.output_weights, self.config.loss)
        by_input, by_output = weight_gradients(inputs, done, np.ones(1), self.output_weights)
        layers = inputs[0], done.hidden[0], done.scores[0], done.prediction[0], target[0]
        new_weights = self.input_weights - alpha * by_input, self.output_weights - alpha * by_output
        return Step(*layers, float(done.losses[0]), done.score_gradient[0], by_input, by_output, alpha, *new_weights)

    def train(self, epochs: int | None = None) -> None:
        """Descend for this many more epochs, or else until the loss settles.

        Unless `alpha` is set, the rate grows while the loss falls; an epoch that raises it is undone, and
        halves the rate.
        """
        epochs, fixed = self.config.changed(epochs=epochs).epochs, self.config.alpha
        if epochs == 0:
            return
        alpha, state, first = fixed or FIRST_ALPHA, self.loss_and_gradients(), len(self.losses)
        for _ in range(epochs or self._most_epochs()):
            before = self.input_weights, self.output_weights
            with np.errstate(all="ignore"):
                self._run_epoch(alpha, *state[1:])
                after = self.loss_and_gradients()
            if after[0] <= (1e6 if fixed else state[0]):
                state, alpha = after, fixed or min(alpha * 1.1, 1e6)
            else:
                self.input_weights, self.output_weights = before
                if fixed:
                    raise DivergenceError(f"training diverged: set alpha well below {fixed:g}, or leave it out")
                alpha /= 2
            self.losses.append(state[0])
            recent = self.losses[max(first, len(self.losses) - SETTLING_EPOCHS - 1) :]
            if (
                not epochs
                and len(recent) > SETTLING_EPOCHS
                and np.ptp(recent) <= self.config.tolerance * max(state[0], SMALL_LOSS)
            ):
                return
        if not epochs:
            done = len(self.losses) - first
            warnings.warn(f"the loss had not settled after {done:,} epochs; train(epochs=...) goes on", stacklevel=3)

    def _most_epochs(self) -> int:
        """A cap on the work of a run whose loss does not settle."""
        examples = self.examples
        cells = examples.targets.shape[0] * examples.targets.shape[1]
        if self.config.batch == "one":
            cells += int(examples.occurrences.sum()) * (5000 + self.output_weights.size)
        return int(np.clip(3e9 // cells, 5, 20_000))

    def _run_epoch(self, alpha: float, by_input: Array, by_output: Array) -> None:
        if self.config.batch == "full":
            self.input_weights = self.input_weights - alpha * by_input
            self.output_weights = self.output_weights - alpha * by_output
            return
        occurrences = self.examples.occurrences
        for row in self._random.permutation(np.repeat(np.arange(len(occurrences)), occurrences)).tolist():
            step = self._step(row, alpha)
            self.input_weights, self.output_weights = step.new_input_weights, step.new_output_weights

    def plot_loss(self, path: PathLike | None = None, *, interactive: bool = False) -> Any:
        """Draw `losses`, and return the figure, as `KeyedVectors.plot` does."""
        return draw(loss_chart(self.losses), path, interactive)

    def __repr__(self) -> str:
        return f"<SoftmaxWord2Vec: {'-'.join(map(str, self.shape))}, {len(self.losses)} epochs>"


def dense_row(matrix: Any, row: int) -> Array:
    """As matrix[[row]].toarray(), which is many times slower."""
    span, dense = slice(*matrix.indptr[row : row + 2]), np.zeros((1, matrix.shape[1]))
    dense[0, matrix.indices[span]] = matrix.data[span]
    return dense
