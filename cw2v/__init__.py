"""cw2v: vectors from text, item sequences and graphs."""

from cw2v._version import VERSION as __version__
from cw2v.corpus import Corpus
from cw2v.errors import CorpusError, DivergenceError, FormatError, RankError
from cw2v.graph import Graph
from cw2v.models.base import Model
from cw2v.models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
from cw2v.models.fasttext import FastText
from cw2v.models.node2vec import Node2Vec, evaluate_link_prediction
from cw2v.models.word2vec import Word2Vec
from cw2v.preparation import tokenize
from cw2v.preparation.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from cw2v.training.callbacks import CallbackAny2Vec, StopTraining
from cw2v.vectors.keyed_vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary
lazy from cw2v.exact import ContextCounts, SoftmaxWord2Vec
lazy from cw2v.exact.page import explain
lazy from cw2v.models.vectorizer import TextVectorizer as TextVectorizer  # Not in __all__: it needs scikit-learn.

# gensim's names for what these do.
LineSentence = PathLineSentences = Text8Corpus = Corpus.from_files
Phraser = FrozenPhrases = Phrases.freeze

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
    "tokenize",
]
