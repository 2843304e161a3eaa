"""A corpus, or only its counts, as a `Dataset`."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from cw2v._native.encode import has_neighbours, longest_sentence
from cw2v._native.keytable import KeyTable
from cw2v._util.arrays import Array, Key, PathLike
from cw2v.config import Word2VecConfig
from cw2v.corpus.parts import Part, count_keys
from cw2v.distributed.shards import Shard
from cw2v.errors import CorpusError, NothingToLearnError
from cw2v.training.batches import Batches
from cw2v.training.evidence import extended
from cw2v.vocabulary import TrimRule, Vocabulary

LARGEST_BASKET = 100_000


@dataclass
class Sentences:
    """A corpus as a `Dataset`."""

    shard: Shard
    config: Word2VecConfig
    named_paths: list[PathLike]
    is_events: bool
    rule: TrimRule | None = None
    _amounts: tuple[Vocabulary, Array] | None = None

    def __post_init__(self) -> None:
        self.steps, (sentences, tokens) = self.shard.corpus.steps, self.shard.totals()
        self.numbers = {"corpus_count": sentences, "corpus_total_words": tokens}

    def count(self, known: Vocabulary, is_new: bool) -> Vocabulary:
        if not is_new and known.counts.any():
            return known
        if not (tokens := self.numbers["corpus_total_words"]):
            raise CorpusError("the corpus is empty: it has no tokens")
        min_count, limit = (1, None) if self.rule else (max(self.config.min_count, 1), self.config.max_final_vocab)
        table, counts = count_keys(self.shard.corpus.parts, self.shard.holders, min_count, limit, known.census().table)
        vocabulary = counted(known, table, counts, tokens, self.config, self.rule)
        if not known.total:
            self._amounts = vocabulary, vocabulary.counts
        return vocabulary

    def amounts(self, vocabulary: Vocabulary) -> Array:
        if not self._amounts or self._amounts[0] is not vocabulary:
            counts = np.zeros(len(vocabulary) + 1, dtype=np.int64)  # The last is for tokens without a row.
            for table, in_part in map(Part.opened, self.shard.corpus.parts):
                counts[vocabulary.rows_of(table)] += in_part
            self._amounts = vocabulary, np.sum(self.shard.holders.gather(counts[:-1]), axis=0)
        return extended(self._amounts[1], len(vocabulary))

    def batches(self, vocabulary: Vocabulary) -> Batches:
        corpus = self.shard.corpus
        ids, rows = corpus.numbered(vocabulary.rows_of, len(vocabulary))
        if not any(self.shard.holders.gather(has_neighbours(ids, rows))):
            error = NothingToLearnError(f"there is nothing to learn: {why_no_neighbours(ids, len(rows))}")
            error.tokens = self.numbers["corpus_total_words"]
            raise error
        if self.config.window == "all" and (longest := longest_sentence(ids)) > LARGEST_BASKET:
            raise CorpusError(
                f"window='all' trains every pair in a sentence, so the limit is {LARGEST_BASKET:,} tokens, "
                f"but one has {longest:,}: split or drop it, or give a number"
            )
        ours = self.shard.to_train(ids)
        tokens = corpus.total_tokens * len(ours) // max(1, len(ids))
        return Batches(ours, rows, self.amounts(vocabulary), tokens, corpus.fingerprint)


class Counts:
    steps: tuple[Any, ...] = ()
    is_events = False

    def __init__(self, counts: Mapping[Key, int], sentences: int, config: Word2VecConfig) -> None:
        for key, count in counts.items():
            if not (isinstance(count, Real) and 0 <= float(count) < 2**48 and float(count).is_integer()):
                raise ValueError(f"the count of {key!r:.60} must be a whole number from 0 up, not {count!r:.60}")
        self._table, self._config = KeyTable(), config
        ids = self._table.add_keys(counts)
        self._counts = np.bincount(ids, list(counts.values()), len(self._table)).astype(np.int64)
        self.numbers = {"corpus_count": int(sentences), "corpus_total_words": int(self._counts.sum())}

    def count(self, known: Vocabulary, is_new: bool) -> Vocabulary:
        return counted(known, self._table, self._counts, self.numbers["corpus_total_words"], self._config)

    def amounts(self, vocabulary: Vocabulary) -> Array:
        amounts = np.zeros(len(vocabulary) + 1, dtype=np.int64)  # The last is for tokens without a row.
        amounts[vocabulary.rows_of(self._table)] = self._counts
        return amounts[:-1]

    def batches(self, vocabulary: Vocabulary) -> Batches:
        raise CorpusError("counts are nothing to train on: pass a corpus")


def counted(
    known: Vocabulary, table: KeyTable, counts: Array, tokens: int, config: Word2VecConfig, rule: TrimRule | None = None
) -> Vocabulary:
    vocabulary = known.counted(table, counts, max(config.min_count, 1), config.max_final_vocab, rule)
    if len(vocabulary) < 2:
        raise CorpusError(why_too_few(vocabulary, tokens, config.min_count))
    return vocabulary


def why_too_few(vocabulary: Vocabulary, tokens: int, min_count: int) -> str:
    seen = vocabulary.census().table
    distinct = f"{len(seen):,}" if vocabulary.total >= tokens else "very many"
    if distinct == "1":
        return f"the corpus has only one word, {seen.keys()[0]!r}; training needs two"
    enough = f"only one word, {vocabulary.keys[0]!r}," if len(vocabulary) else "no word"
    return (
        f"{enough} of {distinct} occurs min_count={min_count} times, "
        "and training needs two: lower min_count, or use more text"
    )


def why_no_neighbours(ids: Array, distinct: int) -> str:
    if not distinct:
        return "the corpus is empty (a generator can be read only once)"
    if has_neighbours(ids, np.zeros(distinct, dtype=np.int32)):
        return "no sentence has two tokens that are in the vocabulary; lower min_count, or add them with update"
    return "every sentence has only one token; put a whole sentence on each line, with spaces between tokens"
