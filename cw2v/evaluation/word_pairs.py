"""Agreement with people's ratings of how alike two words are."""

import math
from typing import NamedTuple

import numpy as np

from cw2v.arrays import Array, Key, PathLike
from cw2v.errors import FormatError
from cw2v.evaluation.lookup import Lookup
from cw2v.formats.delimited import as_number, read_rows
from cw2v.search import unit


class Correlation(NamedTuple):
    """As SciPy gives it. Importing `scipy.stats` would take far longer than the evaluation."""

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        return self.statistic

    @classmethod
    def of(cls, a: Array, b: Array) -> "Correlation":
        from scipy.special import betainc

        r = float(np.corrcoef(a, b)[0, 1])
        return cls(r, float(betainc(len(a) / 2 - 1, 0.5, 1 - r * r)) if len(a) > 2 else 1.0)


def mean_ranks(values: Array) -> Array:
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2


class PairScore(NamedTuple):
    pearson: Correlation
    spearman: Correlation
    oov_ratio: float
    """The percentage of pairs that have an unknown word."""

    @property
    def coverage(self) -> float:
        return 1 - self.oov_ratio / 100


def read_pairs(path: PathLike, delimiter: str | None, encoding: str) -> list[tuple[str, str, float]]:
    pairs = []
    for row, (line, fields) in enumerate(read_rows(path, delimiter, encoding)):
        score = as_number(fields[2]) if len(fields) == 3 and (all(fields) or not row) else math.nan
        if score is not None and math.isfinite(score):
            pairs.append((fields[0], fields[1], score))
        elif row or score is not None:  # Only the first row can be a header.
            raise FormatError(f"{path}, line {line}: expected two words and a score, found {fields!r:.80}")
    return pairs


def evaluate_pairs(
    keys: list[Key],
    vectors: Array,
    path: PathLike,
    delimiter: str | None,
    encoding: str,
    case_insensitive: bool,
    unknown_is_zero: bool,
) -> PairScore:
    lookup = Lookup(keys, case_insensitive)
    pairs = read_pairs(path, delimiter, encoding)
    found = np.array([lookup.row(word) for pair in pairs for word in pair[:2]], int).reshape(-1, 2)
    known = (found >= 0).all(axis=1)
    if known.sum() < 2:
        raise ValueError(f"{path}: only {known.sum()} of its {len(pairs)} pairs have both words, too few to score")
    cosines = np.zeros(len(pairs))
    cosines[known] = (unit(vectors[found[known, 0]]) * unit(vectors[found[known, 1]])).sum(axis=1)
    used = known | unknown_is_zero
    ratings, cosines = np.array([pair[2] for pair in pairs])[used], cosines[used]
    if not (np.ptp(ratings) and np.ptp(cosines)):
        raise ValueError(
            f"{path}: the scores of its pairs, or their cosines, are all equal, so there is no correlation"
        )
    unknown = 100 * float((~known).mean())
    return PairScore(
        Correlation.of(ratings, cosines), Correlation.of(mean_ranks(ratings), mean_ranks(cosines)), unknown
    )
