"""The processors and memory that this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores left by the affinity mask, the cgroup's quota and OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        cores = min(cores, int(asked))
    return math.ceil(min(cores, _core_quota()))


@cache
def total_memory() -> int:
    """The machine's memory or the cgroup's limit, in bytes."""
    import psutil

    return min([psutil.virtual_memory().total, *(limit for limit, _ in _memory_limits())])


def free_memory() -> int:
    """The bytes that could be taken now."""
    import psutil

    left = (limit - _unreclaimable(folder) for limit, folder in _memory_limits())
    return min([psutil.virtual_memory().available, *left])


@cache
def _core_quota() -> float:
    shares = [math.inf]
    for folder in _cgroups("cpu"):
        words = _words(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if words and words[0].isdecimal():
            shares.append(int(words[0]) / int(words[1]))
    return min(shares)


def _memory_limits() -> Iterator[tuple[int, Path]]:
    for folder in _cgroups("memory"):
        words = _words(folder, "memory.max", "memory.limit_in_bytes")
        if words and words[0].isdecimal():
            yield int(words[0]), folder


def _unreclaimable(folder: Path) -> int:
    words = _words(folder, "memory.stat")
    usage = dict(zip(words[::2], words[1::2], strict=True))
    return int(usage.get("anon", usage.get("total_rss", 0)))


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of those above it, in version 1 or 2."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (CGROUPS / controllers / folder for folder in (own, *own.parents))


def _words(folder: Path, *files: str) -> list[str]:
    paths = (folder / file for file in files)
    return [word for path in paths if path.exists() for word in path.read_text().split()]
