"""Runs gensim's own tests, from its package, with cw2v's classes in place of its own. Arguments go to pytest."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import gensim
import pytest

import cw2v

SUITES = ["test_word2vec.py", "test_keyedvectors.py", "test_phrases.py", "test_fasttext.py"]
TARGET = 70  # Of the 117 in the first two.
NAMES = {
    "word2vec": ["Word2Vec", "LineSentence", "PathLineSentences", "Text8Corpus"],
    "keyedvectors": ["KeyedVectors"],
    "phrases": ["Phrases", "FrozenPhrases", "Phraser"],
    "fasttext": ["FastText", "load_facebook_model", "load_facebook_vectors", "save_facebook_model"],
}


def swap() -> None:
    for module, names in NAMES.items():
        for name in names:
            setattr(getattr(gensim.models, module), name, getattr(cw2v, name))
            setattr(gensim.models, name, getattr(cw2v, name))


class Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, list[bool]] = {}

    def pytest_runtest_logreport(self, report) -> None:
        if report.when == "call" or report.outcome != "passed":
            self.outcomes.setdefault(Path(report.fspath).name, []).append(report.passed)


def main() -> None:
    swap()
    folder, tally = Path(gensim.__file__).parent / "test", Tally()
    options = ["-q", "-c", os.devnull, "--rootdir", str(folder), "-p", "no:cacheprovider", "-W", "ignore", "--tb=no"]
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):  # Some of them leave files behind.
        pytest.main([*(str(folder / name) for name in SUITES), *options, *sys.argv[1:]], [tally])
    for name, outcomes in tally.outcomes.items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)} pass")
    print(f"target: {TARGET} in {' and '.join(SUITES[:2])}")


if __name__ == "__main__":
    main()
