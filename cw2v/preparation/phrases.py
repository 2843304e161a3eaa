"""Phrases: words that go together more often than chance would have it."""

import math
import os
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
EDIT_FROZEN = "these phrases are found anew when a setting or the corpus changes: edit those of phrases.freeze()"
CACHED = ("_kept", "phrasegrams", "vocab")
SETTINGS = (*PhraseConfig.rules(), "connector_words", "delimiter")


class Phrase(NamedTuple):
    text: str
    occurrences: int
    score: float


def noting_the_edit(method: Any) -> Any:
    def edit(self: Phrasegrams, *arguments: Any, **named: Any) -> Any:
        if self.is_fixed:
            raise TypeError(EDIT_FROZEN)
        self.is_edited = True
        return method(self, *arguments, **named)

    return edit


class Phrasegrams(dict[str, float]):
    """Scores whose owner can tell that they were changed."""

    is_edited = is_fixed = False
    __setitem__, __delitem__, __ior__, clear, pop, popitem, setdefault, update = map(
        noting_the_edit,
        (
            dict.__setitem__,
            dict.__delitem__,
            dict.__ior__,
            dict.clear,
            dict.pop,
            dict.popitem,
            dict.setdefault,
            dict.update,
        ),
    )

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class Joiner:
    """Joins phrases, a pass after another."""

    threshold: Any = None
    _corpora: list[Corpus] | None = None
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
            if self._corpora is not None:
                raise TypeError(EDIT_FROZEN)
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
        """{phrase: score}. Once they are frozen or loaded, phrases can be deleted here, added or given other scores."""
        named = chain.from_iterable(zip(table.names, table.phrases, strict=True) for table in reversed(self._found))
        scores = Phrasegrams((text, score) for text, (_, _, score) in named)
        scores.is_fixed = self._corpora is not None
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
        is_known = self.threshold is not None and math.isfinite(self.threshold)
        description = {"kind": "Phrases"} | ({"threshold": float(self.threshold)} if is_known else {})
        write_model_file(path, description, {"preparation": pack_steps(self.tables)})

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
            if "threshold" in file.description:
                vars(phrases).update(dict.fromkeys(("threshold", "_found_above"), float(file.description["threshold"])))
        phrases._found = [step for step in steps if isinstance(step, PhraseTable)]
        if not phrases._found:
            raise FormatError(f"{path} holds no phrases")
        return phrases

    def __getstate__(self) -> dict[str, Any]:
        """Without the corpus or a scoring function."""
        state = {"tables": self.tables} | vars(self) | {"_found_above": self.threshold}
        left_out = (*CACHED, "_found", "_corpora")
        return {name: value for name, value in state.items() if name not in left_out and not callable(value)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_found" if name == "tables" else name: value for name, value in state.items()})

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
        for name in (*CACHED, "_found", "corpus_word_count"):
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
