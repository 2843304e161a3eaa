from cw2v._native.kernel_blas import *
