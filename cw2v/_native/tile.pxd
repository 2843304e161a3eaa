cdef enum:
    TILE_INPUTS = 20  # The most input rows that are scored against the same outputs at once.
    TILE_OUTPUTS = 6  # Two inputs by six outputs fill the sixteen registers of AVX2.
    LINE = 16         # Floats in a cache line. Rows are padded with zeros to a multiple of it.


cdef extern from "simd.h" nogil:
    void prefetch(const void* address)  # for writing
    void prefetch_read(const void* address)


cdef inline void prefetch_row(const float* row, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((size + LINE - 1) // LINE):
        prefetch(row + line * LINE)
