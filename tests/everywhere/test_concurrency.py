"""Every call from eight threads at once, in a forked child, and under Ctrl-C."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_limits

import fastmva
from tests.everywhere.calls import CALLS, bits, every_call, groups
from tests.everywhere.large_calls import large_calls
from tests.everywhere.long_calls import LONG_CALLS, interrupted
from tests.support.shapes import noise

TABLE = groups(450)


@pytest.fixture(scope="module", autouse=True)
def _the_same_bits_from_lapack():
    with threadpool_limits(1):
        yield


@every_call()
def test_eight_threads_share_a_fit_and_an_input(call):
    table = TABLE[:90] if "metric_mds" in call.name else TABLE
    function, given = call.bind(table), call.given(table)

    def run(threads):
        with fastmva.config(threads=threads):
            return bits(function(given))

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(run, [1, 2, 3, 5] * 2))
    assert found.count(run(1)) == 8


@pytest.mark.kernel
def test_the_same_bits_at_any_number_of_threads(subtests):
    for name, call in large_calls().items():
        with subtests.test(name):
            found = []
            for threads in 1, 2, 5:
                with fastmva.config(threads=threads):
                    found.append(bits(call()))
            assert found[0] == found[1] == found[2] != []


def run_all():
    with fastmva.config(threads=2):
        return [bits(call(TABLE[:90] if "metric_mds" in call.name else TABLE)) for call in CALLS]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child():
    expected = run_all()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(run_all).get(timeout=300)
    assert [c.name for c, a, b in zip(CALLS, found, expected, strict=True) if a != b] == []


@pytest.mark.parametrize("name", LONG_CALLS)
@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_kernel_at_once(name, threads):
    with fastmva.config(threads=threads):
        assert interrupted(LONG_CALLS[name]()) == 1
    assert fastmva.kmeans(noise(9, 2), 3).k == 3
