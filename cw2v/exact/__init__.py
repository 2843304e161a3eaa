"""word2vec without its shortcuts: count tables, and a network with a full softmax."""
