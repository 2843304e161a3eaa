"""One pass of phrases: finding them, and joining them."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._native.keytable import KeyTable
from cw2v._native.phrasing import Matcher, count_candidates
from cw2v._util.arrays import Array, Key
from cw2v.config import PhraseConfig
from cw2v.corpus import Corpus
from cw2v.corpus.stream import StreamWriter, whole_sentences


@dataclass
class PhraseTable:
    phrases: list[list[Any]]
    """[words, count, score] for each phrase, best first."""
    connector_words: list[Key]
    delimiter: str

    def __post_init__(self) -> None:
        """The arguments may come from a file, and the native matcher trusts them."""
        self.phrases = [[list(words), int(count), float(score)] for words, count, score in self.phrases]
        if not isinstance(self.delimiter, str) or any(len(words) < 2 for words, _, _ in self.phrases):
            raise ValueError("a phrase needs two words or more, and a string to put between them")
        _ = self._numbers  # Fails for a word that cannot be a key.

    @classmethod
    def learn(cls, corpus: Corpus, config: PhraseConfig, connector_words: list[Key], delimiter: str) -> PhraseTable:
        connectors = KeyTable()
        connectors.add_keys(connector_words)
        is_connector, counts = connectors.ids_of(corpus.table) >= 0, corpus.counts
        found, candidates, tails = count_candidates(corpus.ids, counts, is_connector.view(np.int8), config.min_count)
        packed, offsets = tails.packed()
        # With each word as a tail of its own, tail t is tail_ids[ends[t]:ends[t + 1]].
        tail_ids: Array = np.append(np.arange(len(counts)), packed.view(np.int32))
        ends = np.append(np.arange(len(counts)), len(counts) + offsets // 4)
        first, tail, together = found.T
        apart = counts[first].astype(float) * counts[tail_ids[ends[tail + 1] - 1]]
        if config.scoring == "npmi":
            share = together / corpus.total_tokens
            scores = np.log(share * corpus.total_tokens**2 / apart) / -np.log(share)
        else:
            scores = (together - config.min_count) / apart * (candidates + np.count_nonzero(counts[~is_connector]))
        best = np.flatnonzero(scores > config.threshold)
        best = best[np.argsort(-scores[best], kind="stable")]
        keys = np.fromiter(corpus.table.keys(), dtype=object)
        tail_words = keys[tail_ids].tolist()
        columns = keys[first[best]], ends[tail[best]], ends[tail[best] + 1], together[best], scores[best]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        phrases = [[[word, *tail_words[start:stop]], count, score] for word, start, stop, count, score in rows]
        return cls(phrases, connector_words, delimiter)

    @cached_property
    def names(self) -> list[str]:
        return [self.delimiter.join(map(str, words)) for words, _, _ in self.phrases]

    @cached_property
    def _numbers(self) -> dict[Key, int]:
        words = [*self.connector_words, *(word for words, _, _ in self.phrases for word in words)]
        return {word: number for number, word in enumerate(dict.fromkeys(words))}

    @cached_property
    def _matcher(self) -> Matcher:
        is_connector = np.arange(len(self._numbers) + 1) < len(self.connector_words)
        sequences = ([self._numbers[word] for word in words] for words, _, _ in self.phrases)
        return Matcher(sequences, is_connector.view(np.int8))

    @property
    def words(self) -> Container[Key]:
        return self._numbers

    def _numbered(self, tokens: list[Key]) -> Array:
        """The matcher's number for each token, and then BREAK."""
        number, other = self._numbers.get, len(self._numbers)
        return np.array([*[number(token, other) for token in tokens], BREAK], dtype=np.int32)

    def on_tokens(self, tokens: list[Key]) -> list[Key]:
        count, names = len(tokens), self.names
        joined = self._matcher.join(self._numbered(tokens), np.arange(count, dtype=np.int32), count)
        return [tokens[i] if i < count else names[i - count] for i in joined.tolist()]

    def on_corpus(self, corpus: Corpus) -> Corpus:
        keys, writer = corpus.table.keys(), StreamWriter()
        numbers, new_ids = self._numbered(keys), writer.table.add_keys(keys + self.names)
        for ids in whole_sentences(corpus.ids):
            writer.append(self._matcher.join(numbers[ids], ids, len(keys)), new_ids)
        return Corpus.from_stream(writer)

    def on_batch(self, corpus: Corpus) -> Corpus:
        """`on_corpus` in one piece, with no work for the phrases that do not occur. It takes over the table."""
        writer, first = StreamWriter(), len(corpus.table)
        joined = self._matcher.join(self._numbered(corpus.table.keys())[corpus.ids], corpus.ids, first)
        places = np.flatnonzero(joined >= first)
        found, which = np.unique(joined[places] - first, return_inverse=True)
        writer.table = corpus.table
        joined[places] = writer.table.add_keys([self.names[phrase] for phrase in found.tolist()])[which]
        writer.append(joined)
        return Corpus.from_stream(writer)

    def describe(self) -> dict[str, Any]:
        return {"phrases": self.phrases, "connector_words": self.connector_words, "delimiter": self.delimiter}

    def __getstate__(self) -> dict[str, Any]:
        return self.describe()
