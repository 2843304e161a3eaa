include "../rows_simd.pxi"
include "scan.pxi"
