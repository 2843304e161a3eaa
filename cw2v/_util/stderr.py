"""Messages that nobody can read are dropped: a closed pipe or terminal must not end the work."""

import sys
from contextlib import suppress
from typing import Any

GONE = (OSError, ValueError, AttributeError)  # Broken, closed, or None.


class QuietStderr:
    """Whatever `sys.stderr` is at the moment, without its failures."""

    def write(self, text: str) -> None:
        with suppress(*GONE):
            sys.stderr.write(text)

    def flush(self) -> None:
        with suppress(*GONE):
            sys.stderr.flush()

    def isatty(self) -> bool:
        with suppress(*GONE):
            return sys.stderr.isatty()
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


STDERR = QuietStderr()
