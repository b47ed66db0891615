"""Time fastmva beside its peers, check that the results agree, and print the ratios.

Run it as `python -m asv_bench.compare [PATTERN]` on an otherwise idle machine.
"""

import argparse
import itertools
import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import fastmva
from asv_bench.suites.workload import Target, Timed, Workload
from asv_bench.suites.workloads import all_workloads

#: Lets the idle threads of a peer's BLAS or OpenMP stop spinning before the next contestant runs.
REST_SECONDS = 0.15
PATIENCE = 3.0


def race(call: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> tuple[Any, float]:
    """A call's result and its best time.

    It is repeated for `seconds`, and at least three times unless the runs have taken `PATIENCE`.
    """
    time.sleep(REST_SECONDS)
    times: list[float] = []
    spent = 0.0
    while spent < seconds or (len(times) < 3 and spent < PATIENCE):
        result = None  # frees the last one, outside the timing
        start = time.perf_counter()
        result = call(*arguments)
        times.append(time.perf_counter() - start)
        spent += times[-1]
        if isinstance(result, Timed):
            return result.result, result.seconds
    return result, min(times)


def peak_memory(name: str) -> int:
    """The bytes that a workload takes beyond its input. Linux only."""

    def resident(field: str) -> int:
        return 1024 * int(
            re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        )

    workload = next(workload for workload in all_workloads() if workload.name == name)
    arguments = workload.make()
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = resident("VmRSS")
    workload.ours(*arguments)
    return resident("VmHWM") - before


def compare(workload: Workload, seconds: float, with_peers: bool) -> tuple[float | None, bool]:
    """Print one row. Returns the ratio to the fastest peer, and whether all results agree."""
    arguments = workload.make()
    ours, our_time = race(workload.ours, arguments, seconds)
    times, differing = {}, []
    for name, call in workload.peers.items() if with_peers else ():
        try:
            theirs, times[name] = race(call, arguments, seconds)
        except FileNotFoundError as error:
            print(f"  {workload.name}: {name} is left out, for {error.filename} is not installed")
            continue
        if not workload.agrees(ours, theirs):
            differing.append(name)
    del arguments

    row, ratio = f"  {workload.name:50}{our_time * 1e3:11.4g} ms", None
    if times:
        ratio = min(times.values()) / our_time
        row += f"{ratio:8.2f}x  " + ", ".join(f"{n} {t * 1e3:.4g}" for n, t in times.items())
    if workload.peak_memory and sys.platform == "linux":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            peak = fresh.submit(peak_memory, workload.name).result()
        row += f"  peak {peak / 1e6:.0f} MB (target {workload.peak_memory / 1e6:.0f})"
    print(row + (f"  DIFFERS FROM {', '.join(differing)}" if differing else ""), flush=True)
    return ratio, not differing


def summarise(target: Target, ratios: list[float]) -> str:
    def beside(label: str, measured: float, wanted: float | None) -> str:
        verdict = (
            f" (target {wanted:g}x: {'met' if measured >= wanted else 'MISSED'})" if wanted else ""
        )
        return f"{label} {measured:.2f}x{verdict}"

    mean = beside("geometric mean", statistics.geometric_mean(ratios), target.geometric_mean)
    return f"  => {mean}, {beside('worst', min(ratios), target.worst)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--seconds", type=float, default=0.3, help="how long to repeat each call")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()

    fastmva.show_config()
    chosen = [workload for workload in all_workloads() if re.search(options.pattern, workload.name)]
    all_agree = True
    for target, group in itertools.groupby(chosen, key=lambda workload: workload.target):
        print(f"\n{target.title}")
        rows = [compare(workload, options.seconds, not options.alone) for workload in group]
        all_agree &= all(agrees for _, agrees in rows)
        if ratios := [ratio for ratio, _ in rows if ratio]:
            print(summarise(target, ratios))
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
