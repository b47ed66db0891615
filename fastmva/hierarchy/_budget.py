"""How an agglomeration divides `max_memory` between its matrices and everything else."""

import math
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from fastmva._base import machine, settings
from fastmva.distance._data import Data

#: Shortlists, the bookkeeping of clusters and the result, for each item.
BYTES_PER_ITEM = 700
#: Each thread has shortlists of its own, and a few tiles.
BYTES_PER_ITEM_AND_THREAD = 340
BYTES_PER_THREAD = 2_000_000
#: The observations are reordered, and packed for inner products.
COPIES_OF_TABLE = 3
#: The share that is kept for threads. It is fixed, so that their number never changes the route.
THREADS_SHARE = 0.15
#: Fewer items than this fit in any machine, so only an explicit `max_memory` is looked at.
FEW_ITEMS = 2000

REMEDY = (
    "Raise max_memory with fastmva.config, if the machine has more. The least memory is needed by "
    "a dense table of observations, with algorithm='auto' and any linkage but flexible."
)


class Budget(NamedTuple):
    """The bytes that matrices may plan on and can take, the bytes of the rest, and the threads."""

    planned: float = math.inf
    free: float = math.inf
    other: float = 0
    threads: int | None = None

    def limit_threads(self) -> AbstractContextManager[None]:
        return nullcontext() if self.threads is None else settings.config(threads=self.threads)

    def refuse(self, matrix_bytes: float, job: str) -> MemoryError:
        """The error for matrices that did not fit."""
        needed = (matrix_bytes + self.other) / (1 - THREADS_SHARE)
        return settings.memory_error(needed, job, REMEDY)


def plan(data: Data, job: str) -> Budget:
    """Divide the budget, or refuse a job that would not fit even with no matrix."""
    if data.size <= FEW_ITEMS and settings.current.get().max_memory is None:
        return Budget()
    table_bytes = 0 if data.source.metric is None else data.source.values.nbytes
    other = data.size * BYTES_PER_ITEM + COPIES_OF_TABLE * table_bytes
    settings.require_memory(other / (1 - THREADS_SHARE), f"{job}, before any matrix,", REMEDY)

    total = settings.memory_budget()
    per_thread = data.size * BYTES_PER_ITEM_AND_THREAD + BYTES_PER_THREAD
    threads = max(1, min(settings.thread_count(), int(THREADS_SHARE * total / per_thread)))
    free = machine.free_memory() - other - threads * per_thread
    return Budget((1 - THREADS_SHARE) * total - other, free, other, threads)
