"""Small BLAS calls between our own kernels.

BLAS's threads spin for a tenth of a second after each call, on the cores that the next kernel
needs. Small calls gain nothing from them, so those are made on one thread.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import threadpoolctl


class _Limit:
    """The limit is the whole process's, so the first caller sets it and the last one lifts it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.callers = 0
        self.limiter: Any = None

    def reset(self) -> None:
        if self.callers:
            self.limiter.restore_original_limits()
        self.lock, self.callers = threading.Lock(), 0


_limit = _Limit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.reset)


@cache
def _blas(with_scipy: bool) -> Any:
    """SciPy may bring a BLAS of its own, so the libraries are sought again once it is loaded."""
    return threadpoolctl.ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    with _limit.lock:
        if not _limit.callers:
            _limit.limiter = _blas("scipy.linalg" in sys.modules).limit(limits=1)
        _limit.callers += 1
    try:
        yield
    finally:
        with _limit.lock:
            _limit.callers -= 1
            if not _limit.callers:
                _limit.limiter.restore_original_limits()
