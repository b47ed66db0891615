"""Threads, memory and progress: what `config` and threadpoolctl set."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ClassVar, Literal, NamedTuple

import threadpoolctl

from fastmva._base import machine
from fastmva._base.arguments import read_choice, read_count, read_number
from fastmva._base.errors import in_bytes
from fastmva._base.version import VERSION

#: Of the machine's memory, the share that a call may take unless told otherwise.
MEMORY_SHARE = 0.5
#: A job smaller than this is not worth asking the system about.
SMALL_JOB = 64_000_000


class Settings(NamedTuple):
    threads: int | None = None
    max_memory: int | None = None
    progress: bool | Literal["auto"] = "auto"


DEFAULTS = Settings()
current: ContextVar[Settings] = ContextVar("fastmva_settings", default=DEFAULTS)


@contextmanager
def config(
    threads: int | None = None,
    max_memory: float | None = None,
    progress: bool | Literal["auto"] = "auto",
) -> Iterator[None]:
    """Change the settings inside a ``with`` block, for this thread or task alone.

    A setting that is left out keeps the value that it has outside the block.

    Parameters
    ----------
    threads
        How many threads a call may use. By default, the cores that the affinity mask, the
        cgroup's quota, ``OMP_NUM_THREADS`` and threadpoolctl allow. Results do not depend on it.
    max_memory
        How many bytes a call may take for its own work. By default, half of the machine's memory
        or of the cgroup's limit.
    progress
        Whether a call that has run for two seconds shows a bar on standard error. With
        ``"auto"``, it does so on a terminal or in a notebook.

    Examples
    --------
    >>> with fastmva.config(threads=1, progress=False):
    ...     fastmva.pdist([[0, 0], [3, 4]])
    array([5.])
    """
    settings = current.get()
    if threads is not None:
        settings = settings._replace(threads=read_count(threads, "threads", most=1024))
    if max_memory is not None:
        settings = settings._replace(
            max_memory=int(read_number(max_memory, "max_memory", 1, 2**62))
        )
    if read_choice(progress, "progress", ("auto", True, False)) != "auto":
        settings = settings._replace(progress=progress)
    token = current.set(settings)
    try:
        yield
    finally:
        current.reset(token)


def thread_count() -> int:
    return current.get().threads or ThreadLimit.limit or machine.usable_cores()


def memory_budget() -> int:
    """The bytes that a call may plan on. Free memory has no say, so that routes do not vary."""
    return current.get().max_memory or int(MEMORY_SHARE * machine.total_memory())


def require_memory(needed: float, job: str, remedy: str, *, budgeted: bool = True) -> None:
    """Refuse a job that would not fit, before the system kills it.

    A result that the user asked for is not `budgeted`: it need only fit in free memory.
    """
    if needed < SMALL_JOB and current.get().max_memory is None:
        return
    too_much = budgeted and needed > memory_budget()
    if too_much or (needed >= SMALL_JOB and needed > machine.free_memory()):
        raise memory_error(needed, job, remedy, budgeted=budgeted)


def memory_error(needed: float, job: str, remedy: str, *, budgeted: bool = True) -> MemoryError:
    if budgeted and needed > memory_budget():
        limit = f"max_memory is {in_bytes(memory_budget())}"
    else:
        limit = f"only {in_bytes(machine.free_memory())} are free"
    return MemoryError(f"{job} needs {in_bytes(needed)}, but {limit}. {remedy}")


class ThreadLimit(threadpoolctl.LibController):  # type: ignore[misc]
    """Lets `threadpoolctl.threadpool_limits` govern our threads."""

    user_api = internal_api = "fastmva"
    filename_prefixes = ("_fastmva",)
    limit: ClassVar[int | None] = None

    def get_num_threads(self) -> int:
        return ThreadLimit.limit or machine.usable_cores()

    def set_num_threads(self, num_threads: int) -> None:
        # Restoring the default must not pin it, for it follows the affinity mask.
        is_default = num_threads < 1 or num_threads == machine.usable_cores()
        ThreadLimit.limit = None if is_default else num_threads

    def get_version(self) -> str:
        return VERSION


threadpoolctl.register(ThreadLimit)
