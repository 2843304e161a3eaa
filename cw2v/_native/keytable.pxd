cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


cdef enum:
    LITERAL = 0xFF  # Starts a key that is not a string. No UTF-8 text has this byte.


cdef struct Slot:
    uint64_t fingerprint
    uint32_t length
    int32_t id  # -1 if the slot is free


@cython.final
cdef class KeyTable:
    cdef Slot* slots
    cdef uint64_t mask
    cdef unsigned char* text
    cdef int64_t* offsets
    cdef Py_ssize_t size, text_capacity

    cdef Slot* locate(self, const unsigned char* key, Py_ssize_t length, uint64_t fingerprint) noexcept nogil
    cdef int32_t find(self, const unsigned char* key, Py_ssize_t length) noexcept nogil
    cdef int grow(self) except -1 nogil
    cdef int32_t add(self, const unsigned char* key, Py_ssize_t length) except -1 nogil
    cdef int32_t add_integer(self, int64_t value) except -1 nogil
    cdef int32_t add_object(self, key) except -1
    cdef object look_up(
        self, const unsigned char* text, const int64_t* offsets, Py_ssize_t count, const int64_t* order, bint add)
