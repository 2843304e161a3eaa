include "../rows_blas.pxi"
include "scan.pxi"
