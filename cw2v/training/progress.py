"""The progress bar."""

import sys
from typing import Any

from cw2v._util.stderr import STDERR
from cw2v.training.plan import Cursor, Plan


class Progress:
    """Shows rate, loss and time left on stderr. With `show=None`, only on a terminal or in a notebook."""

    def __init__(self, plan: Plan, start: Cursor, epoch_tokens: int, show: bool | None) -> None:
        self._epochs = plan.schedule.epochs
        self._epoch_tokens = epoch_tokens
        self._epoch = start.epoch
        self._bar: Any = None
        if show or (show is None and ("ipykernel" in sys.modules or STDERR.isatty())):
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {rate_fmt}, {remaining} left{postfix}"
            total, done = epoch_tokens * self._epochs, epoch_tokens * start.epoch + start.totals.tokens_read
            style: dict[str, Any] = {"unit": " tokens", "unit_scale": True, "bar_format": layout, "smoothing": 0.1}
            style |= {"file": STDERR, "dynamic_ncols": True}
            self._bar = tqdm(total=total, initial=done, **style)
            self.report(start.totals.tokens_read)

    def report(self, tokens_read: int) -> None:
        if self._bar is not None:
            self._bar.set_description_str(f"epoch {self._epoch + 1}/{self._epochs}", refresh=False)
            done = self._epoch * self._epoch_tokens + min(tokens_read, self._epoch_tokens)
            self._bar.update(done - self._bar.n)

    def end_epoch(self, loss: float) -> None:
        self.report(self._epoch_tokens)
        self._epoch += 1
        if self._bar is not None:
            self._bar.set_postfix_str(f"loss {loss:.4f}", refresh=False)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
