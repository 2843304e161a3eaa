"""The CPUs and memory that this process may use. A container, Slurm or systemd sets them through Linux's control
groups, of which a machine may have version 1, version 2, or some controllers in each.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

ROOT, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def read(path: Path) -> str:
    """Empty where there is no such file, as on other systems."""
    try:
        return path.read_text(errors="surrogateescape")
    except OSError:
        return ""


def groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of each above it. In a container only the top one may exist."""
    for line in read(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mounts = {ROOT, ROOT / "unified"}
        elif controller in controllers.split(","):
            mounts = {ROOT / controllers, ROOT / controller}
        else:
            continue
        own = Path(group.lstrip("/"))
        yield from (mount / folder for mount in mounts for folder in (own, *own.parents))


@cache
def cpu_quota() -> float:
    """The CPUs' worth of time that the tightest limit allows."""
    least = math.inf
    for group in groups("cpu"):
        text = read(group / "cpu.max") or f"{read(group / 'cpu.cfs_quota_us')} {read(group / 'cpu.cfs_period_us')}"
        with suppress(ValueError):  # No such limit, or one of "max".
            quota, period = map(int, text.split())
            if quota > 0:  # Version 1 writes -1 for none.
                least = min(least, math.ceil(quota / period))
    return least


def memory_left() -> Iterator[int]:
    """The bytes that each limit still allows. Cached files do not count as used, since they can be dropped."""
    for group in groups("memory"):
        with suppress(ValueError):  # No such limit, or one of "max".
            limit = int(read(group / "memory.max") or read(group / "memory.limit_in_bytes"))
            used = dict(line.split() for line in read(group / "memory.stat").splitlines())
            yield limit - int(used.get("anon") or used.get("total_rss") or 0)


def available_memory() -> int:
    """In bytes: what the machine has free or can free, within this process's limits. CW2V_MEMORY_GB overrides it."""
    import psutil

    if given := os.environ.get("CW2V_MEMORY_GB"):
        return int(float(given) * 1e9)
    return max(0, min([psutil.virtual_memory().available, *memory_left()]))
