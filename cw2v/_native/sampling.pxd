from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef struct AliasSlot:
    uint32_t threshold  # Below it the slot stands for itself, otherwise for `alias`.
    int32_t alias


cdef inline uint64_t scramble(uint64_t z) noexcept nogil:
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    """SplitMix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    return scramble(state[0])


cdef inline uint64_t substream(uint64_t seed, uint64_t number) noexcept nogil:
    """The seed of an independent generator."""
    return scramble(scramble(seed) + 0x9E3779B97F4A7C15ULL * (number + 1))


cdef inline uint32_t below(uint64_t bits, uint64_t limit) noexcept nogil:
    """A number in [0, limit), from the high half of `bits`."""
    return ((bits >> 32) * limit) >> 32


cdef inline int32_t draw(const AliasSlot* table, uint64_t size, uint64_t bits) noexcept nogil:
    cdef int32_t slot = below(bits, size)
    # A mask, not a branch: the choice is unpredictable, and a branch would wait on the cache miss.
    cdef int32_t stay = -<int32_t>(<uint32_t>bits < table[slot].threshold)
    return (slot & stay) | (table[slot].alias & ~stay)


cdef void fill_alias(AliasSlot* table, double* weights, Py_ssize_t size) noexcept nogil
