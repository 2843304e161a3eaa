"""The training step, built once for each instruction set. `blas.pyi` has the interface of all."""
