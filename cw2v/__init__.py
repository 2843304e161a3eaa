"""cw2v: vectors from text, item sequences and graphs."""

from typing import Any

from cw2v import config as config
from cw2v._version import VERSION as __version__
from cw2v.errors import CorpusError, DivergenceError, FormatError, RankError
lazy from cw2v.corpus import Corpus
lazy from cw2v.corpus.sentences import LineSentence, PathLineSentences, Text8Corpus
lazy from cw2v.exact import ContextCounts, SoftmaxWord2Vec
lazy from cw2v.exact.page import explain
lazy from cw2v.graph import Graph
lazy from cw2v.models.base import Model
lazy from cw2v.models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
lazy from cw2v.models.fasttext import FastText
lazy from cw2v.models.node2vec import Node2Vec, evaluate_link_prediction
lazy from cw2v.models.word2vec import Word2Vec
lazy from cw2v.preparation import tokenize
lazy from cw2v.preparation.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
lazy from cw2v.preparation.words import simple_preprocess
lazy from cw2v.training.callbacks import CallbackAny2Vec, StopTraining
lazy from cw2v.vectors.keyed_vectors import KeyedVectors
lazy from cw2v.vocabulary import Vocabulary

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "CallbackAny2Vec",
    "ContextCounts",
    "Corpus",
    "CorpusError",
    "DivergenceError",
    "FastText",
    "FormatError",
    "FrozenPhrases",
    "Graph",
    "KeyedVectors",
    "LineSentence",
    "Model",
    "Node2Vec",
    "PathLineSentences",
    "Phraser",
    "Phrases",
    "RankError",
    "SoftmaxWord2Vec",
    "StopTraining",
    "Text8Corpus",
    "Vocabulary",
    "Word2Vec",
    "__version__",
    "evaluate_link_prediction",
    "explain",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
    "simple_preprocess",
    "tokenize",
]


def __getattr__(name: str) -> Any:
    """`TextVectorizer` needs scikit-learn, so it stays out of `import *` and `help`."""
    if name != "TextVectorizer":
        raise AttributeError(f"module 'cw2v' has no attribute {name!r}")
    from cw2v.models.vectorizer import TextVectorizer

    return TextVectorizer
