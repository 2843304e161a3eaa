"""Phrases: words that go together more often than chance would have it."""

import math
import os
from collections import UserDict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, islice
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from cw2v._util.arrays import Key, PathLike
from cw2v.config import PhraseConfig
from cw2v.corpus import Corpus, CorpusLike, as_corpus
from cw2v.errors import CorpusError, FormatError
from cw2v.formats.gensim_file import is_pickle
from cw2v.formats.model_file import reading_model_file, write_model_file
from cw2v.preparation import pack_steps, prepared, prepared_tokens, unpack_steps
from cw2v.preparation.gensim_file import read_gensim_phrases
from cw2v.preparation.phrase_table import PhraseTable, Scorer, counts_by_name, rescored

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)
SETTINGS = (*PhraseConfig.rules(), "connector_words", "delimiter")


class Phrase(NamedTuple):
    text: str
    occurrences: int
    score: float


class Phrasegrams(UserDict[str, float]):
    """Scores whose owner can tell that they were changed."""

    is_edited = False

    def __setitem__(self, text: str, score: float) -> None:
        self.data[text], self.is_edited = float(score), True

    def __delitem__(self, text: str) -> None:
        del self.data[text]
        self.is_edited = True


class Joiner:
    """Joins phrases, a pass after another."""

    threshold: Any = None
    _found: list[PhraseTable]
    _found_above: float | None = None
    """The threshold at which they were found, if it is known."""

    @property
    def tables(self) -> list[PhraseTable]:
        """The phrases that are joined now, for each pass."""
        if (scores := vars(self).get("phrasegrams")) is not None and scores.is_edited:
            self._found, scores.is_edited = rescored(self._found, scores), False
            vars(self).pop("_kept", None)
        return self._kept

    @cached_property
    def _kept(self) -> list[PhraseTable]:
        return self._found if self.threshold is None else [table.above(self.threshold) for table in self._found]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "threshold":
            self._check_threshold(value)
            vars(self).pop("_kept", None)
        elif name == "phrasegrams":
            value = Phrasegrams(value)
            value.is_edited = True
        super().__setattr__(name, value)

    def _check_threshold(self, threshold: float) -> None:
        lowest = self._found_above
        if lowest is None:
            lowest = min((score for table in self._found for _, _, score in table.phrases), default=math.inf)
        if threshold < lowest:
            raise ValueError(f"these phrases have none that score under {lowest:g}: learn them again from the corpus")

    def __getitem__(self, text: Any) -> Any:
        """A list of tokens for one sentence, or a `Corpus` for a corpus."""
        if not isinstance(text, Corpus | str | os.PathLike):
            items = iter(text)
            first = list(islice(items, 1))
            text = chain(first, items)
            if not first or not isinstance(first[0], Iterable | os.PathLike) or isinstance(first[0], str):
                return prepared_tokens(list(text), self.tables)
        return prepared(as_corpus(text), self.tables)

    def ranked(self) -> list[Phrase]:
        """(text, occurrences, score) for each phrase, best first."""
        found: dict[Key, Phrase] = {}
        for table in self.tables:
            for text, (_, count, score) in zip(table.names, table.phrases, strict=True):
                found.setdefault(text, Phrase(text, count, score))
        return sorted(found.values(), key=lambda phrase: -phrase.score)

    def export_phrases(self) -> dict[str, float]:
        """{phrase: score}, best first."""
        return {phrase.text: phrase.score for phrase in self.ranked()}

    @cached_property
    def phrasegrams(self) -> Phrasegrams:
        """{phrase: score}. Delete a phrase to ban it, or give a new one a score above `threshold`."""
        scores = Phrasegrams()
        for table in reversed(self._found):
            scores.data.update(zip(table.names, (score for _, _, score in table.phrases), strict=True))
        return scores

    def find_phrases(self, sentences: CorpusLike) -> dict[str, float]:
        """{phrase: score} for those that occur in a corpus."""
        joined, scores = prepared(as_corpus(sentences), self.tables), self.export_phrases()
        return {key: scores[key] for key in joined.table.keys(np.flatnonzero(joined.counts)) if key in scores}

    def freeze(self) -> FrozenPhrases:
        """The present phrases alone."""
        return FrozenPhrases(self)

    def save(self, path: PathLike) -> None:
        """Write the phrases to a model file."""
        write_model_file(path, {"kind": "Phrases"}, {"preparation": pack_steps(self.tables)})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read phrases that cw2v or gensim saved, or those of a model."""
        phrases = cls.__new__(cls)
        if is_pickle(path):
            found = vars(read_gensim_phrases(path))
            table = found.pop("table")
            vars(phrases).update(_found=[table], _found_above=found["threshold"], delimiter=table.delimiter)
            vars(phrases).update(connector_words=frozenset(table.connector_words))
            wanted = found if issubclass(cls, Phrases) else found.keys() & SETTINGS
            vars(phrases).update({name: found[name] for name in wanted if found[name] is not None})
            return phrases
        with reading_model_file(path) as file:
            steps = unpack_steps(file.array("preparation", "U8", None)) if "preparation" in file else ()
        phrases._found = [step for step in steps if isinstance(step, PhraseTable)]
        if not phrases._found:
            raise FormatError(f"{path} holds no phrases")
        return phrases

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {sum(len(table.phrases) for table in self.tables):,} phrases>"


class FrozenPhrases(Joiner):
    """The phrases that a `Phrases` has now, without its corpus. `Phraser` is its older name."""

    def __init__(self, phrases_model: Joiner) -> None:
        self._found, self._found_above = list(phrases_model.tables), phrases_model.threshold
        vars(self).update({name: value for name, value in vars(phrases_model).items() if name in SETTINGS})


Phraser = FrozenPhrases


class Phrases(Joiner):
    """Learns the phrases of a corpus, and joins them in any other.

    A pair is a phrase if its score is above `threshold`. With `scoring="default"` that is
    (together - min_count) / (first * second) * (distinct words and pairs); with "npmi" it runs from -1 to 1.
    `connector_words` may stand inside a phrase. Each further pass can join the last one's phrases.
    `scoring` may also be a function with gensim's arguments. `max_vocab_size` and `progress_per` have no effect.

    It keeps its corpus, so that `add_vocab` and a new `threshold`, `min_count` or `scoring` take effect. A saved or
    pickled one has only its phrases, as `freeze()` has.

    >>> text = [["i", "love", "new", "york"], ["new", "york", "is", "big"], ["is", "love", "big"]]
    >>> phrases = Phrases(text, min_count=1, threshold=1)
    >>> phrases[["a", "new", "york", "minute"]]
    ['a', 'new_york', 'minute']
    """

    _corpora: list[Corpus] | None = None

    def __init__(
        self,
        sentences: CorpusLike | None = None,
        min_count: int = PhraseConfig.min_count,
        threshold: float = PhraseConfig.threshold,
        scoring: str | Scorer = PhraseConfig.scoring,
        connector_words: Iterable[str] = (),
        *,
        passes: int = PhraseConfig.passes,
        delimiter: str = "_",
        max_vocab_size: int | None = None,
        progress_per: int | None = None,
    ) -> None:
        if isinstance(connector_words, str) or not isinstance(delimiter, str):
            raise TypeError("connector_words is a collection of words, and delimiter a str")
        vars(self).update(min_count=min_count, threshold=threshold, scoring=scoring, passes=passes, delimiter=delimiter)
        vars(self).update(connector_words=frozenset(connector_words), _corpora=[])
        self._config()
        if sentences is not None:
            self.add_vocab(sentences)
            if not self.corpus_word_count:
                raise CorpusError("the corpus is empty: it has no tokens")

    def _config(self, **changes: Any) -> PhraseConfig:
        settings = {name: getattr(self, name) for name in PhraseConfig.rules()} | changes
        if callable(settings["scoring"]):  # Its scores may have any range.
            return PhraseConfig(settings["min_count"], passes=settings["passes"])
        return PhraseConfig(**settings)

    def _corpus(self) -> Corpus:
        if self._corpora is None:
            raise ValueError("saved phrases cannot be counted or scored anew: learn them again from the corpus")
        if len(self._corpora) != 1:
            self._corpora = [Corpus.from_corpora(self._corpora)]
        return self._corpora[0]

    @cached_property
    def _found(self) -> list[PhraseTable]:  # type: ignore[override]
        corpus, tables, settings = self._corpus(), list[PhraseTable](), vars(self)
        scoring = settings["min_count"], self.threshold, settings["scoring"]
        for _ in range(settings["passes"]):
            corpus = tables[-1].on_corpus(corpus) if tables else corpus
            tables.append(
                PhraseTable.learn(corpus, *scoring, sorted(settings["connector_words"]), settings["delimiter"])
            )
        return tables

    def add_vocab(self, sentences: CorpusLike) -> None:
        """Count more text. The phrases are found anew when they are next used."""
        if self._corpora is None:
            self._corpus()
        vars(self)["_corpora"].append(as_corpus(sentences))
        self._forget()

    @cached_property
    def corpus_word_count(self) -> int:
        """The tokens that have been counted."""
        return self._corpus().total_tokens

    @cached_property
    def vocab(self) -> Mapping[str, int]:
        """The count of every word but the connector words, and of every pair, joined as a phrase would be."""
        connectors, delimiter = sorted(vars(self)["connector_words"]), vars(self)["delimiter"]
        return MappingProxyType(counts_by_name(self._corpus(), connectors, delimiter))

    def _forget(self) -> None:
        for name in ("_found", "_kept", "phrasegrams", "vocab", "corpus_word_count"):
            vars(self).pop(name, None)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SETTINGS and (name != "threshold" or self._corpora is not None):
            self._corpus()
            self._config(**{name: value} if name in PhraseConfig.rules() else {})
            self._forget()
        super().__setattr__(name, value)

    def _check_threshold(self, threshold: float) -> None:
        if self._corpora is None:
            super()._check_threshold(threshold)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self.freeze()).items() if not callable(value)}
