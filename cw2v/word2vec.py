"""word2vec: vectors from sentences."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from cw2v._native.encode import has_neighbours, longest_sentence
from cw2v.arrays import Array, Key, PathLike
from cw2v.config import Word2VecConfig
from cw2v.corpus import Corpus, CorpusLike, as_corpus
from cw2v.errors import CorpusError
from cw2v.files import find_files
from cw2v.model import Model
from cw2v.preparation import prepared, text_steps
from cw2v.preparation.phrases import Phrases
from cw2v.preparation.words import Tokenize
from cw2v.search import top_rows
from cw2v.training.schedule import default_alpha, default_epochs
from cw2v.training.sources import CorpusSource, batch_length
from cw2v.training.state import State
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary

LARGEST_BASKET = 100_000


class Word2Vec(Model):
    """Skip-gram or CBOW, with negative sampling, hierarchical softmax or both. Given a corpus, it trains.

    The corpus is a path (a file, folder or glob), a list of `Path`s, any iterable of token sequences,
    a 2-D integer array or a `Corpus`. `encoding` applies to files. `progress` forces the bar on or off.

    The settings are those of `cw2v.config.Word2VecConfig`, with gensim's names: vector_size=100, window=5,
    min_count=5, max_final_vocab=None, sample=1e-3, sg=0, hs=0, negative=5, ns_exponent=0.75, cbow_mean=1,
    shrink_windows=True, alpha=None, min_alpha=1e-4, epochs=None, seed=1, workers=None, batch_words=None.
    `tokenize`, `lowercase` and `phrases` prepare raw text, and then apply to updates and queries as well.
    `pretrained`, a `KeyedVectors` or a file of vectors, gives the first keys and vectors; `freeze` lists
    those that must stay as they are.

    >>> pets = [[pet, verb] for pet in ("cat", "dog") for verb in ("eats", "sleeps")]
    >>> cars = [[car, verb] for car in ("van", "bus") for verb in ("brakes", "stalls")]
    >>> model = Word2Vec((pets + cars) * 100, sg=1, vector_size=16, sample=0)
    >>> model.wv.most_similar("cat")[0][0]
    'dog'
    """

    config_type = Word2VecConfig
    config: Word2VecConfig
    # The corpus that `build_vocab` encoded, and what tells whether `train` is given the same one.
    _encoded: tuple[object, Corpus] | None = None

    def __init__(
        self,
        sentences: CorpusLike | None = None,
        corpus_file: CorpusLike | None = None,
        *,
        encoding: str = "utf-8",
        pretrained: KeyedVectors | PathLike | None = None,
        freeze: Iterable[Key] = (),
        callbacks: Iterable[Any] = (),
        progress: bool | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(pretrained, str | os.PathLike):
            pretrained = KeyedVectors.load_any(pretrained)
        size = {} if pretrained is None else {"vector_size": pretrained.vector_size}
        super().__init__(callbacks, progress, size | settings)
        if pretrained is not None:
            self.wv.add_vectors(list(pretrained.index_to_key), pretrained.vectors)
            self.wv.steps = getattr(pretrained, "steps", ())
        self.freeze(freeze)
        if (source := one_of(sentences, corpus_file)) is not None:
            self.build_vocab(source, encoding=encoding)
            self.train()
            self._encoded = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_encoded": None}

    @property
    def corpus_count(self) -> int:
        """The number of sentences in the corpus that was counted last."""
        return self._state.corpus_count

    @property
    def corpus_total_words(self) -> int:
        """The number of tokens in the corpus that was counted last."""
        return self._state.corpus_total_words

    def _default_alpha(self, epochs: int) -> float:
        return default_alpha(epochs, self._default_epochs())

    def _default_epochs(self) -> int:
        return default_epochs(int(self.vocabulary.seen_counts.sum()))

    def build_vocab(
        self,
        corpus_iterable: CorpusLike | None = None,
        corpus_file: CorpusLike | None = None,
        update: bool = False,
        *,
        encoding: str = "utf-8",
        progress_per: int | None = None,
    ) -> None:
        """Read and count a corpus, and give its keys random vectors. `update` adds to the present keys.

        `progress_per` is accepted from gensim, and has no effect.
        """
        self._check_idle()
        if self.history and not update:
            raise ValueError("a new vocabulary would erase what the model has learnt: pass update=True")
        source = one_of(corpus_iterable, corpus_file)
        fresh = not update and self.vocabulary.counts.any()
        self._count(State(KeyedVectors(self.vector_size)) if fresh else self._state, source, encoding)

    def _absorb(self, data: Any, schedule: tuple[Any, Any, Any], callbacks: Iterable[Any]) -> None:
        self._count(self._state, data, "utf-8", must_train=True)
        self.train(None, None, None, None, *schedule, callbacks=callbacks)
        self._encoded = None

    def _read(self, source: CorpusLike | None, encoding: str, wv: KeyedVectors) -> Corpus:
        raw = bool(self.tokenize) or Tokenize() in wv.steps
        corpus = wv._in_own_keys(as_corpus(source, encoding, self.workers, raw))
        return prepared(corpus, text_steps(self.tokenize, self.lowercase))

    def _count(self, state: State, source: CorpusLike | None, encoding: str, must_train: bool = False) -> None:
        """Nothing changes unless all is well."""
        mark, min_count = identity(source), max(self.min_count, 1)
        state.adopt_added_keys()
        corpus, is_first = self._read(source, encoding, state.wv), not state.vocabulary.counts.any()
        if is_first and self.phrases and corpus.total_tokens:
            corpus = Phrases(corpus, min_count, self.phrase_threshold, passes=self.phrases)[corpus]
        vocabulary = state.vocabulary.counted(corpus.table, corpus.counts).admitted(min_count, self.max_final_vocab)
        self._check_size(corpus, vocabulary)
        if must_train:
            self._check_trainable(corpus, vocabulary.rows_of(corpus.table))
        state.grow(vocabulary, self.seed)
        if is_first:
            state.wv.steps = corpus.steps
        state.corpus_count, state.corpus_total_words = len(corpus), corpus.total_tokens
        self._state, self._encoded = state, (mark, corpus)

    def _check_trainable(self, corpus: Corpus, rows: Array) -> None:
        if not has_neighbours(corpus.ids, rows):
            raise CorpusError(f"there is nothing to learn: {why_no_neighbours(corpus)}")
        if self.window == "all" and (longest := longest_sentence(corpus.ids)) > LARGEST_BASKET:
            raise CorpusError(
                f"window='all' trains every pair in a sentence, so the limit is {LARGEST_BASKET:,} tokens, "
                f"but one has {longest:,}: split or drop it, or give a number"
            )

    def _check_size(self, corpus: Corpus, vocabulary: Vocabulary) -> None:
        if not corpus.total_tokens:
            raise CorpusError("the corpus is empty: it has no tokens")
        if len(vocabulary) > 1:
            return
        if len(corpus.table) == 1:
            raise CorpusError(f"the corpus has only one word, {corpus.table.keys()[0]!r}; training needs two")
        enough = f"only one word, {vocabulary.keys[0]!r}," if len(vocabulary) else "no word"
        raise CorpusError(
            f"{enough} of {len(corpus.table):,} occurs min_count={self.min_count} times, "
            "and training needs two: lower min_count, or use more text"
        )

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
        callbacks: Iterable[Any] = (),
        compute_loss: bool = True,
        report_delay: float | None = None,
    ) -> tuple[int, int]:
        """Train on a corpus, by default the one given to `build_vocab`. Returns (tokens trained, read).

        Tokens that have no vector are passed over. `epochs`, `start_alpha` and `end_alpha` apply to this
        call alone. `total_examples`, `total_words`, `compute_loss` and `report_delay` are accepted from
        gensim, and have no effect: the corpus is counted exactly, and the loss is always computed.
        """
        self._schedule(epochs, start_alpha, end_alpha)  # Refuses bad values before a long read.
        source = one_of(corpus_iterable, corpus_file)
        self._state.adopt_added_keys()
        if source is not None and not self.vocabulary.counts.any():
            self.build_vocab(source, update=True, encoding=encoding)
            source = None
        if self._encoded and (source is None or ((mark := identity(source)) and mark == self._encoded[0])):
            corpus = self._encoded[1]
        elif source is None:
            raise CorpusError("there is nothing to train on: pass a corpus")
        else:
            corpus = self._read(source, encoding, self.wv)
        rows = self.vocabulary.rows_of(corpus.table)
        self._check_trainable(corpus, rows)
        schedule = self._schedule(epochs, start_alpha, end_alpha)
        length = batch_length(self.batch_words, corpus.total_tokens, schedule.epochs, self.workers)
        return self._fit(CorpusSource(corpus, length), rows, schedule, callbacks)

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> list[tuple[Key, float]]:
        """The likeliest centre words for a context, by a softmax over the output layer's scores."""
        if (weights := self._state.matrices().get("output_weights")) is None:
            raise ValueError("predict_output_word needs a model that was trained with negative above 0")
        context = self.wv[self.wv._known(context_words_list)]
        scores = weights @ (context.mean(axis=0) if self.cbow_mean else context.sum(axis=0))
        odds = np.exp(scores - scores.max())
        odds /= odds.sum()
        return [(self.wv.index_to_key[row], float(odds[row])) for row in top_rows(odds, topn)]


def one_of(sentences: CorpusLike | None, corpus_file: CorpusLike | None) -> CorpusLike | None:
    if sentences is not None and corpus_file is not None:
        raise TypeError("pass sentences or corpus_file, not both")
    return corpus_file if sentences is None else sentences


def identity(source: object) -> list[object]:
    """Equal for two sources only if one reading serves both. Empty for one that may have changed since."""
    if isinstance(source, str | os.PathLike):
        return [(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in find_files([source])]
    return [source] if isinstance(source, Iterator) else []


def why_no_neighbours(corpus: Corpus) -> str:
    if not corpus.total_tokens:
        return "the corpus is empty (a generator can be read only once)"
    if has_neighbours(corpus.ids, np.zeros(len(corpus.table), dtype=np.int32)):
        return "no sentence has two tokens that are in the vocabulary; lower min_count, or add them with update"
    return "every sentence has only one token; put a whole sentence on each line, with spaces between tokens"
