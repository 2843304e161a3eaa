"""Turns text and token sequences into streams of ids, in which BREAK ends each sentence."""

from libc.stdint cimport int32_t, int64_t

from cw2v._native.keytable cimport KeyTable
from cw2v._native.constants cimport BREAK

from collections.abc import Iterable

import numpy as np

from cw2v.errors import CorpusError

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISSPACE(Py_UCS4 character)

cdef enum:
    CHUNK = 1 << 18  # Ids that `encode_sentences` gathers before it hands them on.

# Whether a byte can start white space: ASCII spaces, and the lead bytes of U+0085, U+00A0, U+1680 to U+3000.
cdef char may_be_space[256]
for _byte in range(256):
    may_be_space[_byte] = chr(_byte).isspace() if _byte < 128 else _byte in b"\xc2\xe1\xe2\xe3"


cdef inline int space_length(const unsigned char* at) noexcept nogil:
    """The length in bytes of the white space character that starts here, or 0."""
    if not may_be_space[at[0]]:
        return 0
    if at[0] < 128:
        return 1
    if at[0] == 0xC2:
        return 2 if Py_UNICODE_ISSPACE(at[1]) else 0
    return 3 if Py_UNICODE_ISSPACE((at[0] & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63) else 0


def encode_text(bytes text not None, KeyTable table not None, bint keep_blank_lines=False):
    """Split valid UTF-8 as `str.split` does."""
    ids = np.empty(len(text) + 1, dtype=np.int32)
    cdef int32_t[::1] out = ids
    cdef const unsigned char* at = text
    cdef const unsigned char* end = at + len(text)
    cdef const unsigned char* start
    cdef Py_ssize_t count = 0
    cdef int space = 0
    with nogil:
        while at < end:
            start = at
            while at < end:
                space = space_length(at)
                if space:
                    break
                at += 1
            if at > start:
                out[count] = table.add(start, at - start)
                count += 1
            if at[0] == c"\n" and (keep_blank_lines or count == 0 or out[count - 1] != BREAK):
                out[count] = BREAK
                count += 1
            at += space
    return ids[:count]


cdef list tokens_of(sentence, Py_ssize_t number):
    if isinstance(sentence, (str, bytes)):
        raise CorpusError(
            f"sentence {number} is the string {sentence[:40]!r}, not a sequence of tokens: "
            "split each string, or pass tokenize=True; to read files, pass pathlib.Path objects")
    if isinstance(sentence, np.ndarray) and sentence.ndim == 1:
        return sentence.tolist()
    if not isinstance(sentence, Iterable):
        raise CorpusError(f"sentence {number} is {sentence!r}, not a sequence of tokens: remove it")
    return list(sentence)


def encode_sentences(sentences, KeyTable table not None, emit):
    """Call `emit` with successive pieces of the stream. The array is reused after each call."""
    ids = np.empty(CHUNK, dtype=np.int32)
    cdef int32_t[::1] out = ids
    cdef Py_ssize_t count = 0, number = 0, position
    cdef list tokens
    for sentence in sentences:
        number += 1
        tokens = sentence if type(sentence) is list else tokens_of(sentence, number)
        if count + len(tokens) >= out.shape[0]:
            emit(ids[:count])
            count = 0
            if len(tokens) >= out.shape[0]:
                out = ids = np.empty(len(tokens) + 1, dtype=np.int32)
        for position in range(len(tokens)):
            token = tokens[position]
            if type(token) is not str and (
                not isinstance(token, (int, str, np.integer)) or isinstance(token, bool)
            ):
                raise CorpusError(
                    f"token {position + 1} of sentence {number} is {token!r:.60}, "
                    "but a token must be a str or an int: convert or remove it")
            out[count] = table.add_object(token)
            count += 1
        out[count] = BREAK
        count += 1
    emit(ids[:count])


def tally(int32_t[::1] ids, int64_t[::1] counts, const int32_t[::1] renumber=None):
    """Add the ids to `counts`, after renumbering them in place. Returns the number of BREAKs."""
    cdef Py_ssize_t i, breaks = 0
    cdef bint renumbering = renumber is not None
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] == BREAK:
                breaks += 1
                continue
            if renumbering:
                ids[i] = renumber[ids[i]]
            counts[ids[i]] += 1
    return breaks


def has_neighbours(const int32_t[::1] ids, const int32_t[::1] rows):
    """Whether any sentence holds two tokens that have a row."""
    cdef Py_ssize_t i, found = 0
    for i in range(ids.shape[0]):
        found = 0 if ids[i] == BREAK else found + (rows[ids[i]] >= 0)
        if found == 2:
            return True
    return False


def expand(const int32_t[::1] ids, const int32_t[::1] parts, const int64_t[::1] starts):
    """The stream with each id i replaced by sentence i of the stream `parts`, which begins at starts[i]."""
    cdef Py_ssize_t i, j, count = 0
    for i in range(ids.shape[0]):
        count += 1 if ids[i] == BREAK else starts[ids[i] + 1] - starts[ids[i]] - 1
    expanded = np.empty(count, dtype=np.int32)
    cdef int32_t[::1] out = expanded
    count = 0
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] == BREAK:
                out[count] = BREAK
                count += 1
                continue
            for j in range(starts[ids[i]], starts[ids[i] + 1] - 1):
                out[count] = parts[j]
                count += 1
    return expanded


def longest_sentence(const int32_t[::1] ids):
    cdef Py_ssize_t i, length = 0, longest = 0
    for i in range(ids.shape[0]):
        length = 0 if ids[i] == BREAK else length + 1
        longest = max(longest, length)
    return longest
