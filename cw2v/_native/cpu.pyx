"""What this CPU can run."""

cdef extern from "simd.h":
    bint cpu_has_avx2()
    bint cpu_has_avx512()


def has_avx2():
    return cpu_has_avx2()


def has_avx512():
    return cpu_has_avx512()
