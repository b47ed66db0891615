"""Every workload's time, and the peak memory of those that have a target for it.

Each call has a suite of its own, such as `Time_pdist`, and so a table and a graph of its own.
"""

from collections import defaultdict

from .workloads import all_workloads

WORKLOADS = {workload.name: workload for workload in all_workloads()}


class _Suite:
    param_names = ("workload",)
    timeout = 600

    def setup(self, name: str) -> None:
        self.call, self.arguments = WORKLOADS[name].ours, WORKLOADS[name].make()


class _Time(_Suite):
    rounds = 1
    repeat = (2, 10, 2.0)

    def time_call(self, name: str) -> None:
        self.call(*self.arguments)


class _Memory(_Suite):
    def peakmem_call(self, name: str) -> None:
        self.call(*self.arguments)


def _suites(kind: type[_Suite], names: list[str]) -> dict[str, type]:
    groups = defaultdict(list)
    for name in names:
        call = name.split("/")[0].split(".")[0]
        groups[f"{kind.__name__[1:]}_{call}"].append(name)
    return {title: type(title, (kind,), {"params": (group,)}) for title, group in groups.items()}


globals().update(_suites(_Time, list(WORKLOADS)))
globals().update(_suites(_Memory, [name for name in WORKLOADS if WORKLOADS[name].peak_memory]))
