"""Ctrl-C, for tests."""

import _thread
import signal
from contextlib import contextmanager


@contextmanager
def ctrl_c():
    """Gives a function that presses it. A shell's background job begins with it ignored."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield _thread.interrupt_main
    finally:
        signal.signal(signal.SIGINT, handler)
