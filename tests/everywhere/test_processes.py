"""What needs a process of its own: other instruction sets, caps on resources, and leaks."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

import fastmva
from fastmva._native._fastmva import LEVELS
from tests.everywhere.calls import CALLS, assert_close, bits, groups
from tests.everywhere.long_calls import LONG_CALLS, interrupted

pytestmark = pytest.mark.slow
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and allocator")
MB = 2**20


def in_a_process(function, *arguments, **environment):
    code = (
        f"from tests.everywhere.test_processes import {function.__name__} as f, pickle, sys\n"
        f"sys.stdout.buffer.write(pickle.dumps(f(*{arguments!r})))"
    )
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", code],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def answers():
    return [call.answer(call(groups(150, 5))) for call in CALLS]


@pytest.mark.parametrize("level", LEVELS)
def test_instruction_sets_agree(level, subtests):
    found = in_a_process(answers, FASTMVA_SIMD=level)
    for call, theirs, ours in zip(CALLS, found, answers(), strict=True):
        with subtests.test(call.name):
            assert_close(theirs, ours, call.tolerance)


@contextlib.contextmanager
def address_space(spare):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def outcomes_under_caps(spares, threads):
    """For each call and cap, whether the bits were the usual ones, or None if it was refused."""
    outcomes = []
    for call in CALLS:
        table = groups(200 if "metric_mds" in call.name else 700)
        function, given = call.bind(table), call.given(table)
        with fastmva.config(threads=1):
            expected = bits(function(given))
        for spare in spares:
            try:
                with fastmva.config(threads=threads), address_space(spare):
                    found = function(given)
                outcomes.append(bits(found) == expected)
            except MemoryError:
                outcomes.append(None)
    return outcomes


@on_linux
def test_a_cap_on_memory_gives_an_error_or_the_usual_result():
    spares = [MB // 4, MB, 4 * MB, 9 * MB, 20 * MB]
    outcomes = in_a_process(outcomes_under_caps, spares, 3, MALLOC_MMAP_THRESHOLD_="65536")
    assert set(outcomes) == {True, None}


def outcomes_without_threads():
    with address_space(500 * MB), pytest.raises(RuntimeError, match="thread"):
        threading.Thread().start()
    return outcomes_under_caps([500 * MB], 4)


@on_linux
def test_calls_carry_on_when_no_thread_can_start():
    """A new thread's stack is as large as the limit that its process began with."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (1024 * MB, limits[1]))
    try:
        assert set(in_a_process(outcomes_without_threads)) == {True}
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, limits)


def growth(action, times):
    """The bytes, Python objects and threads that are kept after a few repeats to settle."""
    marks = []
    for repeats in times // 10, times:
        for _ in range(repeats):
            action()
        gc.collect()
        process = psutil.Process()
        marks.append((process.memory_info().rss, sys.getallocatedblocks(), process.num_threads()))
    return [after - before for before, after in zip(*marks, strict=True)]


def growth_by_calls():
    bound = {(c.name, i): (c.bind(groups()), c.given(groups())) for i, c in enumerate(CALLS)}
    return {name: growth(lambda f=f, x=x: f(x), 1000) for name, (f, x) in bound.items()}


def growth_by_interruptions():
    with fastmva.config(threads=3):
        calls = ((name, make()) for name, make in LONG_CALLS.items())
        return {name: growth(lambda call=call: interrupted(call), 100) for name, call in calls}


@on_linux
@pytest.mark.parametrize(
    ("job", "times"), [(growth_by_calls, 1000), (growth_by_interruptions, 100)]
)
def test_nothing_leaks(job, times):
    grown = in_a_process(job, MALLOC_MMAP_THRESHOLD_="65536")
    leaks = {
        name: (size, objects, threads)
        for name, (size, objects, threads) in grown.items()
        if size > MB or objects >= times or threads > 0
    }
    assert leaks == {}
