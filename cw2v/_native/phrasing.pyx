"""Counts and joins phrases in streams of ids.

A candidate is two words with nothing but connector words between them.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from cw2v._native.keytable cimport KeyTable
from cw2v._native.constants cimport BREAK

import numpy as np


cdef inline Py_ssize_t candidate_end(const int32_t* ids, Py_ssize_t start, const char* is_connector) noexcept nogil:
    """The position of the second word of the candidate that starts here, or 0."""
    if ids[start] == BREAK or is_connector[ids[start]]:
        return 0
    start += 1
    while ids[start] != BREAK and is_connector[ids[start]]:
        start += 1
    return 0 if ids[start] == BREAK else start


def count_candidates(
    const int32_t[::1] ids, const int64_t[::1] word_counts, const char[::1] is_connector, int64_t min_count
):
    """Returns rows of (first word, tail, count) that reach min_count, the number of candidates, and the tails.

    A tail is the rest of a candidate: a word's id, or the number of words plus the id of a longer
    sequence in the returned table. Tails are sorted by first word and then counted in a small array,
    which is several times as fast as a hash table of all pairs.
    """
    cdef Py_ssize_t words = word_counts.shape[0], i, end, word, distinct = 0
    cdef KeyTable long_tails = KeyTable()
    cdef int64_t[::1] starts = np.cumsum(word_counts) - word_counts
    cdef int64_t[::1] ends = np.array(starts)
    cdef int32_t[::1] tails = np.empty(np.sum(word_counts), dtype=np.int32)
    cdef int32_t tail
    with nogil:
        for i in range(ids.shape[0]):
            end = candidate_end(&ids[0], i, &is_connector[0])
            if end:
                tail = ids[end]
                if end > i + 1:
                    tail = words + long_tails.add(<const unsigned char*>&ids[i + 1], (end - i) * sizeof(int32_t))
                tails[ends[ids[i]]] = tail
                ends[ids[i]] += 1
    cdef int64_t[::1] sums = np.zeros(words + long_tails.size, dtype=np.int64)
    found = np.empty((tails.shape[0] // min_count + 1, 3), dtype=np.int64)
    cdef int64_t[:, ::1] out = found
    cdef Py_ssize_t count = 0
    with nogil:
        for word in range(words):
            for i in range(starts[word], ends[word]):
                sums[tails[i]] += 1
            for i in range(starts[word], ends[word]):
                tail = tails[i]
                distinct += sums[tail] > 0
                if sums[tail] >= min_count:
                    out[count, 0], out[count, 1], out[count, 2] = word, tail, sums[tail]
                    count += 1
                sums[tail] = 0
    return found[:count], distinct, long_tails


@cython.final
cdef class Matcher:
    """Phrases, as sequences of word numbers. The last number stands for any other word."""

    cdef KeyTable phrases
    cdef const char[::1] is_connector
    cdef char[::1] is_first, is_last

    def __init__(self, sequences, is_connector):
        cdef const int32_t[::1] words
        self.phrases, self.is_connector = KeyTable(), is_connector
        self.is_first, self.is_last = np.zeros((2, len(is_connector)), dtype=np.int8)
        for sequence in sequences:
            words = np.array(sequence, dtype=np.int32)
            self.phrases.add(<const unsigned char*>&words[0], words.shape[0] * sizeof(int32_t))
            self.is_first[words[0]] = self.is_last[words[words.shape[0] - 1]] = True

    def join(self, const int32_t[::1] words, const int32_t[::1] ids, int32_t first_phrase_id):
        """`ids`, with first_phrase_id + n for each match of phrase n in `words`. The leftmost match wins.

        `words` runs parallel to `ids`, and ends with BREAK.
        """
        joined = np.empty(ids.shape[0], dtype=np.int32)
        cdef int32_t[::1] out = joined
        cdef Py_ssize_t at = 0, count = 0, end
        cdef int32_t phrase
        with nogil:
            while at < ids.shape[0]:
                phrase, end = -1, 0
                if words[at] != BREAK and self.is_first[words[at]]:
                    end = candidate_end(&words[0], at, &self.is_connector[0])
                if end and self.is_last[words[end]]:
                    phrase = self.phrases.find(<const unsigned char*>&words[at], (end + 1 - at) * sizeof(int32_t))
                out[count] = ids[at] if phrase < 0 else first_phrase_id + phrase
                at = at + 1 if phrase < 0 else end + 1
                count += 1
        return joined[:count]
