"""Exact cosine search over the rows of a matrix, in bounded memory. A zero row has cosine 0 with all."""

import numpy as np

from cw2v._native.best import keep_best, keep_best_answers
from cw2v._native.builds import load_build
from cw2v._util.arrays import Array, row_blocks
from cw2v._util.threads import for_each


def unit(vectors: Array) -> Array:
    """A vector or each row of a matrix, scaled to length 1."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)


def take(vectors: Array, rows: Array, extra: Array | None) -> Array:
    """A copy of some rows. Those past the end of `vectors` are in `extra`, which holds the unknown words."""
    if extra is None:
        return np.asarray(vectors[rows])
    taken, is_extra = np.empty((len(rows), vectors.shape[1]), dtype=np.float32), rows >= len(vectors)
    taken[~is_extra], taken[is_extra] = vectors[rows[~is_extra]], extra[rows[is_extra] - len(vectors)]
    return taken


def scan(vectors: Array, query: Array) -> Array:
    """The product of `query` with each row's unit vector."""
    native = load_build("scan")
    query = np.ascontiguousarray(query, dtype=np.float32)
    scores = np.empty(len(vectors), dtype=np.float32)

    def scan_block(block: slice) -> None:
        native.scan(np.ascontiguousarray(vectors[block]), query, scores[block])

    for_each(scan_block, row_blocks(*vectors.shape))
    return scores


class TopK:
    """The best `count` rows so far for each of several queries."""

    def __init__(self, queries: int, count: int) -> None:
        self.scores = np.full((queries, count), -np.inf, dtype=np.float32)
        self.rows = np.full((queries, count), -1, dtype=np.int64)

    def offer(self, scores: Array, queries: slice | Array = slice(None), first_row: int = 0) -> None:
        if self.scores.size:
            best, rows = self.scores[queries], self.rows[queries]
            keep_best(scores, first_row, best, rows)
            if not isinstance(queries, slice):  # Then those were copies.
                self.scores[queries], self.rows[queries] = best, rows

    def ranked(self) -> tuple[Array, Array]:
        """(rows, scores), best first. Where there were too few candidates, the rows are -1."""
        order = np.lexsort((self.rows, -self.scores))
        return np.take_along_axis(self.rows, order, 1), np.take_along_axis(self.scores, order, 1)


def top_rows(scores: Array, count: int) -> list[int]:
    """The rows of the highest scores, best first, leaving out -inf."""
    best = TopK(1, max(0, min(count, len(scores))))
    best.offer(scores[None])
    return [row for row in best.ranked()[0][0].tolist() if row >= 0]


def nearest_rows(
    vectors: Array, queries: Array, candidates: Array, count: int, extra: Array | None = None
) -> tuple[Array, Array]:
    """For each of the rows `queries`, the nearest of the sorted rows `candidates`, other than itself."""
    best = TopK(len(queries), count)
    own = np.where(np.isin(queries, candidates), np.searchsorted(candidates, queries), -1)
    query_vectors = unit(take(vectors, queries, extra))
    for block in row_blocks(len(candidates), 1, 2048):
        candidate_vectors = unit(vectors[candidates[block]])
        for part in row_blocks(len(queries), 1, 1024):
            scores = query_vectors[part] @ candidate_vectors.T
            here = np.flatnonzero((own[part] >= block.start) & (own[part] < block.stop))
            scores[here, own[part][here] - block.start] = -np.inf
            best.offer(scores, part, block.start)
    places, scores = best.ranked()
    return np.where(places >= 0, candidates[places], -1), scores


def answer_analogies(
    vectors: Array, questions: Array, same_as: Array, multiply: bool, extra: Array | None = None
) -> Array:
    """For each (a, b, c) of rows, the row that best completes it, by 3CosAdd or 3CosMul, or -1.

    No row r is an answer if same_as[r] is a, b or c. Questions share most of their words, so each
    word's cosines are computed once, and a question then costs three reads for each candidate.
    """
    best = np.full(len(questions), -np.inf, dtype=np.float32)
    answers = np.full(len(questions), -1, dtype=np.int64)
    for part in row_blocks(len(questions), 1, 20_000):
        words, places = np.unique(questions[part].ravel(), return_inverse=True)
        place_of = np.full(max(len(vectors), words[-1] + 1), -1, dtype=np.int64)
        place_of[words] = np.arange(len(words))
        word_vectors, asked = unit(take(vectors, words, extra)), places.reshape(-1, 3).astype(np.int64)
        for block in row_blocks(len(vectors), len(words)):
            cosines = word_vectors @ unit(vectors[block]).T
            banned = place_of[same_as[block]]
            keep_best_answers(cosines, asked, banned, block.start, multiply, best[part], answers[part])
    return answers
