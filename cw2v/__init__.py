"""cw2v: vectors from text, item sequences and graphs."""

from cw2v._version import VERSION as __version__
from cw2v.callbacks import CallbackAny2Vec, StopTraining
from cw2v.corpus import Corpus
from cw2v.errors import CorpusError, DivergenceError, FormatError
from cw2v.model import Model
from cw2v.vectors import KeyedVectors
from cw2v.vocabulary import Vocabulary
from cw2v.word2vec import Word2Vec

__all__ = [
    "CallbackAny2Vec",
    "Corpus",
    "CorpusError",
    "DivergenceError",
    "FormatError",
    "KeyedVectors",
    "Model",
    "StopTraining",
    "Vocabulary",
    "Word2Vec",
    "__version__",
]
