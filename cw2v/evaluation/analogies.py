"""Accuracy on "a is to b as c is to d" questions."""

from typing import Any, NamedTuple

import numpy as np

from cw2v._util.arrays import Array, Key, PathLike
from cw2v.evaluation.analogy_file import read_questions
from cw2v.evaluation.lookup import FromNgrams, Lookup, composed
from cw2v.vectors.search import answer_analogies

MULTIPLIES = {"3cosadd": False, "most_similar": False, "3cosmul": True, "most_similar_cosmul": True}


class AnalogyScore(NamedTuple):
    accuracy: float
    sections: list[dict[str, Any]]
    """For each section and lastly the total: its name under "section", the questions that were "correct",
    "incorrect" and "unknown" (short of a word), and its "accuracy" and "coverage". If the vectors have subwords,
    "by_subwords" lists the unknown questions that were answered nonetheless."""

    @property
    def coverage(self) -> float:
        return self.sections[-1]["coverage"]


def evaluate_analogies(
    keys: list[Key],
    vectors: Array,
    path: PathLike,
    case_insensitive: bool,
    unknown_is_wrong: bool,
    method: str,
    encoding: str,
    from_ngrams: FromNgrams | None = None,
) -> AnalogyScore:
    if method.lower() not in MULTIPLIES:
        raise ValueError(f"similarity_function must be '3CosAdd' or '3CosMul', not {method!r}")
    lookup, sections = Lookup(keys, case_insensitive), read_questions(path, encoding)
    words = [word for _, group in sections for question in group for word in question]
    rows = {word: lookup.row(word) for word in set(words)}
    shown = {word: composed(word.upper() if case_insensitive else word) for word in rows}  # As gensim reports them.
    questions = [tuple(shown[word] for word in question) for _, group in sections for question in group]
    asked = np.array([rows[word] for word in words]).reshape(-1, 4)
    known = asked.min(axis=1) >= 0
    given, extra = asked, None
    if from_ngrams and unknown_is_wrong:  # Otherwise the questions scored are those that gensim and fastText score.
        given, extra = lookup.filled(words, asked, len(vectors), from_ngrams)
    answered = (given[:, :3].min(axis=1) >= 0) & (asked[:, 3] >= 0)
    same_as = np.array([*lookup.same_as(), -1])
    answers = answer_analogies(vectors, given[answered, :3], same_as, MULTIPLIES[method.lower()], extra)
    right = np.zeros(len(questions), dtype=bool)
    right[answered] = same_as[answers] == asked[answered, 3]
    wrong = ~right & (known | unknown_is_wrong)

    def summary(name: str, start: int, stop: int) -> dict[str, Any]:
        correct, incorrect, unknown, by_subwords = (
            [questions[start + i] for i in np.flatnonzero(mask[start:stop]).tolist()]
            for mask in (right, wrong, ~known, answered & ~known)
        )
        return {
            "section": name,
            "correct": correct,
            "incorrect": incorrect,
            "unknown": unknown,
            "accuracy": len(correct) / max(1, len(correct) + len(incorrect)),
            "coverage": (stop - start - len(unknown)) / max(1, stop - start),
        } | ({"by_subwords": by_subwords} if from_ngrams else {})

    ends = np.cumsum([len(group) for _, group in sections]).tolist()
    results = [summary(name, end - len(group), end) for (name, group), end in zip(sections, ends, strict=True)]
    results.append(summary("Total accuracy", 0, len(questions)))
    return AnalogyScore(results[-1]["accuracy"], results)
