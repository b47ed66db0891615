"""Answers do not depend on the table's origin, its units or the order of its rows."""

import numpy as np
import pytest

import fastmva
from tests.everywhere.calls import CALLS, assert_close, contents, every_call, groups

pytestmark = pytest.mark.kernel
TABLE = groups()


def test_the_list_has_every_public_function():
    listed = {call.name.split("-")[0] for call in CALLS} | {"config", "show_config"}
    functions = {name for name, value in vars(fastmva).items() if hasattr(value, "__code__")}
    assert {name for name in functions if name[0] != "_"} <= listed


@every_call(*(call.name for call in CALLS if not call.shifts))
def test_a_far_origin(call):
    assert_close(call.answer(call(TABLE + 1e8)), call.answer(call(TABLE)), call.tolerance)


@every_call()
@pytest.mark.parametrize("scale", [2.0**30, 2.0**-30])
def test_other_units(call, scale):
    expected = [part * scale**call.power for part in contents(call.answer(call(TABLE)))]
    assert_close(call.answer(call(TABLE * scale)), expected, call.tolerance)


@every_call("isotonic")
def test_the_order_of_the_rows(call):
    order = np.random.default_rng(1).permutation(len(TABLE))
    expected = [
        part[np.ix_(*(order if n == len(order) else range(n) for n in part.shape))]
        for part in contents(call.answer(call(TABLE)))
    ]
    assert_close(call.answer(call(TABLE[order])), expected, call.tolerance)
