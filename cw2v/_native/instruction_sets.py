"""The builds of the vector code, fastest first. setup.py reads this too."""

# name: (CPU family, floats in a vector, compiler flags)
INSTRUCTION_SETS = {
    "avx512": ("x86_64", 16, ["-mavx512f", "-mavx512vl", "-mfma", "-mprfchw"]),
    "avx2": ("x86_64", 8, ["-mavx2", "-mfma", "-mprfchw"]),
    "neon": ("arm", 4, []),
}
