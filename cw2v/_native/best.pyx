"""Keeps the best candidates while blocks of scores stream past. Of equal scores, the earlier row wins.

Few scores beat the best so far, so each run of them is first tested in a loop that the compiler vectorises.
"""

from libc.stdint cimport int64_t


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
