"""Answers do not depend on the table's origin, its units or the order of its rows."""

import numpy as np
import pytest

from tests.everywhere.calls import CALLS, assert_close, contents, every_call, groups

pytestmark = pytest.mark.kernel
TABLE = groups()
ORDERED = ("isotonic", "kmeans", "kmedoids", "mixture", "choose_k", "stability", "estimators")


@every_call(*(call.name for call in CALLS if not call.shifts))
def test_a_far_origin(call):
    assert_close(call.answer(call(TABLE + 1e8)), call.answer(call(TABLE)), call.tolerance)


@every_call()
@pytest.mark.parametrize("scale", [2.0**30, 2.0**-30])
def test_other_units(call, scale):
    expected = [part * scale**call.power for part in contents(call.answer(call(TABLE)))]
    assert_close(call.answer(call(TABLE * scale)), expected, call.tolerance)


def reordered(answer, order):
    return [
        part[np.ix_(*(order if n == len(order) else range(n) for n in part.shape))]
        for part in contents(answer)
    ]


@every_call("isotonic")
def test_the_order_of_the_rows(call):
    order = np.random.default_rng(1).permutation(len(TABLE))
    expected = reordered(call.answer(call(TABLE)), order)
    assert_close(call.answer(call(TABLE[order])), expected, call.tolerance)


@every_call()
@pytest.mark.parametrize("seed", range(1, 4))
def test_all_three_at_once_on_a_table_of_any_shape(call, seed):
    """Random starts follow the rows' order, and so may end in another optimum."""
    rng = np.random.default_rng(seed)
    table = groups(rng.integers(60, 140), rng.integers(4, 12), seed)
    order = np.arange(len(table)) if call.name.startswith(ORDERED) else rng.permutation(len(table))
    shift, scale = call.shifts * rng.integers(-(10**6), 10**6), 10 ** rng.uniform(-6, 6)
    expected = [part * scale**call.power for part in reordered(call.answer(call(table)), order)]
    # The product rounds each cell to about 1e-10 of the table's spread.
    found = call.answer(call((table[order] + shift) * scale))
    assert_close(found, expected, max(call.tolerance, 1e-7))
