"""Finds the words in raw text."""

from libc.string cimport memcpy

import unicodedata

cdef enum Kind:
    UNKNOWN = 0
    OTHER
    LETTER
    DIGIT
    MARK        # Belongs to the character before it.
    IDEOGRAPH   # A word by itself, in scripts that have no spaces.
    HYPHEN
    APOSTROPHE
    POINT
    INVISIBLE

cdef unsigned char kinds[0x110000]  # Filled as characters turn up.


cdef unsigned char classify(Py_UCS4 code) noexcept with gil:
    cdef str letter = chr(code), category = unicodedata.category(letter)
    if letter in "-\u2010\u2011":
        return HYPHEN
    if letter in "'\u2019":
        return APOSTROPHE
    if letter == ".":
        return POINT
    if category[0] == "M" or letter in "\u200c\u200d":
        return MARK
    if category == "Cf" and letter != "\u200b":
        return INVISIBLE
    if category[0] == "L" and unicodedata.name(letter, "").startswith(("CJK", "HIRAGANA")):
        return IDEOGRAPH
    return DIGIT if category[0] == "N" else LETTER if category[0] == "L" or letter == "_" else OTHER


cdef inline unsigned char kind_at(const unsigned char* at, int* length) noexcept nogil:
    cdef unsigned int code = at[0]
    cdef int i
    length[0] = 1 if code < 0x80 else 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    if length[0] > 1:
        code &= 0x7F >> length[0]
        for i in range(1, length[0]):
            code = code << 6 | at[i] & 63
    if kinds[code] == UNKNOWN:
        kinds[code] = classify(code)
    return kinds[code]


def separate_words(bytes text not None):
    """Valid UTF-8 with spaces in place of all but its words and newlines."""
    result = bytearray(2 * len(text) + 1)  # An ideograph may gain a space on each side.
    cdef char* start = result
    cdef char* out = start
    cdef const unsigned char* at = text
    cdef const unsigned char* end = at + len(text)
    cdef unsigned char kind, last = OTHER, following
    cdef int length, ignored
    cdef bint joins
    with nogil:
        while at < end:
            kind = kind_at(at, &length)
            if kind in (LETTER, DIGIT, IDEOGRAPH) or kind == MARK and last != OTHER:
                if kind != MARK and (last == IDEOGRAPH or kind == IDEOGRAPH and last != OTHER):
                    out[0] = c" "
                    out += 1
                out[0] = at[0]
                if length > 1:
                    memcpy(out, at, length)
                out += length
                last = last if kind == MARK else kind
            elif kind != INVISIBLE:
                following = kind_at(at + length, &ignored)
                if kind == POINT:
                    joins = last == DIGIT and following == DIGIT
                else:
                    joins = kind in (HYPHEN, APOSTROPHE) and last in (LETTER, DIGIT) and following in (LETTER, DIGIT)
                if joins:
                    out[0] = c"-" if kind == HYPHEN else c"." if kind == POINT else c"'"
                else:
                    out[0], last = c"\n" if at[0] == c"\n" else c" ", OTHER
                out += 1
            at += length
    return start[:out - start]
