"""How much memory this process can still get."""

import os

from cw2v._util import cgroups


def available_memory() -> int:
    """In bytes: what the machine has free or can free, within this process's limits. CW2V_MEMORY_GB overrides it."""
    import psutil

    if given := os.environ.get("CW2V_MEMORY_GB"):
        return int(float(given) * 1e9)
    return max(0, min([psutil.virtual_memory().available, *cgroups.memory_left()]))
