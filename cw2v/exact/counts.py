"""What stands around each word."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from cw2v._native.constants import BREAK
from cw2v._util.arrays import Array, Key
from cw2v.corpus import CorpusLike, as_corpus
from cw2v.errors import CorpusError
from cw2v.exact.config import CountConfig
from cw2v.exact.table import Contexts, CountTable
from cw2v.exact.windows import Windows, check_cells
from cw2v.vectors.keyed_vectors import KeyedVectors


class ContextCounts:
    """Sparse tables of a corpus's windows. Words are in order of first appearance.

    `boundary` says what stands beyond a sentence's ends: "blank" (nothing), "wrap" (its other end), "drop"
    (words without a full context are skipped), "uniform" or "unigram" (any word, with that probability).
    As in `Word2Vec`, words under `min_count` are removed before the windows are laid.

    >>> counts = ContextCounts(["to be or not to be".split()], window=1)
    >>> counts.matrix
         to  be  or  not
    to    .   2   .    1
    be    2   .   1    .
    or    .   1   .    1
    not   1   .   1    .
    >>> counts.frequencies("or")
    {'be': 0.5, 'not': 0.5}
    """

    def __init__(
        self,
        sentences: CorpusLike,
        window: int = CountConfig.window,
        boundary: str = CountConfig.boundary,
        positional: bool = bool(CountConfig.positional),
        min_count: int = CountConfig.min_count,
    ) -> None:
        self.config = config = CountConfig(window, boundary, positional, min_count)
        corpus = as_corpus(sentences)
        kept = np.flatnonzero(corpus.counts >= config.min_count)
        if not len(kept):
            cause = f"no word occurs min_count={min_count} times" if corpus.total_tokens else "the corpus is empty"
            raise CorpusError(f"there is nothing to count: {cause}")
        self.words: list[Key] = corpus.table.keys(kept)
        self.word_counts: Array = corpus.counts[kept]
        numbers = np.full(len(corpus.table) + 1, BREAK - 1, dtype=np.int32)
        numbers[kept], numbers[BREAK] = np.arange(len(kept)), BREAK
        stream = numbers[corpus.ids]
        stream = stream[stream >= BREAK]
        lengths = np.diff(np.flatnonzero(stream == BREAK), prepend=-1) - 1
        self.windows = Windows(stream[stream != BREAK], lengths[lengths > 0], len(kept), config.window, boundary)
        self.matrix = self._count(self.windows.offsets)
        """Word by word: how often the column's word is in the window of the row's."""

    @property
    def outside(self) -> Array | None:
        """The probability of each word beyond a sentence's ends, under "uniform" and "unigram"."""
        weights = {"uniform": np.ones(len(self.words)), "unigram": self.word_counts}.get(self.config.boundary)
        return None if weights is None else weights / weights.sum()

    def with_outside(self, counts: Any, outside_counts: Array) -> Any:
        """A sparse matrix with each row's count of the outside shared out among the words, if that applies."""
        if self.outside is None:
            return counts
        cells = int(np.count_nonzero(outside_counts)) * len(self.words)
        check_cells(cells, f"boundary={self.config.boundary!r}, which fills whole rows,", 200_000_000)
        return counts + sparse.csr_array(outside_counts[:, None]) @ sparse.csr_array(self.outside[None])

    def _count(self, offsets: list[int]) -> CountTable:
        return CountTable(self.words, self.words, self.with_outside(*self.windows.count(offsets)))

    @cached_property
    def by_offset(self) -> dict[int, CountTable]:
        """`matrix` for each offset alone. -1 is the word before."""
        return {offset: self._count([offset]) for offset in self.windows.offsets}

    @cached_property
    def tally(self) -> CountTable:
        """Context by word. A context is the tuple of a word's neighbours, with None beyond the ends."""
        contexts, counts = self.windows.tally()
        return CountTable(Contexts(contexts, self.words), self.words, counts)

    def frequencies(self, word: Key) -> dict[Any, Any]:
        """{neighbour: share}, or with `positional`, {offset: {neighbour: share}}."""

        def shares(table: CountTable) -> dict[Key, float]:
            counts = table.row(word)
            total = sum(counts.values())
            return {neighbour: count / total for neighbour, count in counts.items()}

        if self.config.positional:
            return {offset: shares(table) for offset, table in self.by_offset.items()}
        return shares(self.matrix)

    def context_matrix(self) -> Any:
        """`matrix`, or with `positional` the matrices of all offsets side by side, as a SciPy array."""
        if not self.config.positional:
            return self.matrix.sparse
        return sparse.hstack([table.sparse for table in self.by_offset.values()], format="csr")

    def embed(self, vector_size: int | None = None, method: str = "ppmi") -> KeyedVectors:
        """Vectors from the counts: each word's row, "raw" or as "ppmi", cut to `vector_size` by SVD if given."""
        if method not in ("raw", "ppmi"):
            raise ValueError(f"method must be 'raw' or 'ppmi', not {method!r}")
        rows = self.context_matrix() if method == "raw" else ppmi(self.context_matrix())
        if vector_size is None:
            check_cells(rows.shape[0] * rows.shape[1], "without a vector_size, these vectors", 400_000_000)
        elif not 1 <= vector_size <= len(self.words):
            raise ValueError(f"vector_size must be from 1 to {len(self.words):,}, the number of words")
        vectors = rows.toarray() if vector_size is None else truncated_svd(rows, vector_size)
        return KeyedVectors.from_arrays(self.words, vectors, self.word_counts.copy())

    def __repr__(self) -> str:
        return f"<ContextCounts: window {self.config.window}, boundary {self.config.boundary}>\n{self.matrix}"


def ppmi(counts: Any) -> Any:
    """max(0, log(P(word, context) / (P(word) P(context))))."""
    result = counts.copy()
    by_chance = np.repeat(counts.sum(axis=1), np.diff(result.indptr)) * counts.sum(axis=0)[result.indices]
    result.data = np.maximum(np.log(result.data * counts.sum() / by_chance), 0)
    result.eliminate_zeros()
    return result


def truncated_svd(matrix: Any, size: int) -> Array:
    """U √S for the largest singular values, which gives better word vectors than U S (Levy et al. 2015)."""
    if matrix.shape[0] <= max(500, 2 * size) or not matrix.nnz:
        left, values, _ = np.linalg.svd(matrix[:, : None if matrix.nnz else size].toarray(), full_matrices=False)
    else:
        start = np.random.default_rng(0).normal(size=min(matrix.shape))
        left, values, _ = svds(matrix.astype(np.float32), size, v0=start, return_singular_vectors="u")
    largest = np.argsort(-values)[:size]
    return left[:, largest] * np.sqrt(values[largest])
