"""Time fastmva beside its peers, check that the results agree, and print the ratios.

Run it as `python -m asv_bench.compare [PATTERN]` on an otherwise idle machine.
"""

import argparse
import itertools
import multiprocessing
import re
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import fastmva
from asv_bench.measurement import Measurement
from asv_bench.racing import race
from asv_bench.suites.workload import Target, Workload
from asv_bench.suites.workloads import all_workloads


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


def compare(workload: Workload, seconds: float, with_peers: bool) -> Measurement:
    arguments = workload.make()
    ours, times = race(workload.ours, arguments, seconds)
    found = Measurement(workload.name, min(times), times[0])
    for name, call in workload.peers.items() if with_peers else ():
        try:
            theirs, times = race(call, arguments, seconds)
        except FileNotFoundError as error:
            print(f"  {workload.name}: {name} is left out, for {error.filename} is not installed")
            continue
        found.peers[name] = min(times)
        if not workload.agrees(ours, theirs):
            found.differing.append(name)
    del arguments
    if workload.peak_memory and sys.platform == "linux":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            found.peak = fresh.submit(peak_memory, workload.name).result()
    return found


def summarise(target: Target, ratios: list[float]) -> str:
    goals = f" (target {target.goal}: {'met' if target.is_met(ratios) else 'MISSED'})"
    mean, worst = statistics.geometric_mean(ratios), min(ratios)
    return f"  => geometric mean {mean:.2f}x, worst {worst:.2f}x{goals if target.goal else ''}"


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
        ratios = []
        for workload in group:
            found = compare(workload, options.seconds, not options.alone)
            print(f"  {found}", flush=True)
            found.save()
            all_agree &= not found.differing
            ratios += [found.ratio] if found.peers else []
        if ratios:
            print(summarise(target, ratios))
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
