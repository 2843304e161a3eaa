"""word2vec without its shortcuts: count tables, and a network with a full softmax."""

lazy from cw2v.exact.counts import ContextCounts
lazy from cw2v.exact.softmax import SoftmaxWord2Vec

__all__ = ["ContextCounts", "SoftmaxWord2Vec"]
