"""What this installation runs on."""

from fastmva._base.errors import in_bytes
from fastmva._base.settings import memory_budget, thread_count
from fastmva._base.version import VERSION
from fastmva._native._fastmva import LEVEL, LEVELS


def show_config() -> None:
    """Print the version, the instruction set in use, and the limits on threads and memory."""
    print(f"fastmva {VERSION}")
    print(f"instruction set: {LEVEL} (this processor has {', '.join(LEVELS)})")
    print(f"threads: {thread_count()}")
    print(f"max_memory: {in_bytes(memory_budget())}")
