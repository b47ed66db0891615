"""What a benchmark is: one job, done by fastmva and by its peers."""

import importlib
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Target:
    """A group of workloads, and how many times faster than the fastest peer they should run."""

    title: str
    worst: float | None = None
    geometric_mean: float | None = None

    @property
    def goal(self) -> str:
        goals = {"mean": self.geometric_mean, "worst": self.worst}
        return ", ".join(f"{name} {ratio:g}x" for name, ratio in goals.items() if ratio)

    def is_met(self, ratios: list[float]) -> bool:
        mean = statistics.geometric_mean(ratios)
        return mean >= (self.geometric_mean or 0) and min(ratios) >= (self.worst or 0)


@dataclass(frozen=True)
class Timed:
    """What a peer returns if it has timed itself."""

    result: Any
    seconds: float


def close(ours: Any, theirs: Any) -> bool:
    return np.allclose(ours, theirs, rtol=1e-9, atol=0)


@dataclass(frozen=True)
class Workload:
    #: Starts with the call, as in "pdist/euclidean/5000x32".
    name: str
    target: Target
    #: Makes the arguments that `ours` and every peer are called with. It is not timed.
    make: Callable[[], tuple[Any, ...]]
    ours: Callable[..., Any]
    peers: dict[str, Callable[..., Any]] = field(default_factory=dict)
    #: Whether our result is as good as a peer's.
    agrees: Callable[[Any, Any], bool] = close
    #: The most bytes that the call should take beyond its input; setting it has them measured.
    peak_memory: float | None = None


def peer(module: str) -> Any:
    """A peer's module, imported late because asv's environments hold only fastmva."""
    return importlib.import_module(module)
