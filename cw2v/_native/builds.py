"""Chooses among the builds of the kernel and the scan."""

import importlib
import importlib.util
import os
from functools import cache
from typing import Any

from cw2v._native import cpu
from cw2v._native.instruction_sets import INSTRUCTION_SETS


@cache
def available_kernels() -> list[str]:
    """The builds that exist and that this CPU can run, fastest first."""
    built = [name for name in (*INSTRUCTION_SETS, "blas") if importlib.util.find_spec(f"cw2v._native.scan.{name}")]
    return [name for name in built if not cpu.lacks(name)]


def chosen_kernel() -> str:
    """The fastest build, unless the environment variable CW2V_KERNEL names another."""
    available = available_kernels()
    name = os.environ.get("CW2V_KERNEL") or available[0]
    if name not in available:
        raise ValueError(f"CW2V_KERNEL is {name!r}, but this machine can run only {', '.join(available)}")
    return name


def load_build(package: str) -> Any:
    """The chosen build of "kernel" or of "scan"."""
    return importlib.import_module(f"cw2v._native.{package}.{chosen_kernel()}")
