"""The one list of workloads. Each module here adds its own, as `WORKLOADS`."""

import importlib
import pkgutil

from ..workload import Workload


def all_workloads() -> list[Workload]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    return [workload for module in modules for workload in module.WORKLOADS]
