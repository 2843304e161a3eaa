"""word2vec: vectors from sentences."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from cw2v._native.encode import has_neighbours, longest_sentence
from cw2v.arrays import Array, Key, PathLike
from cw2v.config import Word2VecConfig
from cw2v.corpus import CorpusLike
from cw2v.corpus.parts import count_keys
from cw2v.corpus.shares import Share, read_share
from cw2v.errors import CorpusError
from cw2v.files import Decoding, find_files
from cw2v.model import Model
from cw2v.overlap import named_paths
from cw2v.preparation import prepared, text_steps
from cw2v.preparation.phrases import Phrases
from cw2v.preparation.words import Tokenize
from cw2v.ranks import Ranks
from cw2v.search import top_rows
from cw2v.training.call import Call, Options
from cw2v.training.schedule import default_alpha, default_epochs
from cw2v.training.sources import CorpusSource
from cw2v.training.state import State
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary

LARGEST_BASKET = 100_000


class Word2Vec(Model):
    """Skip-gram or CBOW, with negative sampling, hierarchical softmax or both. Given a corpus, it trains.

    The corpus is a path (a file, folder or glob), a list of `Path`s, any iterable of token sequences,
    a 2-D integer array or a `Corpus`. `encoding` and `unicode_errors` apply to files.
    `callbacks`, `progress`, `checkpoint`, `checkpoint_every` and `resume` are as for `train`. With `comm`, an mpi4py
    communicator, its ranks train one model together.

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
    _encoded: tuple[object, Share] | None = None
    _paths: tuple[Path, ...] = ()  # Those that `build_vocab` was given.

    def __init__(
        self,
        sentences: CorpusLike | None = None,
        corpus_file: CorpusLike | None = None,
        *,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        pretrained: KeyedVectors | PathLike | None = None,
        freeze: Iterable[Key] = (),
        comm: Any = None,
        **settings: Any,
    ) -> None:
        with Ranks(comm).together():
            named = [path for data in (sentences, corpus_file, pretrained) for path in named_paths(data)]
            if isinstance(pretrained, str | os.PathLike):
                pretrained = KeyedVectors.load_any(pretrained)
            size = {} if pretrained is None else {"vector_size": pretrained.vector_size}
            super().__init__(comm, **size | settings)
            self._checkpoint(self._saving).check_apart(list(map(Path, named)))
            if pretrained is not None:
                self.wv.add_vectors(list(pretrained.index_to_key), pretrained.vectors)
                self.wv.steps = getattr(pretrained, "steps", ())
            self.freeze(freeze)
        if (source := one_of(sentences, corpus_file)) is not None:
            self.build_vocab(source, encoding=encoding, unicode_errors=unicode_errors)
            self.train()
            self._encoded = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_encoded": None, "_paths": ()}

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
        unicode_errors: str = "strict",
        progress_per: int | None = None,
    ) -> None:
        """Read and count a corpus, and give its keys random vectors. `update` adds to the present keys.

        `progress_per` is accepted from gensim, and has no effect.
        """
        with self._ranks.together():
            self._check_idle()
            if self.history and not update:
                raise ValueError("a new vocabulary would erase what the model has learnt: pass update=True")
            source = one_of(corpus_iterable, corpus_file)
            state = (
                State(KeyedVectors(self.vector_size)) if not update and self.vocabulary.counts.any() else self._state
            )
            mark = identity(source)
            share, vocabulary = self._count(state, source, Decoding(encoding, unicode_errors))
            self._admit(state, share, vocabulary)
            self._encoded, self._paths = (mark, share), tuple(map(Path, named_paths(source)))

    def _absorb(self, data: Any, decoding: Decoding, call: Call) -> tuple[int, int]:
        self._encoded = None
        if call.resumed:  # It has counted this data already.
            share = self._read(data, decoding, call.resumed.wv, divide=not self.phrases or call.resumed.run_start > 0)
            return self._fit(*self._source(share, call.resumed.vocabulary), call)
        share, vocabulary = self._count(self._state, data, decoding)
        source, rows = self._source(share, vocabulary)
        self._admit(self._state, share, vocabulary)  # Only now that nothing can refuse the data.
        return self._fit(source, rows, call)

    def _read(self, source: CorpusLike | None, decoding: Decoding, wv: KeyedVectors, divide: bool = True) -> Share:
        raw = bool(self.tokenize) or Tokenize() in wv.steps
        share = read_share(source, self._ranks, decoding, self.workers, raw, divide)
        steps = text_steps(self.tokenize, self.lowercase)
        return replace(share, corpus=share.corpus.mapped(lambda part: prepared(wv._in_own_keys(part), steps)))

    def _count(self, state: State, source: CorpusLike | None, decoding: Decoding) -> tuple[Share, Vocabulary]:
        """Read a corpus, and give the vocabulary that the model would have with it."""
        state.adopt_added_keys()
        old, min_count, limit = state.vocabulary, max(self.min_count, 1), self.max_final_vocab
        finds_phrases = bool(self.phrases) and not old.counts.any()
        share = self._read(source, decoding, state.wv, divide=not finds_phrases)
        if not (tokens := share.totals()[1]):
            raise CorpusError("the corpus is empty: it has no tokens")
        if finds_phrases:
            if share.holders.size > 1:
                raise CorpusError("phrases are found in the whole corpus: give every rank the same one")
            share.corpus = Phrases(share.corpus, min_count, self.phrase_threshold, passes=self.phrases)[share.corpus]
        table, counts = count_keys(share.corpus.parts, share.holders, min_count, limit, old.seen)
        vocabulary = old.counted(table, counts).admitted(min_count, limit)
        if len(vocabulary) < 2:
            raise CorpusError(why_too_few(vocabulary, tokens, self.min_count))
        return share, vocabulary

    def _admit(self, state: State, share: Share, vocabulary: Vocabulary) -> None:
        is_first = not state.vocabulary.counts.any()
        self._grow(state, vocabulary)
        if is_first:
            state.wv.steps = share.corpus.steps
        state.corpus_count, state.corpus_total_words = share.totals()
        self._state = state

    def _source(self, share: Share, vocabulary: Vocabulary) -> tuple[CorpusSource, Array]:
        """The corpus as the driver takes it, and the row of each of its ids."""
        ids, rows = share.corpus.numbered(vocabulary.rows_of, len(vocabulary))
        if not any(share.holders.gather(has_neighbours(ids, rows))):
            raise CorpusError(f"there is nothing to learn: {why_no_neighbours(ids, len(rows))}")
        if self.window == "all" and (longest := longest_sentence(ids)) > LARGEST_BASKET:
            raise CorpusError(
                f"window='all' trains every pair in a sentence, so the limit is {LARGEST_BASKET:,} tokens, "
                f"but one has {longest:,}: split or drop it, or give a number"
            )
        return CorpusSource(share, ids, self._ranks), rows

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
        source = one_of(corpus_iterable, corpus_file)
        with self._calling(self._paths if source is None else source, epochs, start_alpha, end_alpha, options) as call:
            self._state.adopt_added_keys()
            if source is not None and not self.vocabulary.counts.any():
                self.build_vocab(source, update=True, encoding=encoding, unicode_errors=unicode_errors)
                source = None
            is_encoded = source is None or ((mark := identity(source)) and self._encoded and mark == self._encoded[0])
            if all(self._ranks.gather(bool(is_encoded))) and self._encoded:
                share = self._encoded[1]
            elif source is None:
                raise CorpusError("there is nothing to train on: pass a corpus")
            else:
                share = self._read(source, Decoding(encoding, unicode_errors), self.wv)
            return self._fit(*self._source(share, (call.resumed or self._state).vocabulary), call)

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


def why_too_few(vocabulary: Vocabulary, tokens: int, min_count: int) -> str:
    distinct = f"{len(vocabulary.seen):,}" if vocabulary.seen_counts.sum() >= tokens else "very many"
    if distinct == "1":
        return f"the corpus has only one word, {vocabulary.seen.keys()[0]!r}; training needs two"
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
