"""Builds the Cython extensions. The kernel and the scan are compiled for each instruction set of the target."""

import os
import platform
import runpy
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

NATIVE = Path("cw2v/_native")

# Bounds checks, AddressSanitizer and UBSan. Such a build needs their runtime preloaded: see .ci/sanitize.
SANITIZE = os.environ.get("CW2V_SANITIZE") == "1"
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"] if SANITIZE else []
OPTIMIZATION = ["-Og", "-g1", "-fno-omit-frame-pointer"] if SANITIZE else ["-O3", "-g0"]

INSTRUCTION_SETS = runpy.run_path(str(NATIVE / "instruction_sets.py"))["INSTRUCTION_SETS"]

# A Mac's Python may build for two CPUs at once, and no vector kernel suits both.
if "universal2" in sysconfig.get_platform():
    os.environ.setdefault("ARCHFLAGS", f"-arch {platform.machine()}")


def instruction_sets() -> list[str]:
    """MSVC has no vector types, so Windows gets the BLAS build alone, as do other CPUs."""
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    x86, arm = "x86_64" in target, "arm64" in target or "aarch64" in target
    if sys.platform == "win32" or x86 == arm:
        return []
    return [name for name, (family, *_) in INSTRUCTION_SETS.items() if family == ("x86_64" if x86 else "arm")]


def extension(name: str, flags: list[str]) -> Extension:
    common = [] if sys.platform == "win32" else [*OPTIMIZATION, "-fno-wrapv", "-fno-trapping-math", "-fno-math-errno"]
    return Extension(
        f"cw2v._native.{name.replace('/', '.')}",
        [str(NATIVE / f"{name}.pyx")],
        include_dirs=[str(NATIVE)],
        depends=[str(NATIVE / "simd.h")],
        extra_compile_args=common + SANITIZERS + flags,
        extra_link_args=SANITIZERS,
    )


def vector_build(package: str, name: str) -> Extension:
    _, lanes, flags = INSTRUCTION_SETS[name]
    # Forced inlining makes the loops' lengths constants, which puts their accumulators in registers.
    inline = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
    return extension(f"{package}/{name}", [*flags, f"-DLANES={lanes}", "-ffp-contract=fast", inline])


FLAGS = {"deltas": ["-DLANES=4"]} if instruction_sets() else {}  # Every x86-64 and Arm CPU has four lanes.
extensions = [extension(path.stem, FLAGS.get(path.stem, [])) for path in sorted(NATIVE.glob("*.pyx"))]
for package in ("kernel", "scan"):
    extensions += [extension(f"{package}/blas", []), *(vector_build(package, name) for name in instruction_sets())]

setup(
    ext_modules=cythonize(
        extensions,
        # Cython does not notice a change of directives, so each set of them has its own C files.
        build_dir="build/cython-checked" if SANITIZE else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": SANITIZE,
            "wraparound": False,
            "initializedcheck": SANITIZE,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
