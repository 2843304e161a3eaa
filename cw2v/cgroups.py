"""The limits that a container, Slurm or systemd puts on this process, through Linux's control groups (version 2)."""

from contextlib import suppress
from pathlib import Path

ROOT, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def limits(name: str) -> list[tuple[Path, list[int]]]:
    """(folder, numbers) for this process's group, and for each above it, that sets the named limit."""
    found = []
    with suppress(OSError):  # Another system.
        own = Path(MEMBERSHIP.read_text().rpartition("0::/")[2].strip())
        for folder in (ROOT / group for group in (own, *own.parents)):
            with suppress(OSError, ValueError):  # No such limit, or one of "max".
                found.append((folder, [int(word) for word in (folder / name).read_text().split()]))
    return found
