"""cw2v: vectors from text, item sequences and graphs."""

from cw2v._version import VERSION as __version__
from cw2v.callbacks import CallbackAny2Vec, StopTraining
from cw2v.corpus import Corpus
from cw2v.errors import CorpusError, DivergenceError, FormatError
from cw2v.exact import ContextCounts, SoftmaxWord2Vec
from cw2v.exact.page import explain
from cw2v.graph import Graph
from cw2v.model import Model
from cw2v.node2vec import Node2Vec, evaluate_link_prediction
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary
from cw2v.word2vec import Word2Vec

__all__ = [
    "CallbackAny2Vec",
    "ContextCounts",
    "Corpus",
    "CorpusError",
    "DivergenceError",
    "FormatError",
    "Graph",
    "KeyedVectors",
    "Model",
    "Node2Vec",
    "SoftmaxWord2Vec",
    "StopTraining",
    "Vocabulary",
    "Word2Vec",
    "__version__",
    "evaluate_link_prediction",
    "explain",
]
