"""Chooses among the builds of the kernel."""

import importlib
import importlib.util
import os
from functools import cache
from typing import Any

from cw2v._native import cpu


@cache
def available_kernels() -> list[str]:
    """The kernels that were built and that this CPU can run, fastest first."""
    runnable = {"avx512": cpu.has_avx512(), "avx2": cpu.has_avx2(), "neon": True, "blas": True}
    return [name for name, runs in runnable.items() if runs and importlib.util.find_spec(module_name(name))]


def chosen_kernel() -> str:
    """The fastest kernel, unless the environment variable CW2V_KERNEL names another."""
    available = available_kernels()
    name = os.environ.get("CW2V_KERNEL") or available[0]
    if name not in available:
        raise ValueError(f"CW2V_KERNEL is {name!r}, but this machine can run only {', '.join(available)}")
    return name


def load_kernel() -> Any:
    """The chosen module, whose interface is that of `kernel_blas.pyi`."""
    return importlib.import_module(module_name(chosen_kernel()))


def module_name(kernel: str) -> str:
    return f"cw2v._native.kernel_{kernel}"
