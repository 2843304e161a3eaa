from cw2v._native.constants cimport LINE


cdef extern from "simd.h" nogil:
    void prefetch(const void* address)  # for writing
    void prefetch_read(const void* address)


cdef inline void prefetch_row(const float* row, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((size + LINE - 1) // LINE):
        prefetch(row + line * LINE)
