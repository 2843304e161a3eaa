"""Agreement with people's ratings of how alike two words are."""

from typing import Any, NamedTuple

import numpy as np

from cw2v._util.arrays import Array, Key
from cw2v.evaluation.lookup import FromNgrams, Lookup
from cw2v.evaluation.pair_table import read_pairs
from cw2v.tables import Column, Request
from cw2v.vectors.search import take, unit


class Correlation(NamedTuple):
    """As SciPy gives it. Importing `scipy.stats` would take far longer than the evaluation."""

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        return self.statistic

    @classmethod
    def of(cls, a: Array, b: Array) -> Correlation:
        from scipy.special import betainc

        r = float(np.corrcoef(a, b)[0, 1])
        return cls(r, float(betainc(len(a) / 2 - 1, 0.5, 1 - r * r)) if len(a) > 2 else 1.0)


def mean_ranks(values: Array) -> Array:
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2


class PairFields(NamedTuple):
    pearson: Correlation
    spearman: Correlation
    oov_ratio: float
    """The percentage of pairs that have an unknown word."""


class PairScore(PairFields):
    """It unpacks into three, as gensim's does, so the counts are only attributes."""

    unknown: int = 0
    """The number of pairs that have an unknown word."""
    by_subwords: int = 0
    """How many of those were scored by subwords."""

    @property
    def coverage(self) -> float:
        return 1 - self.oov_ratio / 100


def evaluate_pairs(
    keys: list[Key],
    vectors: Array,
    source: Any,
    request: Request,
    score: Column,
    case_insensitive: bool,
    unknown_is_zero: bool,
    from_ngrams: FromNgrams | None = None,
) -> PairScore:
    lookup = Lookup(keys, case_insensitive)
    name, pairs = read_pairs(source, request, score, lambda word: lookup.row(word) >= 0)
    words = [word for pair in pairs for word in pair[:2]]
    found, extra = np.array([lookup.row(word) for word in words], int).reshape(-1, 2), None
    unknown = (found < 0).any(axis=1)
    if from_ngrams:
        found, extra = lookup.filled(words, found, len(vectors), from_ngrams)
    known = (found >= 0).all(axis=1)
    if known.sum() < 2:
        raise ValueError(f"{name}: only {known.sum()} of its {len(pairs)} pairs have both words, too few to score")
    cosines = np.zeros(len(pairs))
    first, second = (unit(take(vectors, rows, extra)) for rows in found[known].T)
    cosines[known] = (first * second).sum(axis=1)
    used = known | unknown_is_zero
    ratings, cosines = np.array([pair[2] for pair in pairs])[used], cosines[used]
    if not (np.ptp(ratings) and np.ptp(cosines)):
        raise ValueError(
            f"{name}: the scores of its pairs, or their cosines, are all equal, so there is no correlation"
        )
    pearson, spearman = Correlation.of(ratings, cosines), Correlation.of(mean_ranks(ratings), mean_ranks(cosines))
    result = PairScore(pearson, spearman, 100 * float(unknown.mean()))
    result.unknown, result.by_subwords = int(unknown.sum()), int((unknown & known).sum())
    return result
