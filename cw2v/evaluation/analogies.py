"""Accuracy on "a is to b as c is to d" questions."""

from typing import Any, NamedTuple

import numpy as np

from cw2v.arrays import Array, Key, PathLike
from cw2v.errors import FormatError
from cw2v.evaluation.lookup import first_rows, folding
from cw2v.files import text_lines
from cw2v.search import answer_analogies

MULTIPLIES = {"3cosadd": False, "most_similar": False, "3cosmul": True, "most_similar_cosmul": True}


class AnalogyScore(NamedTuple):
    accuracy: float
    sections: list[dict[str, Any]]
    """For each section and lastly the total: its name under "section", the questions that were "correct",
    "incorrect" and "unknown" (short of a word), and its "accuracy" and "coverage"."""

    @property
    def coverage(self) -> float:
        return self.sections[-1]["coverage"]


def read_questions(path: PathLike, encoding: str) -> list[tuple[str, list[list[str]]]]:
    sections: list[tuple[str, list[list[str]]]] = [("questions", [])]
    for number, line in enumerate(text_lines(path, encoding), 1):
        words = line.split()
        if not words or words[0].startswith("#"):
            continue
        if words[0].startswith(":"):
            sections.append((line.strip()[1:].strip(), []))
        elif len(words) == 4:
            sections[-1][1].append(words)
        else:
            raise FormatError(f"{path}, line {number}: expected four words or ': section', found {line!r:.80}")
    if not any(questions for _, questions in sections):
        raise FormatError(f"{path} has no analogy questions")
    return sections if sections[0][1] else sections[1:]


def evaluate_analogies(
    keys: list[Key],
    vectors: Array,
    path: PathLike,
    case_insensitive: bool,
    unknown_is_wrong: bool,
    method: str,
    encoding: str,
) -> AnalogyScore:
    if method.lower() not in MULTIPLIES:
        raise ValueError(f"similarity_function must be '3CosAdd' or '3CosMul', not {method!r}")
    fold = folding(case_insensitive)
    spellings = list(map(fold, keys))
    rows = first_rows(spellings)
    sections = [(name, [tuple(map(fold, q)) for q in qs]) for name, qs in read_questions(path, encoding)]
    questions = [question for _, group in sections for question in group]
    asked = np.array([rows.get(word, -1) for question in questions for word in question]).reshape(-1, 4)
    known = asked.min(axis=1) >= 0
    same_as = np.array([rows[spelling] for spelling in spellings] + [-1])
    answers = answer_analogies(vectors, asked[known, :3], same_as, MULTIPLIES[method.lower()])
    right = np.zeros(len(questions), dtype=bool)
    right[known] = same_as[answers] == asked[known, 3]
    wrong = ~right & (known | unknown_is_wrong)

    def summary(name: str, start: int, stop: int) -> dict[str, Any]:
        correct, incorrect, unknown = (
            [questions[start + i] for i in np.flatnonzero(mask[start:stop]).tolist()] for mask in (right, wrong, ~known)
        )
        return {
            "section": name,
            "correct": correct,
            "incorrect": incorrect,
            "unknown": unknown,
            "accuracy": len(correct) / max(1, len(correct) + len(incorrect)),
            "coverage": (stop - start - len(unknown)) / max(1, stop - start),
        }

    ends = np.cumsum([len(group) for _, group in sections]).tolist()
    results = [summary(name, end - len(group), end) for (name, group), end in zip(sections, ends, strict=True)]
    results.append(summary("Total accuracy", 0, len(questions)))
    return AnalogyScore(results[-1]["accuracy"], results)
