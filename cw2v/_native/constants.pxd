cpdef enum:
    BREAK = -1  # Ends a sentence in a stream of ids.
    USES = 4    # Blocks in which a drawn negative serves.
    LINE = 16   # Floats in a cache line. Rows are padded with zeros to a multiple of it.
