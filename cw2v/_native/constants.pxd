cpdef enum:
    BREAK = -1        # Ends a sentence in a stream of ids.
    TILE_INPUTS = 20  # The most input rows that are scored against the same outputs at once.
    TILE_OUTPUTS = 6  # Two inputs by six outputs fill the sixteen registers of AVX2.
    LINE = 16         # Floats in a cache line. Rows are padded with zeros to a multiple of it.
