"""Running native code, which releases the GIL, on several threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any

from cw2v._util.limits import cpu_quota


def cpu_numbers() -> set[int]:
    """The CPUs that this process may run on."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def available_cpus() -> int:
    """How many CPUs this process may keep busy."""
    return int(min(len(cpu_numbers()), cpu_quota()))


def thread_count(workers: int | None, cpus: int) -> int:
    return cpus if workers in (None, -1) else workers or 1


class Pool:
    """Up to `size` threads, or as many as the system will start. With none, `submit` runs the job itself.

    `ThreadPoolExecutor` fails if a thread cannot start, and refuses all work once the main thread has ended.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._threads: list[threading.Thread] = []
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Wait for the jobs that were submitted, and end the threads."""
        self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def grow(self, wanted: int) -> int:
        """Start threads until there are this many, if possible. Returns how many there are."""
        while len(self._threads) < min(wanted, self._size):
            # A daemon, so that the pool of a generator that nobody finished cannot keep the process alive.
            thread = threading.Thread(target=self._serve, name="cw2v", daemon=True)
            try:
                thread.start()
                self._threads.append(thread)
            except RuntimeError:
                self._size = len(self._threads)
        return len(self._threads)

    def submit[Result](self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        if self.grow(len(self._threads) + 1):
            self._jobs.put((future, partial(function, *arguments)))
        else:
            future.set_result(function(*arguments))
        return future

    def _serve(self) -> None:
        while job := self._jobs.get():
            try:
                job[0].set_result(job[1]())
            except BaseException as error:
                job[0].set_exception(error)
            del job  # An idle thread must not keep a block of data in memory.
        self._jobs.put(None)  # For the next thread.


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Iterator[Result]:
    """`map` on threads. Unlike `Executor.map` it reads only a little ahead, so memory stays bounded."""
    threads = min(thread_count(workers, available_cpus()), available_cpus())
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with Pool(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each[Item](function: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Share short jobs between this thread and helpers. It starts none for a job or two."""
    remaining = iter(items)

    def work() -> None:
        for item in remaining:
            function(item)

    helpers = min(available_cpus(), len(items) // 2) - 1
    if helpers < 1:
        return work()
    with Pool(helpers) as pool:
        futures = [pool.submit(work) for _ in range(helpers)]
        work()
        for future in futures:
            future.result()
