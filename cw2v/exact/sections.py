"""The numbers in each section of the page."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cw2v._util.arrays import Array
from cw2v._util.text import printable
from cw2v.exact import charts, word_map
from cw2v.exact.gap import CLOSE, Gap, comparisons
from cw2v.exact.network import Examples
from cw2v.exact.plane import false_pairs, flatten
from cw2v.exact.softmax import SoftmaxWord2Vec, Step
from cw2v.exact.table import CountTable, label
from cw2v.vectors.search import unit

FEW = 12  # Columns that fit a phone, and units that a diagram can show.
MOST_ROWS = 500
MOST_LISTED = 40


def grid(rows: list[str], columns: list[str], values: Array) -> dict[str, Any]:
    shown = values[:, :FEW]
    return {
        "columns": columns[:FEW],
        "rows": list(zip(rows, shown.tolist(), strict=True)),
        "largest": float(np.abs(shown).max()) or 1,
        "all_columns": len(columns),
    }


def count_table(table: CountTable) -> dict[str, Any]:
    """A square of few words as a grid. Any other is mostly zeros, so its rows list what they hold."""
    names = [printable(label(name)) for name in table.rows[:MOST_ROWS]]
    if table.rows is table.columns and len(names) <= FEW:
        return grid(names, names, table.to_array())
    rows = [[(printable(word), n) for word, n in table.row(name).items()] for name in table.rows[:MOST_ROWS]]
    lists = [(name, row[:MOST_LISTED], len(row[MOST_LISTED:])) for name, row in zip(names, rows, strict=True)]
    return {"lists": lists, "all_rows": len(table.rows)}


class Sections:
    """Each method describes the network as it is when called."""

    def __init__(self, net: SoftmaxWord2Vec) -> None:
        self.net, self.words = net, list(map(printable, net.words))
        self.given = net.words if net.config.sg else net.counts.tally.rows
        self.units = [f"h{unit + 1}" for unit in range(net.shape[1])]
        self.offsets = net.counts.windows.offsets if net.shape[2] > net.shape[0] else [0]
        """One for each softmax. 0 stands for the whole window."""
        self.shown_heads = sorted(np.argsort(np.abs(self.offsets), kind="stable")[:10].tolist())

    def name(self, example: int) -> str:
        return printable(label(self.given[example]))

    def output(self, number: int) -> str:
        head, word = divmod(number, len(self.words))
        return self.words[word] + (f" at {self.offsets[head]:+}" if self.offsets[head] else "")

    def windows(self) -> dict[str, Any]:
        windows, reach = self.net.counts.windows, self.net.config.window
        centres, around = np.flatnonzero(windows.is_centre), np.arange(-reach, reach + 1)
        spelt = np.array([*self.words, "·"], dtype=object)[windows.ids[centres[:MOST_LISTED, None] + around]]
        opening = [self.words[word] for word in windows.ids[reach : reach + 6] if word < len(self.words)]
        return {"rows": spelt.tolist(), "total": len(centres), "opening": opening}

    def counts(self) -> list[tuple[int, dict[str, Any]]]:
        """The tables that this network learns from, each with its offset."""
        counts = self.net.counts
        if len(self.offsets) == 1:
            return [(0, count_table(counts.matrix if self.net.config.sg else counts.tally))]
        return [(self.offsets[head], count_table(counts.by_offset[self.offsets[head]])) for head in self.shown_heads]

    def step(self) -> dict[str, Any]:
        """For the example with the most targets that still fit a short table, or else the one with the fewest."""
        net, targets = self.net, np.diff(self.net.examples.targets.indptr)
        merit = np.where(targets <= 8, targets, -targets) + np.diff(net.examples.inputs.indptr).clip(0, 4) / 5
        example = int(np.where(net.examples.occurrences > 0, merit, -np.inf).argmax())
        step = net.step(self.given[example])
        picked = np.flatnonzero(step.input)
        rows = np.arange(len(self.words)) if len(self.words) <= FEW else picked
        outputs = np.concatenate([self._head_rows(step, head) for head in self.shown_heads])
        names, output_names = [self.words[row] for row in rows], [self.output(row) for row in outputs]
        inputs = net.input_weights, step.input_gradient, step.new_input_weights
        output_layer = net.output_weights, step.output_gradient, step.new_output_weights
        return {
            "example": self.name(example),
            "loss": step.loss,
            "alpha": step.alpha,
            "diagram": self._diagram(step),
            "input": grid(
                [self.words[row] for row in picked],
                ["x", *self.units],
                np.column_stack([step.input, net.input_weights])[picked],
            ),
            "hidden": grid(["h"], self.units, step.hidden[None]),
            "back": grid(["e"], self.units, (net.output_weights @ step.score_gradient)[None]),
            "heads": [self._softmax(step, head) for head in self.shown_heads],
            "input_weights": [grid(names, self.units, matrix[rows]) for matrix in inputs],
            "output_weights": [grid(output_names, self.units, matrix.T[outputs]) for matrix in output_layer],
        }

    def _head_rows(self, step: Step, head: int) -> Array:
        """The outputs of one softmax, with its targets first."""
        rows = head * len(self.words) + np.arange(len(self.words))
        return rows[np.argsort(-step.target[rows], kind="stable")]

    def _softmax(self, step: Step, head: int) -> dict[str, Any]:
        rows = self._head_rows(step, head)
        with np.errstate(over="ignore"):
            columns = step.scores, np.exp(step.scores), step.prediction, step.target, step.score_gradient
        values = np.column_stack(columns)[rows]
        names = [self.words[row % len(self.words)] for row in rows]
        lines = list(zip(names, values.tolist(), strict=True))
        return {"offset": self.offsets[head], "rows": lines, "sums": values.sum(axis=0)[1:].tolist()}

    def _diagram(self, step: Step) -> dict[str, Any]:
        values = step.input, step.hidden, step.prediction
        ranks = step.input, np.abs(step.hidden), step.prediction + (step.target > 0)
        shown = [np.sort(np.argsort(-rank, kind="stable")[:FEW]).tolist() for rank in ranks]
        names: list[Callable[[int], str]] = [self.words.__getitem__, self.units.__getitem__, self.output]
        marked = step.input > 0, np.zeros(len(self.units), dtype=bool), step.target > 0
        layers = [
            [(name(unit), value[unit], mark[unit]) for unit in units]
            for name, value, mark, units in zip(names, values, marked, shown, strict=True)
        ]
        links = [
            [
                ((i + 0.5) / len(left), (j + 0.5) / len(right), weights[a, b], bool(signal[a]))
                for i, a in enumerate(left)
                for j, b in enumerate(right)
            ]
            for left, right, weights, signal in (
                (shown[0], shown[1], self.net.input_weights, step.input),
                (shown[1], shown[2], self.net.output_weights, step.hidden),
            )
        ]
        return {"layers": layers, "links": links, "is_part": max(self.net.shape) > FEW}

    def fit(self, gap: Gap) -> dict[str, Any]:
        """The examples with the largest differences, each with its targets and its wrong guesses."""
        examples, weights = self.net.examples, (self.net.input_weights, self.net.output_weights)
        learnt = np.flatnonzero(examples.occurrences)
        worst = learnt[np.argsort(-gap.by_example[learnt], kind="stable")[:MOST_LISTED]]
        part = Examples(examples.inputs[worst], examples.targets[worst], examples.occurrences[worst])
        observed, predicted = map(np.vstack, zip(*comparisons(part, weights), strict=True))
        groups = []
        for example, seen, made in zip(worst, observed, predicted, strict=True):
            outputs = np.argsort(-np.abs(seen - made), kind="stable")
            outputs = outputs[(seen[outputs] > 0) | (made[outputs] >= min(CLOSE, gap.by_example.max() / 2))][:FEW]
            groups.append((self.name(example), [(self.output(at), seen[at], made[at]) for at in outputs]))
        fit = {"groups": groups, "total": len(learnt), "chart": charts.fit_chart(comparisons(examples, weights))}
        if gap.clash is None:
            return fit
        targets = examples.targets[list(gap.clash)].toarray()
        word = int(np.abs(targets[0] - targets[1]).argmax())
        first, second = (sorted(map(repr, self.given[example])) for example in gap.clash)
        contexts = [(self.name(example), share) for example, share in zip(gap.clash, targets[:, word], strict=True)]
        return fit | {"clash": {"contexts": contexts, "word": self.words[word], "same_words": first == second}}

    def vectors(self) -> dict[str, Any]:
        words, directions = self.words, unit(self.net.input_weights).astype(np.float64)
        plane, cosines = flatten(directions), directions @ directions.T
        others = np.where(np.eye(len(words), dtype=bool), -np.inf, cosines)
        nearest = np.argsort(-others, axis=1, kind="stable")[:, : min(2, len(words) - 1)]

        def pair(first: int, second: int) -> tuple[str, str, float]:
            return words[first], words[second], cosines[first, second]

        closest, mistakes = divmod(int(others.argmax()), len(words)), false_pairs(plane, cosines)
        worst = divmod(int(np.where(mistakes, cosines, 1).argmin()), len(words))
        company = self.net.counts.context_matrix()[list(closest)].toarray()
        company /= company.sum(axis=1, keepdims=True).clip(1e-12)
        trained = self.net.examples.inputs.T @ self.net.examples.occurrences > 0
        return {
            "weights": grid(words, self.units, self.net.input_weights),
            "nearest": [(word, [pair(row, other)[1:] for other in nearest[row]]) for row, word in enumerate(words)],
            "closest": pair(*closest) if len(words) > 1 else None,
            "shared": company.min(axis=0).sum(),
            "misleading": pair(*worst) if mistakes.any() else None,
            "untrained": [word for word, is_trained in zip(words, trained, strict=True) if not is_trained],
            "plane": plane,
            "maps": word_map.maps(plane, words, self.net.counts.word_counts),
        }
