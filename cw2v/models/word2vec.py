"""word2vec: vectors from sentences."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from cw2v._util.arrays import Array, Key, PathLike
from cw2v._util.files import UTF8, Decoding, find_files
from cw2v._util.overlap import named_paths
from cw2v.config import Config, Word2VecConfig
from cw2v.corpus import CorpusLike
from cw2v.distributed.ranks import group_of
from cw2v.distributed.shards import read_shard
from cw2v.errors import CorpusError, NothingToLearnError
from cw2v.models import defaults
from cw2v.models.base import Call, Dataset, Model, Options
from cw2v.models.datasets import Counts, Sentences
from cw2v.preparation import prepared, text_steps
from cw2v.preparation.phrases import Phrases
from cw2v.preparation.words import Tokenize
from cw2v.training.batches import Batches
from cw2v.training.evidence import Evidence
from cw2v.training.run import logger
from cw2v.training.state import State
from cw2v.training.trial import choose_epochs
from cw2v.vectors.companions import MOST_TOKENS, REACH, UNORDERED_REACH, Companions
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.search import top_rows
from cw2v.vocabulary import TrimRule, Vocabulary

COMMONEST_ITEM = 0.02  # Of the tokens. All prose has a commoner word, so a corpus without one is taken for items.


class Word2Vec(Model):
    """Skip-gram or CBOW, with negative sampling, hierarchical softmax or both. Given a corpus, it trains.

    The corpus is a path (a file, folder or glob), a list of `Path`s, any iterable of token sequences,
    a 2-D integer array or a `Corpus`. `encoding` and `unicode_errors` apply to files.
    `callbacks`, `progress`, `checkpoint`, `checkpoint_every` and `resume` are as for `train`. With `comm`, an mpi4py
    communicator, its ranks train one model together.

    The settings are those of `cw2v.config.Word2VecConfig`, with gensim's names, such as `vector_size` and `sg`.
    `tokenize`, `lowercase` and `phrases` prepare raw text, and then apply to updates and queries as well.
    `pretrained`, a `KeyedVectors` or a file of vectors, gives the first keys and vectors; `freeze` lists
    those that must stay as they are. `trim_rule(token, count, min_count)` gives 1 to drop a token, 2 to keep it, or 0
    to go by `min_count`. It holds for later data too, but is not saved.

    >>> pets = [[pet, verb] for pet in ("cat", "dog") for verb in ("eats", "sleeps")]
    >>> cars = [[car, verb] for car in ("van", "bus") for verb in ("brakes", "stalls")]
    >>> model = Word2Vec((pets + cars) * 100, sg=1, vector_size=16, sample=0)
    >>> model.wv.most_similar("cat")[0][0]
    'dog'
    """

    config_type = Word2VecConfig
    config: Word2VecConfig
    _trim_rule: TrimRule | None = None
    _counted: tuple[list[object], Any] | None = None  # What `build_vocab` read, for `train`, with its `identity`.

    def __init__(
        self,
        sentences: CorpusLike | None = None,
        corpus_file: CorpusLike | None = None,
        *,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        pretrained: KeyedVectors | PathLike | None = None,
        freeze: Iterable[Key] = (),
        trim_rule: TrimRule | None = None,
        comm: Any = None,
        **settings: Any,
    ) -> None:
        self._trim_rule = trim_rule
        with group_of(comm).together():
            path = pretrained
            if isinstance(pretrained, str | os.PathLike):
                pretrained = KeyedVectors.load_any(pretrained)
            super().__init__(comm, **({} if pretrained is None else self._settings_of(pretrained)) | settings)
            self._checkpoint(self._saving, path)
            if pretrained is not None:
                self._start_from(pretrained)
            self.freeze(freeze)
        if sentences is not None or corpus_file is not None:
            self.train(sentences, corpus_file, encoding=encoding, unicode_errors=unicode_errors)

    @classmethod
    def _settings_of(cls, pretrained: KeyedVectors) -> dict[str, Any]:
        return {"vector_size": pretrained.vector_size}

    def _start_from(self, pretrained: KeyedVectors) -> None:
        """It may also be gensim's class."""
        self.wv.add_vectors(list(pretrained.index_to_key), pretrained.vectors)
        self.wv.steps = getattr(pretrained, "steps", ())
        if isinstance(pretrained, KeyedVectors) and pretrained.counts is not None:
            self._state.evidence = Evidence(given=np.array(pretrained.counts, dtype=np.int64))

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_counted": None, "_trim_rule": None}

    @property
    def corpus_count(self) -> int:
        """The number of sentences in the corpus that was counted last."""
        return self._state.numbers.get("corpus_count", 0)

    @property
    def corpus_total_words(self) -> int:
        """The number of tokens in the corpus that was counted last."""
        return self._state.numbers.get("corpus_total_words", 0)

    @property
    def syn1neg(self) -> Array:
        """The output rows of negative sampling."""
        return self._layer("output_weights", self.negative)

    @property
    def syn1(self) -> Array:
        """A copy of the rows of the tree's inner nodes, and a last one of zeros, as gensim has it."""
        return np.array(self._layer("node_weights", self.hs))

    def _layer(self, name: str, is_used: int) -> Array:
        if not (is_used and self._state.is_counted):
            raise AttributeError(name)
        rows = self._state.weights.unpadded().get(name, self.wv.vectors[:0])
        return rows if len(rows) == len(self.wv) else np.pad(rows, [(0, len(self.wv) - len(rows)), (0, 0)])

    def init_sims(self, replace: bool = False) -> None:
        """`wv.init_sims`."""
        self.wv.init_sims(replace)

    def _rule(self, config: Config) -> defaults.TextRule:
        return defaults.SKIP_GRAM if config.sg else defaults.CBOW

    def _defaults(self, vocabulary: Vocabulary, numbers: dict[str, Any], config: Config) -> tuple[int, float]:
        rule, tokens = self._rule(config), deciding_tokens(vocabulary, numbers)
        epochs = config.epochs or min(numbers.get("chosen_epochs") or math.inf, rule.epochs(tokens))
        return int(epochs), rule.rate(tokens, int(epochs))

    def _tried(
        self, batches: Batches, vocabulary: Vocabulary, numbers: dict[str, Any], config: Config
    ) -> dict[str, int]:
        """A trial chooses the epochs of a small corpus. That holds until one comes which is most of the data."""
        is_most = 2 * batches.counts.sum() > vocabulary.counts.sum()
        if not is_most or vocabulary.total < 2 * numbers.get("chosen_at", 0):
            return {}
        if vocabulary.total not in defaults.TRIAL_SIZES:
            return {"chosen_epochs": 0}
        stream = np.concatenate(self._group.gather(batches.known_rows()))
        candidates = self._rule(config).to_try(deciding_tokens(vocabulary, numbers))
        runs = [self._schedule(config.changed(epochs=epochs), vocabulary, numbers) for epochs in candidates]
        epochs = choose_epochs(stream, batches.counts, config, runs) if self._group.rank == 0 else None
        if (epochs := self._group.gather(epochs)[0]) is None:
            return {"chosen_epochs": 0}
        logger.info("held-out sentences chose %d epochs, of up to %d", epochs, candidates[-1])
        return {"chosen_epochs": epochs, "chosen_at": vocabulary.total}

    def _companions(self, old: Companions, dataset: Dataset, batches: Batches, config: Config) -> Companions:
        counts, is_unordered = batches.counts, config.window == "all"
        are_items = dataset.is_events or is_unordered or counts.max() < COMMONEST_ITEM * counts.sum()
        if not (len(old.totals) or (are_items and not self.history)):
            return old
        stream = np.concatenate(self._group.gather(batches.known_rows(MOST_TOKENS // self._group.size)))
        return old.counted(stream, len(counts), UNORDERED_REACH if is_unordered else REACH)

    def _settle(self) -> None:
        """Ranks must not call this apart, so `build_vocab` does it for them."""
        state = self._state
        if self._counted and self.config.epochs is None and state.evidence.start == len(self.history):
            with suppress(CorpusError):  # `train` will say so.
                batches = replace(self._counted[1], config=self.config).batches(self.vocabulary)
                state.numbers |= self._tried(batches, self.vocabulary, state.numbers, self.config)

    def _read(self, data: Any, decoding: Decoding, state: State, is_first_run: bool) -> Dataset:
        """The settings prepare the first corpus. From then on `wv.steps` does, which has recorded them."""
        wv, config = state.wv, self.config
        if isinstance(data, Counts):
            return data
        if isinstance(data, Sentences):
            return replace(data, config=config)
        steps = [] if state.is_counted else text_steps(self.tokenize, self.lowercase)
        is_raw, is_whole = Tokenize() in (*wv.steps, *steps), bool(config.phrases) and is_first_run
        shard = read_shard(data, self._group, decoding, self.workers, is_raw, is_whole)
        is_events = any(self._group.gather(shard.corpus.is_events))
        shard.corpus = shard.corpus.mapped(lambda part: prepared(wv._in_own_keys(part), steps))
        if config.phrases and not state.is_counted and shard.totals()[1]:
            if shard.holders.size > 1:
                raise CorpusError("phrases are found in the whole corpus: give every rank the same one")
            phrases = Phrases(shard.corpus, max(config.min_count, 1), config.phrase_threshold, passes=config.phrases)
            shard.corpus = phrases[shard.corpus]
        return Sentences(shard, config, named_paths(data), is_events, self._trim_rule)

    def build_vocab(
        self,
        corpus_iterable: CorpusLike | None = None,
        corpus_file: CorpusLike | None = None,
        update: bool = False,
        *,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        trim_rule: TrimRule | None = None,
        progress_per: int | None = None,
    ) -> None:
        """Read and count a corpus, and give its keys random vectors. `update` adds to the present keys.

        `progress_per` is accepted from gensim, and has no effect.
        """
        data = one_of(corpus_iterable, corpus_file)
        self._trim_rule = trim_rule or self._trim_rule
        with self._group.together():
            self._counted = identity(data), self._count(data, Decoding(encoding, unicode_errors), update)
            if self._group.size > 1:
                self._settle()

    def build_vocab_from_freq(
        self, word_freq: Mapping[Key, int], *, corpus_count: int | None = None, update: bool = False
    ) -> None:
        """`build_vocab`, from each token's count in place of the corpus."""
        if self.tokenize or self.lowercase or self.phrases:
            raise ValueError("counts cannot be tokenized, lower-cased or joined into phrases: use build_vocab")
        self._count(Counts(word_freq, corpus_count or 0, self.config), UTF8, update)
        self._counted = None

    def train(
        self,
        corpus_iterable: CorpusLike | None = None,
        corpus_file: CorpusLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        *,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        compute_loss: bool = True,
        report_delay: float | None = None,
        **options: Unpack[Options],
    ) -> tuple[int, int]:
        """Train on a corpus, by default the one given to `build_vocab`. Returns (tokens trained, read).

        Tokens that have no vector are passed over. `epochs`, `start_alpha` and `end_alpha` apply to this
        call alone, as do the options: `callbacks`; `progress`, which forces the bar on or off; `checkpoint`, a file
        to save the run to every `checkpoint_every` seconds (600) and on a stop signal; and `resume`.

        `total_examples`, `total_words`, `compute_loss` and `report_delay` are accepted from
        gensim, and have no effect: the corpus is counted exactly, and the loss is always computed.
        """
        data, (mark, counted) = one_of(corpus_iterable, corpus_file), self._counted or ([], None)
        with self._group.together():
            is_counted = counted is not None and (data is None or identity(data) == mark != [])
            if (source := counted if all(self._group.gather(is_counted)) else data) is None:
                raise CorpusError("there is nothing to train on: pass a corpus")
            is_batch = source is not counted and self._state.is_counted and self._group.size == 1
            try:
                return self._fit(
                    source, Call(epochs, start_alpha, end_alpha, Decoding(encoding, unicode_errors)), options
                )
            except NothingToLearnError as error:
                if not (is_batch and error.tokens):
                    raise
                warnings.warn(str(error), stacklevel=2)  # One batch of a stream must not end it.
                return 0, error.tokens

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> list[tuple[Key, float]] | None:
        """The likeliest centre words for a context, by a softmax over the output layer. None if no word is known."""
        if (weights := self._state.weights.unpadded().get("output_weights")) is None:
            raise ValueError("predict_output_word needs a model that was trained with negative above 0")
        if not (known := self.wv._known(context_words_list, may_be_none=True)):
            return None
        context = self.wv[known]
        scores = weights @ (context.mean(axis=0) if self.cbow_mean else context.sum(axis=0))
        odds = np.exp(scores - scores.max())
        odds /= odds.sum()
        return [(self.wv.index_to_key[row], float(odds[row])) for row in top_rows(odds, topn)]


def deciding_tokens(vocabulary: Vocabulary, numbers: dict[str, Any]) -> int:
    """The latest corpus or all before it, whichever is larger. So an update gets the epochs that the model had."""
    latest = min(numbers.get("corpus_total_words", 0), vocabulary.total)
    return max(latest, vocabulary.total - latest)


def one_of(sentences: CorpusLike | None, corpus_file: CorpusLike | None) -> CorpusLike | None:
    if sentences is not None and corpus_file is not None:
        raise TypeError("pass sentences or corpus_file, not both")
    return corpus_file if sentences is None else sentences


def identity(source: object) -> list[object]:
    """Equal for two sources only if one reading serves both. Empty for one that may have changed since."""
    if isinstance(source, str | os.PathLike):
        return [(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in find_files([source])]
    return [source] if isinstance(source, Iterator) else []
