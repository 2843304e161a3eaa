"""Sources of tokens, each read once into a stream of ids."""

from cw2v.corpus.corpus import Corpus, CorpusLike, as_corpus

__all__ = ["Corpus", "CorpusLike", "as_corpus"]
