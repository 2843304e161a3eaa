"""One query against every row, built once for each instruction set. `blas.pyi` has the interface of all."""
