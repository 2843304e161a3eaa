"""Running native code, which releases the GIL, on several threads."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from cw2v import cgroups

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def cpu_quota() -> float:
    """The CPUs' worth of time that this process is allowed."""
    return min((math.ceil(quota / period) for _, (quota, period) in cgroups.limits("cpu.max")), default=math.inf)


def cpu_numbers() -> set[int]:
    """The CPUs that this process may run on."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def available_cpus() -> int:
    """How many CPUs this process may keep busy."""
    return int(min(len(cpu_numbers()), cpu_quota()))


def thread_count(workers: int | None, cpus: int) -> int:
    return cpus if workers in (None, -1) else workers or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """`map` on threads. Unlike `Executor.map` it reads only a little ahead, so memory stays bounded."""
    threads = min(thread_count(workers, available_cpus()), available_cpus())
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(function: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Share short jobs between this thread and helpers. It starts none for a job or two."""
    remaining = iter(items)

    def work() -> None:
        for item in remaining:
            function(item)

    helpers = min(available_cpus(), len(items) // 2) - 1
    if helpers < 1:
        return work()
    with ThreadPoolExecutor(helpers) as pool:
        futures = [pool.submit(work) for _ in range(helpers)]
        work()
        for future in futures:
            future.result()
