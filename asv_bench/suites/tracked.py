"""Every workload's time, and the peak memory of those that have a target for it."""

from .workloads import all_workloads

WORKLOADS = {workload.name: workload for workload in all_workloads()}


class _Suite:
    param_names = ("workload",)
    timeout = 600

    def setup(self, name: str) -> None:
        self.call, self.arguments = WORKLOADS[name].ours, WORKLOADS[name].make()


class Time(_Suite):
    params = (list(WORKLOADS),)
    rounds = 1
    repeat = (2, 10, 2.0)

    def time_call(self, name: str) -> None:
        self.call(*self.arguments)


class Memory(_Suite):
    params = ([name for name, workload in WORKLOADS.items() if workload.peak_memory],)

    def peakmem_call(self, name: str) -> None:
        self.call(*self.arguments)
