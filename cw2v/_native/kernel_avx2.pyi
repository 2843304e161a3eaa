from cw2v._native.kernel_blas import Kernel as Kernel
from cw2v._native.kernel_blas import scan as scan
