"""Sets of vectors. `keyed_vectors` is the public class; `search` knows only matrices, and serves evaluation too."""
