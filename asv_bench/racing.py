"""How one contestant is timed."""

import time
from collections.abc import Callable
from typing import Any

from asv_bench.suites.workload import Timed

#: The seconds after which one run will do, and two. A first run may pay for fresh memory.
PATIENCE = (15.0, 2.0)
#: Longer than a tick of the clock that charges other threads.
GLANCE = 0.012


def wait_for_idle_threads() -> None:
    """A peer's BLAS or OpenMP threads spin for a while after its call, and would slow the next."""
    while True:
        before = time.process_time()
        time.sleep(GLANCE)
        if time.process_time() - before < GLANCE / 4:
            return


def race(
    call: Callable[..., Any], arguments: tuple[Any, ...], seconds: float
) -> tuple[Any, list[float]]:
    """A call's result and its times. It is repeated for `seconds`, and as a rule three times."""
    wait_for_idle_threads()
    times: list[float] = []
    spent = 0.0
    while spent < seconds or len(times) < 1 + sum(spent < limit for limit in PATIENCE):
        result = None  # frees the last one, outside the timing
        start = time.perf_counter()
        result = call(*arguments)
        times.append(time.perf_counter() - start)
        spent += times[-1]
        if isinstance(result, Timed):
            return result.result, [result.seconds]
    return result, times
