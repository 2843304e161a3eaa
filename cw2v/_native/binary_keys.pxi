# Where a key ends in a binary file. Nothing marks that: a key can hold spaces, and so can the bytes of a float.
# A wrong end shows in two ways. Floats read out of step have random exponents, and the bytes that are left
# over stand where the newline or the next key should be.

from libc.stdint cimport uint32_t
from libc.stdlib cimport abs

cdef enum:
    LONGEST_PHRASE = 16384  # bytes of a key after its first space
    LEAST_USUAL_EXPONENT = 127 - 19  # Biased, as a float32 holds it: 2e-6 to 8e3.
    MOST_USUAL_EXPONENT = 127 + 12
    NEAR_EXPONENTS = 10
    VALUES_PER_STRAY = 4  # With more strays than that, a reading could have the fewest by chance.
    FEW_VALUES = 4  # Too few to vouch for a key that is not UTF-8 text.


cdef inline bint is_newline(unsigned char letter) noexcept nogil:
    return letter == c"\n" or letter == c"\r"


cdef bint is_text(const unsigned char* start, const unsigned char* end) except -1:
    cdef str text = start[:end - start].decode("utf-8", "replace")
    return text.isprintable() and "\ufffd" not in text


cdef Py_ssize_t stray_values(const unsigned char* vector, Py_ssize_t size, float previous) noexcept nogil:
    """How many values are of neither a usual size nor about the size of the one before."""
    cdef Py_ssize_t strays = 0, i
    cdef uint32_t bits
    cdef int exponent, last
    memcpy(&bits, &previous, 4)
    last = (bits >> 23) & 255 if previous else 127
    for i in range(size):
        memcpy(&bits, vector + 4 * i, 4)
        if bits << 1:  # Zero fits any scale.
            exponent = (bits >> 23) & 255
            if not LEAST_USUAL_EXPONENT <= exponent <= MOST_USUAL_EXPONENT:
                strays += abs(exponent - last) > NEAR_EXPONENTS
            last = exponent
    return strays


cdef bint ends_row(const unsigned char* at, const unsigned char* end, bint newlines) except -1:
    """Whether a newline, a key or the end of the file follows, as it would after a row."""
    if newlines:
        return is_newline(at[0])
    if at < end and at[0] == c"\n":
        at += 1
    if at == end:
        return True
    cdef const void* space = memchr(at, c" ", min(end - at, <Py_ssize_t>LONGEST_PHRASE - 1))
    return space != NULL and is_text(at, <const unsigned char*>space)


cdef const unsigned char* find_key_end(
    const unsigned char* first, const unsigned char* end, Py_ssize_t size, bint newlines, float previous
) except? NULL:
    """The space after the key: the `first`, unless a later one reads clearly better. NULL if it is out of reach."""
    cdef const unsigned char* best = first
    cdef const unsigned char* at = first
    cdef Py_ssize_t best_strays = -1, strays, _
    cdef bint best_ends = False, ends, better
    for _ in range(<Py_ssize_t>LONGEST_PHRASE):
        at += 1
        if end - at <= 4 * size or (at[0] < c" " and at[0] != c"\t" and not is_newline(at[0])):
            return best
        if at[0] != c" ":
            continue
        if best_strays < 0:
            best_strays = stray_values(first + 1, size, previous)
            best_ends = ends_row(first + 1 + 4 * size, end, newlines)
        if best_ends and not best_strays:
            return best
        strays, ends = stray_values(at + 1, size, previous), ends_row(at + 1 + 4 * size, end, newlines)
        if newlines and ends != best_ends:
            better = ends
        else:
            better = strays < best_strays and VALUES_PER_STRAY * strays <= size
        if not better and not (ends and not best_ends and strays <= best_strays):
            continue
        # A key in another encoding must be shorter than a vector, or it could be a whole row and the next key.
        if is_text(first, at) or (better and best_strays and size > FEW_VALUES and at - first <= 4 * size):
            best, best_strays, best_ends = at, strays, ends
    return NULL if (best_strays or not best_ends) and is_text(first, at) else best
