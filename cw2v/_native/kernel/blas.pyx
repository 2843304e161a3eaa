include "../rows_blas.pxi"
include "kernel.pxi"
