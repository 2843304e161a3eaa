"""What this CPU can run."""

cdef extern from "simd.h":
    bint cpu_has_avx2()
    bint cpu_has_avx512()


def lacks(name):
    """Whether an instruction set of this CPU's family is missing from it."""
    return name == "avx2" and not cpu_has_avx2() or name == "avx512" and not cpu_has_avx512()
