"""What needs a process of its own: other instruction sets, caps on resources, and leaks."""

import contextlib
import ctypes
import gc
import os
import pickle
import re
import subprocess
import sys
import threading
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest

import fastmva
from fastmva._native._fastmva import LEVEL, LEVELS
from tests.everywhere.calls import CALLS, assert_close, bits, contents, groups
from tests.everywhere.large_calls import large_calls
from tests.everywhere.long_calls import LONG_CALLS, interrupted

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and allocator")
MB = 2**20
# glibc otherwise keeps freed blocks and threads' stacks, which hide a cap and look like leaks.
TUNABLES = ["malloc.mmap_threshold=65536", "malloc.tcache_count=0", "pthread.stack_cache_size=0"]
NO_SPARE_MEMORY = {"GLIBC_TUNABLES": ":".join(f"glibc.{tunable}" for tunable in TUNABLES)}


def in_a_process(function, *arguments, **environment):
    code = (
        "import pickle, sys\n"
        "function, *arguments = pickle.load(sys.stdin.buffer)\n"
        "sys.stdout.buffer.write(pickle.dumps(function(*arguments)))"
    )
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", code],
        input=pickle.dumps([function, *arguments]),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return pickle.loads(done.stdout)


def answers():
    """Each with its name and tolerance. Of a large result, only a sample of its real numbers."""
    found = [(call.name, call.answer(call(groups(150, 5))), call.tolerance) for call in CALLS]
    for name, call in large_calls().items():
        parts = contents(call())
        reals = [part for part in parts if part.dtype.kind == "f"] or parts
        sample = [part.ravel()[:: 1 + part.size // 10_000] for part in reals]
        found.append((f"large {name}", sample, 1e-6 if re.search("mds|mixture", name) else 1e-9))
    return found


@pytest.mark.parametrize("level", [level for level in LEVELS if level != LEVEL])
def test_instruction_sets_agree(level, subtests):
    if find_spec(f"fastmva._native.kernels_{level}") is None:
        pytest.skip("this build has only one level")
    found = in_a_process(answers, FASTMVA_SIMD=level)
    for (name, ours, tolerance), (_, theirs, _) in zip(answers(), found, strict=True):
        with subtests.test(name):
            assert_close(theirs, ours, tolerance)


@contextlib.contextmanager
def address_space(spare):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def small_calls():
    tables = (groups(200 if "metric_mds" in call.name else 700) for call in CALLS)
    return {
        f"{call.name} {k}": partial(call.bind(table), call.given(table))
        for k, (call, table) in enumerate(zip(CALLS, tables, strict=True))
    }


def outcomes_under_caps(calls, spares, threads):
    """For each call and cap, whether the bits were the usual ones, or None if it was refused."""
    outcomes = {}
    with fastmva.config(threads=1):
        calls = {name: (call, digest(call())) for name, call in calls().items()}
    for name, (call, expected) in calls.items():
        for spare in spares:
            print(name, spare, file=sys.stderr)  # says where an abort came
            try:
                with fastmva.config(threads=threads), address_space(spare):
                    found = call()
                outcomes[name, spare] = digest(found) == expected
            except MemoryError:
                outcomes[name, spare] = None
            found = None
    return outcomes


def digest(result):
    return hash(tuple(bits(result)))


@on_linux
@pytest.mark.parametrize(
    ("calls", "spares"),
    [
        (large_calls, [MB // 4, MB, 4 * MB]),
        pytest.param(small_calls, [MB // 4, MB, 4 * MB, 9 * MB, 20 * MB], marks=pytest.mark.slow),
        # A thread's stack takes 8 MB, so these leave the first and the second little or nothing.
        pytest.param(large_calls, range(0, 20 * MB, MB // 2), marks=pytest.mark.slow),
    ],
)
def test_a_cap_on_memory_gives_an_error_or_the_usual_result(calls, spares):
    outcomes = in_a_process(outcomes_under_caps, calls, spares, 3, **NO_SPARE_MEMORY)
    assert [case for case, outcome in outcomes.items() if outcome is False] == []
    assert set(outcomes.values()) == {True, None}


def outcomes_without_threads(calls):
    with address_space(500 * MB), pytest.raises(RuntimeError, match="thread"):
        threading.Thread().start()
    return outcomes_under_caps(calls, [500 * MB], 4)


@on_linux
@pytest.mark.parametrize("calls", [large_calls, pytest.param(small_calls, marks=pytest.mark.slow)])
def test_calls_carry_on_when_no_thread_can_start(calls):
    """A new thread's stack is as large as the limit that its process began with."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (1024 * MB, limits[1]))
    try:
        assert set(in_a_process(outcomes_without_threads, calls).values()) == {True}
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, limits)


class MallocInfo(ctypes.Structure):
    """glibc's mallinfo2."""

    _fields_ = [("counts", ctypes.c_size_t * 10)]


def in_use():
    """Bytes in malloc's heaps, bytes that are resident, Python's objects, and threads."""
    gc.collect()
    sys._clear_type_cache()  # which keeps thousands of names alive
    mallinfo, process = ctypes.CDLL(None).mallinfo2, psutil.Process()
    mallinfo.restype = MallocInfo
    heaps, resident = mallinfo().counts[7], process.memory_info().rss
    return np.array([heaps, resident, sys.getallocatedblocks(), process.num_threads()])


def leaks(actions, times):
    """What each action keeps, if it does so in three rounds running. Caches fill in fewer."""
    found = {}
    allowed = [16 * times, MB, times - 1, 0]  # malloc's least block has 32 bytes
    for name, action in actions.items():
        action()
        for _ in range(3):
            before = in_use()
            for _ in range(times):
                action()
            if ((kept := in_use() - before) <= allowed).all():
                break
        else:
            found[name] = kept.tolist()
    return found


def on_a_copy(function, given):
    """A new input each time shows a reference to it that is kept."""
    return function(given.copy())


def refused(function, given):
    with contextlib.suppress(ValueError, TypeError):
        function(given * np.nan)


def leaks_of_calls(use):
    table = groups()
    return leaks(
        {f"{c.name} {k}": partial(use, c.bind(table), c.given(table)) for k, c in enumerate(CALLS)},
        1000,
    )


def leaks_of_large_calls():
    with fastmva.config(threads=3):
        return leaks(large_calls(), 20)


def leaks_of_interruptions():
    with fastmva.config(threads=3):
        return leaks({name: partial(interrupted, make()) for name, make in LONG_CALLS.items()}, 100)


def leaks_of_a_leak():
    return leaks({"malloc": partial(ctypes.CDLL(None).malloc, 1)}, 1000)


@on_linux
@pytest.mark.slow
def test_the_least_leak_would_be_seen():
    assert list(in_a_process(leaks_of_a_leak, **NO_SPARE_MEMORY)) == ["malloc"]


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize(
    "job",
    [
        partial(leaks_of_calls, on_a_copy),
        partial(leaks_of_calls, refused),
        leaks_of_large_calls,
        leaks_of_interruptions,
    ],
    ids=["calls", "refusals", "large calls", "interruptions"],
)
def test_nothing_leaks(job):
    assert in_a_process(job, **NO_SPARE_MEMORY) == {}
