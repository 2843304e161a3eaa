include "rows_simd.pxi"
include "kernel.pxi"
include "scan.pxi"
