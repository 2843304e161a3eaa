"""cw2v: vectors from text, item sequences and graphs."""

from importlib import import_module
from threading import RLock
from typing import TYPE_CHECKING, Any

from cw2v import config as config
from cw2v._version import VERSION as __version__
from cw2v.errors import CorpusError, DivergenceError, FormatError, RankError

if TYPE_CHECKING:
    from cw2v.corpus import Corpus
    from cw2v.corpus.sentences import LineSentence, PathLineSentences, Text8Corpus
    from cw2v.exact.counts import ContextCounts
    from cw2v.exact.page import explain
    from cw2v.exact.softmax import SoftmaxWord2Vec
    from cw2v.graph import Graph
    from cw2v.models.base import Model
    from cw2v.models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
    from cw2v.models.fasttext import FastText
    from cw2v.models.node2vec import Node2Vec, evaluate_link_prediction
    from cw2v.models.word2vec import Word2Vec
    from cw2v.preparation import tokenize
    from cw2v.preparation.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser, Phrases
    from cw2v.preparation.words import simple_preprocess
    from cw2v.training.callbacks import CallbackAny2Vec, StopTraining
    from cw2v.vectors.keyed_vectors import KeyedVectors
    from cw2v.vocabulary import Vocabulary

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

# A module is imported when one of its names is first used. `TextVectorizer` needs an extra, so `__all__` lacks it.
_MODULES = {
    "corpus": ["Corpus"],
    "corpus.sentences": ["LineSentence", "PathLineSentences", "Text8Corpus"],
    "exact.counts": ["ContextCounts"],
    "exact.page": ["explain"],
    "exact.softmax": ["SoftmaxWord2Vec"],
    "graph": ["Graph"],
    "models.base": ["Model"],
    "models.facebook": ["load_facebook_model", "load_facebook_vectors", "save_facebook_model"],
    "models.fasttext": ["FastText"],
    "models.node2vec": ["Node2Vec", "evaluate_link_prediction"],
    "models.vectorizer": ["TextVectorizer"],
    "models.word2vec": ["Word2Vec"],
    "preparation": ["tokenize"],
    "preparation.phrases": ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases"],
    "preparation.words": ["simple_preprocess"],
    "training.callbacks": ["CallbackAny2Vec", "StopTraining"],
    "vectors.keyed_vectors": ["KeyedVectors"],
    "vocabulary": ["Vocabulary"],
}
_IMPORTING = RLock()  # Two threads could enter one package by different modules, and wait for each other.


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            with _IMPORTING:
                return globals().setdefault(name, getattr(import_module(f"cw2v.{module}"), name))
    raise AttributeError(f"module 'cw2v' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
