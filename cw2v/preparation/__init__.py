"""Steps that prepare text. A corpus records those that it has had, and a model repeats them on all it meets."""

import json
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from cw2v._util.arrays import Array, Key
from cw2v.corpus import Corpus
from cw2v.preparation.phrase_table import PhraseTable
from cw2v.preparation.words import Lowercase, Tokenize


class Step(Protocol):
    def on_tokens(self, tokens: list[Key]) -> list[Key]: ...

    def on_corpus(self, corpus: Corpus) -> Corpus: ...

    def describe(self) -> dict[str, Any]:
        """The arguments that make this step again."""


KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Tokenize, Lowercase, PhraseTable)}


def text_steps(tokenize: bool, lowercase: bool) -> list[Step]:
    steps: list[Step] = [Tokenize(), Lowercase()]
    return [step for step, wanted in zip(steps, (tokenize, lowercase), strict=True) if wanted]


def prepared(corpus: Corpus, steps: Iterable[Step]) -> Corpus:
    """The corpus after those of the steps that it has not had."""
    for step in [step for step in steps if step not in corpus.steps]:
        done, corpus = corpus.steps, step.on_corpus(corpus)
        corpus.steps = (*done, step)
    return corpus


def prepared_tokens(tokens: list[Key], steps: Iterable[Step]) -> list[Key]:
    for step in steps:
        tokens = step.on_tokens(tokens)
    return tokens


def tokenize(text: str, lowercase: bool = False) -> list[str]:
    """The words of some text, as `Word2Vec(tokenize=True)` finds them.

    >>> tokenize("IL-6 (not p53) rose 3.5-fold; Zoë’s didn't.")
    ['IL-6', 'not', 'p53', 'rose', '3.5-fold', "Zoë's", "didn't"]
    """
    return Tokenize().on_tokens([text.lower() if lowercase else text])


def pack_steps(steps: Iterable[Step]) -> Array:
    return np.frombuffer(json.dumps([(type(step).__name__, step.describe()) for step in steps]).encode(), np.uint8)


def unpack_steps(packed: Array) -> tuple[Step, ...]:
    return tuple(KINDS[kind](**arguments) for kind, arguments in json.loads(packed.tobytes()))
