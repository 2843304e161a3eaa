include "../rows_simd.pxi"
include "kernel.pxi"
