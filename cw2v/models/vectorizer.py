"""Vectors for texts, as a scikit-learn transformer. It needs the `sklearn` extra."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from cw2v._util.arrays import Array, PathLike
from cw2v._util.extras import needs_extra
from cw2v.config import Word2VecConfig
from cw2v.corpus import Corpus
from cw2v.models.base import Model
from cw2v.models.fasttext import FastText
from cw2v.models.word2vec import Word2Vec
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vectors.texts import as_tokens, checked

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted


def several(texts: Iterable[Any]) -> Iterable[Any]:
    if isinstance(texts, str):
        raise ValueError("expected an iterable of texts, not one string: put it in a list")
    return texts


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer from texts to their vectors, by `KeyedVectors.embed`. It needs the `sklearn` extra.

    `vectors` is a `KeyedVectors`, a model or a path, and the other parameters are then unused. Without it, `fit` trains
    `Word2Vec`, or with `subwords` `FastText`, on the texts. The parameters are their settings, and `settings` is a dict
    of any others. After `fit`, `wv_` holds the word vectors.

    >>> TextVectorizer(vector_size=8, min_count=1).fit_transform(["Cats purr.", "Dogs bark; cats don't."]).shape
    (2, 8)
    """

    def __init__(
        self,
        vectors: KeyedVectors | Model | PathLike | None = None,
        *,
        vector_size: int = Word2VecConfig.vector_size,
        window: int | str = Word2VecConfig.window,
        min_count: int = Word2VecConfig.min_count,
        sample: float | None = Word2VecConfig.sample,
        sg: int | None = Word2VecConfig.sg,
        negative: int = Word2VecConfig.negative,
        alpha: float | None = Word2VecConfig.alpha,
        epochs: int | None = Word2VecConfig.epochs,
        tokenize: bool = True,
        lowercase: bool = True,
        phrases: int = Word2VecConfig.phrases,
        subwords: bool = False,
        workers: int | None = Word2VecConfig.workers,
        seed: int | None = Word2VecConfig.seed,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.vectors = vectors
        self.vector_size = vector_size
        self.window = window
        self.min_count = min_count
        self.sample = sample
        self.sg = sg
        self.negative = negative
        self.alpha = alpha
        self.epochs = epochs
        self.tokenize = tokenize
        self.lowercase = lowercase
        self.phrases = phrases
        self.subwords = subwords
        self.workers = workers
        self.seed = seed
        self.settings = settings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        tags.requires_fit = self.vectors is None
        return tags

    def __sklearn_clone__(self) -> Self:
        """Clones share the given vectors, of which a search would otherwise make a copy for each fit."""
        bare = object.__new__(type(self))
        bare.__dict__ = vars(self) | {"vectors": None}
        twin = BaseEstimator.__sklearn_clone__(bare)
        twin.vectors = self.vectors
        return twin

    def _given(self) -> KeyedVectors:
        if isinstance(self.vectors, str | os.PathLike):
            return KeyedVectors.load_any(self.vectors)
        wv = self.vectors.wv if isinstance(self.vectors, Model) else self.vectors
        if not isinstance(wv, KeyedVectors):
            raise TypeError(f"vectors must be cw2v's KeyedVectors, a model or a path, not {wv!r:.60}")
        return wv

    def _fitted(self) -> KeyedVectors:
        check_is_fitted(self)
        return self.wv_ if hasattr(self, "wv_") else self._given()

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Train on the texts, or load the given vectors. Each text is a string or a list of tokens."""
        if self.vectors is not None:
            self.wv_ = self._given()
            return self
        settings = {name: value for name, value in self.get_params().items() if name in Word2VecConfig.rules()}
        model = (FastText if self.subwords else Word2Vec)(**settings | (self.settings or {}))
        model.train(Corpus(map(as_tokens, checked(several(X)))))
        self.wv_ = model.wv
        return self

    def transform(self, X: Iterable[Any]) -> Array:
        """A float32 row for each text."""
        return self._fitted().embed(several(X))

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> Array:
        """`fit`, and then `transform`."""
        texts = list(X) if isinstance(X, Iterator) and self.vectors is None else X
        return self.fit(texts, y).transform(texts)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names textvectorizer0, textvectorizer1 and so on."""
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(self._fitted().vector_size)], dtype=object)
