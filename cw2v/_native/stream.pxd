cdef enum:
    BREAK = -1  # Ends a sentence in a stream of ids.
