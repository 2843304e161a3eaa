"""One pass of phrases: finding them, and joining them."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cw2v._native.constants import BREAK
from cw2v._native.keytable import KeyTable
from cw2v._native.phrasing import Matcher, count_candidates
from cw2v._util.arrays import Array, Key
from cw2v.corpus import Corpus
from cw2v.corpus.stream import StreamWriter, whole_sentences

type Scorer = Callable[..., float]

WORD_BYTES = 8  # What a phrase's list takes for each word, beside its text.


class Pairs:
    """The pairs of words that occur `min_count` times, with nothing but connector words between them."""

    def __init__(self, corpus: Corpus, connector_words: list[Key], min_count: int) -> None:
        connectors, self._corpus, words = KeyTable(), corpus, len(corpus.counts)
        connectors.add_keys(connector_words)
        self.is_word = (connectors.ids_of(corpus.table) < 0) & (corpus.counts > 0)
        found, pairs, tails = count_candidates(corpus.ids, corpus.counts, (~self.is_word).view(np.int8), min_count)
        self._first, self._tail, self.counts = found.T
        self.distinct = pairs + np.count_nonzero(self.is_word)
        """Words and pairs, however rare."""
        packed, offsets = tails.packed()
        # With each word as a tail of its own, tail t is tail_ids[ends[t]:ends[t + 1]].
        self._tail_ids: Array = np.append(np.arange(words), packed.view(np.int32))
        self._ends = np.append(np.arange(words), words + offsets // 4)

    def end_counts(self) -> tuple[Array, Array]:
        """Those of each pair's first word and last."""
        return self._corpus.counts[self._first], self._corpus.counts[self._tail_ids[self._ends[self._tail + 1] - 1]]

    def words(self, pairs: Array | slice) -> list[list[Key]]:
        keys, tails = np.fromiter(self._corpus.table.keys(), dtype=object), self._tail[pairs]
        columns, tail_words = (
            (keys[self._first[pairs]], self._ends[tails], self._ends[tails + 1]),
            keys[self._tail_ids].tolist(),
        )
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [[word, *tail_words[start:stop]] for word, start, stop in rows]


def counts_by_name(corpus: Corpus, connector_words: list[Key], delimiter: str) -> dict[str, int]:
    pairs = Pairs(corpus, connector_words, 1)
    words = np.flatnonzero(pairs.is_word)
    counts = dict(zip(corpus.table.keys(words), corpus.counts[words].tolist(), strict=True))
    for pair, count in zip(pairs.words(slice(None)), pairs.counts.tolist(), strict=True):
        name = delimiter.join(map(str, pair))
        counts[name] = counts.get(name, 0) + count
    return counts


def splits(
    text: str,
    delimiter: str,
    connectors: Container[Key],
    spend: Callable[[int], object] = int,
    before: tuple[str, ...] = (),
) -> Iterator[list[str]]:
    """Each way to read it as two words with connectors between. `spend` is told the bytes that each try takes."""
    if before and text not in connectors:
        yield [*before, text]
    cut = -1
    while (cut := text.find(delimiter, cut + 1)) >= 0:
        spend(len(text) + WORD_BYTES * len(before))
        if (text[:cut] in connectors) == bool(before):
            yield from splits(text[cut + len(delimiter) :], delimiter, connectors, spend, (*before, text[:cut]))


def rescored(tables: list[PhraseTable], scores: Mapping[str, float]) -> list[PhraseTable]:
    """With just these phrases. New ones join the last pass."""
    rows = [
        [[*phrase[:2], scores[name]] for name, phrase in zip(table.names, table.phrases, strict=True) if name in scores]
        for table in tables
    ]
    for text in scores.keys() - {name for table in tables for name in table.names}:
        if not (ways := list(splits(text, tables[-1].delimiter, tables[-1].connector_words))):
            raise ValueError(f"the phrase {text!r} is not two words joined by {tables[-1].delimiter!r}")
        rows[-1] += [[words, 0, scores[text]] for words in ways]
    best_first = (sorted(phrases, key=lambda phrase: -phrase[2]) for phrases in rows)
    return [replace(table, phrases=phrases) for table, phrases in zip(tables, best_first, strict=True)]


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
    def learn(
        cls,
        corpus: Corpus,
        min_count: int,
        threshold: float,
        scoring: str | Scorer,
        connectors: list[Key],
        delimiter: str,
    ) -> PhraseTable:
        pairs = Pairs(corpus, connectors, 1 if callable(scoring) else min_count)
        first, last = pairs.end_counts()
        if callable(scoring):
            whole = {"len_vocab": pairs.distinct, "min_count": min_count, "corpus_word_count": corpus.total_tokens}
            counts = zip(first.tolist(), last.tolist(), pairs.counts.tolist(), strict=True)
            scores = np.array([scoring(worda_count=a, wordb_count=b, bigram_count=ab, **whole) for a, b, ab in counts])
        elif scoring == "npmi":
            share = pairs.counts / corpus.total_tokens
            scores = np.log(share * corpus.total_tokens**2 / (first.astype(float) * last)) / -np.log(share)
        else:
            scores = (pairs.counts - min_count) / (first.astype(float) * last) * pairs.distinct
        best = np.flatnonzero(scores > threshold)
        best = best[np.argsort(-scores[best], kind="stable")]
        rows = zip(pairs.words(best), pairs.counts[best].tolist(), scores[best].tolist(), strict=True)
        return cls(list(map(list, rows)), connectors, delimiter)

    def above(self, threshold: float) -> PhraseTable:
        kept = [phrase for phrase in self.phrases if phrase[2] > threshold]
        return self if len(kept) == len(self.phrases) else replace(self, phrases=kept)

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
