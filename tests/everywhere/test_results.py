"""Results survive pickling, print, and become frames."""

import copy
import pickle

import pandas as pd

from tests.everywhere.calls import bits, every_call, groups, members

TABLE = groups()


@every_call()
def test_a_result_pickles_prints_and_becomes_a_frame(call):
    result = call(TABLE)
    for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert bits(twin) == bits(result)
        assert repr(twin) == repr(result)
        if type(result).__module__.startswith("fastmva"):
            assert 0 < len(repr(twin).splitlines()) < 50
            assert not twin.to_frame().empty
            pd.testing.assert_frame_equal(twin.to_frame(), result.to_frame())


@every_call()
def test_a_call_pickles_with_the_fit_that_it_belongs_to(call):
    twin = pickle.loads(pickle.dumps(call.bind(TABLE)))
    assert bits(twin(call.given(TABLE))) == bits(call(TABLE))


@every_call()
def test_reading_a_result_repeats_and_leaves_it_as_it_was(call):
    result = call(TABLE)
    twin, expected = pickle.loads(pickle.dumps(result)), bits(result)
    assert bits(members(result)) == bits(members(result)) == bits(members(twin))
    assert bits(result) == expected
