"""How work ends on Ctrl-C, SIGTERM or SIGHUP. Python gives signals to the main thread alone.

A signal that is ignored, as SIGHUP is under nohup, stays ignored.
"""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

STOPS = tuple(getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))
IMPATIENCE = 0.5  # Seconds after which a second Ctrl-C is the user's, and not an echo from a launcher.


class Stopped(SystemExit):
    """What `KeyboardInterrupt` is to Ctrl-C, for any signal. Its status is the one that a shell would report."""

    def __init__(self, number: int) -> None:
        super().__init__(128 + number)


def on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def raising_stops() -> list[int]:
    """The signals that may now raise an exception, where the others end the process or do nothing."""
    return [number for number in STOPS if callable(signal.getsignal(number))]


def deliver(number: int) -> None:
    """Let a signal do what it would have done."""
    is_fatal = signal.getsignal(number) == signal.SIG_DFL
    signal.raise_signal(number)
    if is_fatal:  # The system drops such a signal to process 1 of a container.
        raise Stopped(number)


@contextmanager
def unwinding() -> Iterator[None]:
    """A signal that would kill the process raises `Stopped` in this block, and kills it once the block has ended."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # Another would cut the cleaning up short.
            raise Stopped(number)

    fatal = [number for number in STOPS if on_main_thread() and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, stop)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            deliver(received[0])


class HeldSignals:
    """In its `with` block a signal is only noted, and it is delivered at the end."""

    def __init__(self, *numbers: int, patient: bool = True) -> None:
        """Unless it is `patient`, a second Ctrl-C is let through at once."""
        self.received = 0
        self._received_at, self._patient = 0.0, patient
        self._numbers = numbers if on_main_thread() else ()
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> HeldSignals:
        for number in self._numbers:
            if signal.getsignal(number) not in (None, signal.SIG_IGN):
                self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, error: object = None, *_: object) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())
        number, self.received = self.received, 0
        if number and not error:  # An error ends the work too, and has more to say.
            deliver(number)

    def release(self, number: int) -> None:
        """Deliver a signal now. If that returns, go on holding."""
        self.received = number
        self.__exit__()
        self.__enter__()

    def _note(self, number: int, _: object) -> None:
        if not self.received:
            self.received, self._received_at = number, time.monotonic()
        elif number == signal.SIGINT and not self._patient and time.monotonic() - self._received_at > IMPATIENCE:
            self.release(number)
