"""Finds the known words in raw tokens, for vectors that do not say how their text was tokenized."""

cimport cython
from libc.stdint cimport int32_t

from cw2v._native.constants cimport BREAK
from cw2v._native.keytable cimport KeyTable

import numpy as np


@cython.final
cdef class Speller:
    """A word is known if it is in one of the collections `known`.

    `for_subwords`, if given, spells a word that stays unknown. Without it such a word is split at its joins.
    """

    cdef list known
    cdef object for_subwords
    cdef KeyTable table
    cdef int32_t[::1] ids
    cdef Py_ssize_t count

    def __init__(self, list known not None, for_subwords):
        self.known, self.for_subwords = known, for_subwords

    cdef bint is_known(self, word) except -1:
        for words in self.known:
            if word in words:
                return True
        return False

    cdef int put(self, int32_t id) except -1:
        if self.count == self.ids.shape[0]:
            self.ids = np.resize(self.ids, 2 * self.count)
        self.ids[self.count] = id
        self.count += 1
        return 0

    cdef int add(self, word) except -1:
        return self.put(self.table.add_object(word))

    cdef object as_known(self, str word):
        """The word, or else its lower case, or else None."""
        if self.is_known(word):
            return word
        lower = word.lower()
        return lower if lower != word and self.is_known(lower) else None

    cdef int add_word(self, str word) except -1:
        """One that stays unknown is added too: it may have subwords, and it stands between the words of a phrase."""
        if (found := self.as_known(word)) is not None:
            return self.add(found)
        if "-" in word or "'" in word:
            parts = [self.as_known(part) for part in word.replace("'", "-").split("-")]
            if self.for_subwords is None or None not in parts:
                for part in parts:
                    self.add(word if part is None else part)
                return 0
        return self.add(word if self.for_subwords is None else self.for_subwords(word))

    cdef int add_token(self, token, str tokenized) except -1:
        """For a token that is not known as it is. Ids such as 7 and "7" stand for each other."""
        if not isinstance(token, str):
            return self.add(str(token))
        cdef str text = token, lower = text.lower()
        if lower != text and self.is_known(lower):
            return self.add(lower)
        if len(text) < 20 and text.isdecimal() and str(int(text)) == text and self.is_known(int(text)):
            return self.add(int(text))
        for word in tokenized.split():
            self.add_word(word)
        return 0

    def spell(self, list tokens not None, tokenize):
        """(stream, table), with a sentence of words for each token. `tokenize` gives a string for each of a list."""
        cdef list are_known = [self.is_known(token) for token in tokens]
        lines = iter(tokenize([token for token, is_known in zip(tokens, are_known) if not is_known]))
        self.table, self.ids, self.count = KeyTable(), np.empty(3 * len(tokens) + 1, dtype=np.int32), 0
        for token, is_known in zip(tokens, are_known):
            if is_known:
                self.add(token)
            else:
                self.add_token(token, next(lines))
            self.put(BREAK)
        return np.asarray(self.ids)[:self.count], self.table
