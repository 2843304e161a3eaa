"""word2vec without its shortcuts: count tables, and a network with a full softmax."""

from cw2v.exact.counts import ContextCounts
from cw2v.exact.softmax import SoftmaxWord2Vec

__all__ = ["ContextCounts", "SoftmaxWord2Vec"]
