"""cw2v: vectors from text, item sequences and graphs."""

from cw2v._version import VERSION as __version__
from cw2v.errors import CorpusError, DivergenceError, FormatError, RankError
lazy from cw2v.corpus import Corpus
lazy from cw2v.exact import ContextCounts, SoftmaxWord2Vec
lazy from cw2v.exact.page import explain
lazy from cw2v.graph import Graph
lazy from cw2v.models.base import Model
lazy from cw2v.models.facebook import load_facebook_model, load_facebook_vectors, save_facebook_model
lazy from cw2v.models.fasttext import FastText
lazy from cw2v.models.node2vec import Node2Vec, evaluate_link_prediction
lazy from cw2v.models.vectorizer import TextVectorizer as TextVectorizer  # Not in __all__: it needs scikit-learn.
lazy from cw2v.models.word2vec import Word2Vec
lazy from cw2v.preparation import tokenize
lazy from cw2v.preparation.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
lazy from cw2v.training.callbacks import CallbackAny2Vec, StopTraining
lazy from cw2v.vectors.keyed_vectors import KeyedVectors
lazy from cw2v.vocabulary import Vocabulary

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
