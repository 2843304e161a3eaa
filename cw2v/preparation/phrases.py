"""Phrases: words that go together more often than chance would have it."""

import os
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, NamedTuple, Self

from cw2v._util.arrays import Key, PathLike
from cw2v.config import PhraseConfig
from cw2v.corpus import Corpus, CorpusLike, as_corpus
from cw2v.errors import CorpusError, FormatError
from cw2v.formats.model_file import reading_model_file, write_model_file
from cw2v.preparation import pack_steps, prepared, prepared_tokens, unpack_steps
from cw2v.preparation.phrase_table import PhraseTable
lazy from cw2v.formats.gensim_file import is_pickle
lazy from cw2v.preparation.gensim_file import read_gensim_phrases

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)


class Phrase(NamedTuple):
    text: str
    occurrences: int
    score: float


class Phrases:
    """Learns the phrases of a corpus, and joins them in any other.

    A pair is a phrase if its score is above `threshold`. With `scoring="default"` that is
    (together - min_count) / (first * second) * (distinct words and pairs); with "npmi" it runs from -1 to 1.
    `connector_words` may stand inside a phrase. Each further pass can join the last one's phrases.

    >>> text = [["i", "love", "new", "york"], ["new", "york", "is", "big"], ["is", "love", "big"]]
    >>> phrases = Phrases(text, min_count=1, threshold=1)
    >>> phrases[["a", "new", "york", "minute"]]
    ['a', 'new_york', 'minute']
    """

    def __init__(
        self,
        sentences: CorpusLike,
        min_count: int = PhraseConfig.min_count,
        threshold: float = PhraseConfig.threshold,
        scoring: str = PhraseConfig.scoring,
        connector_words: Iterable[str] = (),
        *,
        passes: int = PhraseConfig.passes,
        delimiter: str = "_",
    ) -> None:
        config = PhraseConfig(min_count, threshold, scoring, passes)
        if isinstance(connector_words, str) or not isinstance(delimiter, str):
            raise TypeError("connector_words is a collection of words, and delimiter a str")
        corpus, connectors = as_corpus(sentences), sorted(set(connector_words))
        if not corpus.total_tokens:
            raise CorpusError("the corpus is empty: it has no tokens")
        self.tables = [PhraseTable.learn(corpus, config, connectors, delimiter)]
        while len(self.tables) < config.passes:
            corpus = self.tables[-1].on_corpus(corpus)
            self.tables.append(PhraseTable.learn(corpus, config, connectors, delimiter))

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

    def freeze(self) -> Self:
        """This object, which already holds nothing but its phrases."""
        return self

    def save(self, path: PathLike) -> None:
        """Write the phrases to a model file."""
        write_model_file(path, {"kind": "Phrases"}, {"preparation": pack_steps(self.tables)})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read phrases that cw2v or gensim saved, or those of a model."""
        phrases = cls.__new__(cls)
        if is_pickle(path):
            phrases.tables = [read_gensim_phrases(path).table]
            return phrases
        with reading_model_file(path) as file:
            steps = unpack_steps(file.array("preparation", "U8", None)) if "preparation" in file else ()
        phrases.tables = [step for step in steps if isinstance(step, PhraseTable)]
        if not phrases.tables:
            raise FormatError(f"{path} holds no phrases")
        return phrases

    def __repr__(self) -> str:
        return f"<Phrases: {sum(len(table.phrases) for table in self.tables):,} phrases>"
