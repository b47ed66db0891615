"""The progress bar of a long call."""

import sys
import time
from typing import Any

from fastmva._base import settings

DELAY_SECONDS = 2.0


class Progress:
    """Shows nothing, and imports nothing, until the call has proved long."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._due = time.monotonic() + DELAY_SECONDS
        self._bar: Any = None

    def report(self, done: float) -> None:
        if self._bar is None and time.monotonic() >= self._due and _is_wanted():
            from tqdm import tqdm

            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            self._bar = tqdm(
                desc=self._label, total=1, initial=done, bar_format=layout, leave=False
            )
        if self._bar is not None:
            self._bar.update(max(0.0, min(done, 1.0) - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_wanted() -> bool:
    wish = settings.current.get().progress
    if wish != "auto":
        return wish
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
