cdef extern from "simd.h" nogil:
    enum: LANES
    ctypedef float vec  # Really a vector of LANES floats; a * b + c compiles to a fused multiply-add.
    vec load(const float* address)
    void store(float* address, vec value)
    vec splat(float x)
    vec in_register(vec value)
    float* opaque(const float* address)
    void store_sums(float* out, vec a, vec b, vec c, vec d)
    vec load_sums(const float* sums)
    vec magnitude(vec x)
    vec times_sign(vec x, vec sign)
    vec at_most(vec x, vec limit)
    vec look_up(const float* table, vec place)
