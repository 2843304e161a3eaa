"""Keeps the best candidates of blocks of scores, or of sparse sums. Of equal scores, the earlier row wins.

Few scores beat the best so far, so each run of them is first tested in a loop that the compiler vectorises.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from cw2v._native.constants cimport BREAK
from cw2v._native.prefetch cimport prefetch_read

import numpy as np


cdef inline bint is_worse(float score, int64_t row, float other_score, int64_t other_row) noexcept nogil:
    return score < other_score or score == other_score and row > other_row


cdef inline void replace_worst(
    float* scores, int64_t* rows, Py_ssize_t size, float score, int64_t row
) noexcept nogil:
    """The heap has its worst entry first."""
    cdef Py_ssize_t at = 0, child = 1
    while child < size:
        if child + 1 < size and is_worse(scores[child + 1], rows[child + 1], scores[child], rows[child]):
            child += 1
        if not is_worse(scores[child], rows[child], score, row):
            break
        scores[at], rows[at] = scores[child], rows[child]
        at, child = child, 2 * child + 1
    scores[at], rows[at] = score, row


def keep_best(const float[:, ::1] scores, int64_t first_row, float[:, ::1] best, int64_t[:, ::1] best_rows):
    """Merge scores[q, j], that of row first_row + j, into the heap best[q], which starts as all -inf."""
    cdef Py_ssize_t query, start, stop, j, width = scores.shape[1], size = best.shape[1]
    cdef const float* line
    cdef float worst
    cdef int hits
    with nogil:
        for query in range(scores.shape[0]):
            line = &scores[query, 0]
            for start in range(0, width, 32):
                stop, worst, hits = min(start + 32, width), best[query, 0], 0
                for j in range(start, stop):
                    hits += line[j] > worst
                for j in range(start, stop if hits else start):
                    if line[j] > best[query, 0]:
                        replace_worst(&best[query, 0], &best_rows[query, 0], size, line[j], first_row + j)


cdef inline float analogy_score(float a, float b, float c, bint multiply) noexcept nogil:
    cdef float one = 1, half = 0.5, tiny = 1e-6
    if multiply:
        return (one + b) * half * (one + c) * half / ((one + a) * half + tiny)
    return b - a + c


def keep_best_answers(
    const float[:, ::1] cosines, const int64_t[:, ::1] questions, const int64_t[::1] words, int64_t first_row,
    bint multiply, float[::1] best, int64_t[::1] best_rows
):
    """A question is three rows of `cosines`. Candidate j may not answer one that includes words[j]."""
    cdef Py_ssize_t question, start, stop, j, width = cosines.shape[1]
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef const int64_t* asked
    cdef float score, leader
    cdef int hits
    with nogil:
        for question in range(questions.shape[0]):
            asked, leader = &questions[question, 0], best[question]
            a, b, c = &cosines[asked[0], 0], &cosines[asked[1], 0], &cosines[asked[2], 0]
            for start in range(0, width, 128):
                stop, hits = min(start + 128, width), 0
                for j in range(start, stop):
                    hits += analogy_score(a[j], b[j], c[j], multiply) > leader
                for j in range(start, stop if hits else start):
                    score = analogy_score(a[j], b[j], c[j], multiply)
                    if score > leader and words[j] not in (asked[0], asked[1], asked[2]):
                        leader, best_rows[question] = score, first_row + j
            best[question] = leader


cdef inline Py_ssize_t add_to(
    float* sums, int32_t* touched, Py_ssize_t count, int32_t row, float amount
) noexcept nogil:
    """Add an amount above 0 to a row's sum, and list the row if it is the first. Returns the length of the list."""
    touched[count] = row
    count += sums[row] == 0
    sums[row] += amount
    return count


cdef inline void take_best(
    float* sums, const int32_t* touched, Py_ssize_t count, float* best, int64_t* best_rows, Py_ssize_t size
) noexcept nogil:
    """Offer the listed sums that are above 0 to a heap, and clear them all."""
    cdef Py_ssize_t i
    for i in range(count):
        if sums[touched[i]] > 0 and is_worse(best[0], best_rows[0], sums[touched[i]], touched[i]):
            replace_worst(best, best_rows, size, sums[touched[i]], touched[i])
        sums[touched[i]] = 0


def keep_companions(
    const int32_t[::1] stream, const int64_t[::1] starts, const int64_t[::1] positions, Py_ssize_t keys, int reach,
    const int32_t[:, ::1] old_rows, const float[:, ::1] old_weights, float[::1] totals, float[:, ::1] best,
    int64_t[:, ::1] best_rows
):
    """For each key q, add 1 / distance for the others near its positions to its old list, and keep the best.

    The stream starts and ends with BREAK. totals[q] gains all that was added.
    """
    cdef float[::1] sums = np.zeros(keys, dtype=np.float32)
    cdef int32_t[::1] touched = np.empty(keys + 1, dtype=np.int32)
    cdef Py_ssize_t query, i, at, count
    cdef int side, distance
    cdef int32_t other
    cdef double total
    with nogil:
        for query in range(best.shape[0]):
            count, total = 0, 0
            for i in range(old_rows.shape[1] if query < old_rows.shape[0] else 0):
                if old_weights[query, i] > 0:
                    count = add_to(&sums[0], &touched[0], count, old_rows[query, i], old_weights[query, i])
            for i in range(starts[query], starts[query + 1]):
                prefetch_read(&stream[positions[min(i + 8, positions.shape[0] - 1)]])
                at = positions[i]
                for side in range(-1, 2, 2):
                    for distance in range(1, reach + 1):
                        other = stream[at + side * distance]
                        if other == BREAK:
                            break
                        if other != stream[at]:
                            count = add_to(&sums[0], &touched[0], count, other, <float>1 / distance)
                            total += <float>1 / distance
            totals[query] += total
            take_best(&sums[0], &touched[0], count, &best[query, 0], &best_rows[query, 0], best.shape[1])


def keep_elected(
    const int32_t[::1] voters, const int64_t[::1] voter_ends, const int32_t[::1] banned, const int64_t[::1] banned_ends,
    const int32_t[::1] excluded, const int32_t[:, ::1] choices, const float[:, ::1] votes, const int64_t[::1] popular,
    float[:, ::1] best, int64_t[:, ::1] best_rows
):
    """For each basket q, add up its voters' votes[voter] for choices[voter], and keep the best.

    Its voters and its banned rows end at voter_ends[q + 1] and banned_ends[q + 1]. A voter counts once, and no voter,
    banned or excluded row is elected. Places that get no vote go to the first of `popular`, with scores below 0.
    """
    cdef float[::1] all_sums = np.zeros(choices.shape[0], dtype=np.float32)
    cdef int32_t[::1] all_touched = np.empty(choices.shape[0] + 1, dtype=np.int32)
    cdef float* sums = &all_sums[0]
    cdef int32_t* touched = &all_touched[0]
    cdef Py_ssize_t query, i, j, count, distinct, size = best.shape[1]
    cdef int32_t row
    with nogil:
        for query in range(best.shape[0]):
            count = 0
            for i in range(voter_ends[query], voter_ends[query + 1]):
                count = add_to(sums, touched, count, voters[i], -INFINITY)
            distinct = count
            for i in range(banned_ends[query], banned_ends[query + 1]):
                count = add_to(sums, touched, count, banned[i], -INFINITY)
            for i in range(excluded.shape[0]):
                count = add_to(sums, touched, count, excluded[i], -INFINITY)
            for i in range(distinct):
                row = touched[i]
                for j in range(choices.shape[1]):
                    if votes[row, j] > 0:
                        count = add_to(sums, touched, count, choices[row, j], votes[row, j])
            j = 0
            for i in range(popular.shape[0]):
                if j == size:
                    break
                if sums[popular[i]] == 0:
                    j += 1
                    replace_worst(&best[query, 0], &best_rows[query, 0], size, -j, popular[i])
            take_best(sums, touched, count, &best[query, 0], &best_rows[query, 0], size)
