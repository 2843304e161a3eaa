"""Holding back Ctrl-C and SIGTERM during work that must not be cut short."""

import signal
import threading
import time
from typing import Any

IMPATIENCE = 0.5  # Seconds after which a second Ctrl-C is the user's, and not an echo from a launcher.


class HeldSignals:
    """In its `with` block a signal is only noted. Python gives signals to the main thread alone."""

    def __init__(self, *numbers: int, patient: bool = True) -> None:
        """Unless it is `patient`, a second Ctrl-C is let through at once."""
        self.received = 0
        self._received_at, self._patient = 0.0, patient
        self._numbers = numbers if threading.current_thread() is threading.main_thread() else ()
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> "HeldSignals":
        for number in self._numbers:
            if signal.getsignal(number) not in (None, signal.SIG_IGN):
                self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, error: object = None, *_: object) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())
        number, self.received = self.received, 0
        if number and not error:  # An error ends the work too, and has more to say.
            signal.raise_signal(number)

    def release(self, number: int) -> None:
        """Let a signal do what it would have done. If that returns, go on holding."""
        self.received = number
        self.__exit__()
        self.__enter__()

    def _note(self, number: int, _: object) -> None:
        if not self.received:
            self.received, self._received_at = number, time.monotonic()
        elif number == signal.SIGINT and not self._patient and time.monotonic() - self._received_at > IMPATIENCE:
            self.release(number)
