"""How much memory this process can still get."""

from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")


def available_memory() -> int:
    """In bytes: what the machine has free or can free, within the limit of this process's container."""
    import psutil

    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # No cgroup, or a limit of "max".
        limit = int((CGROUP / "memory.max").read_text())
        used = dict(line.split() for line in (CGROUP / "memory.stat").read_text().splitlines())
        available = min(available, limit - int(used["anon"]))
    return max(available, 0)
