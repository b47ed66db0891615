"""No argument crashes or hangs a call: it gives a result, or an error of the usual kinds."""

import contextlib
import inspect

import numpy as np
import pytest

import fastmva
from tests.everywhere.calls import HCLUST, MIXTURE, PCA, every_call, groups, tree_of

pytestmark = [pytest.mark.kernel, pytest.mark.filterwarnings("ignore")]
TABLE = groups()
HUGE = [2**31, 2**62]
ABSURD = [
    *(None, True, -1, 0, 10**30, 0.5, 1e308, np.nan, np.inf, "x", [], [-1, 10**9], {"a": 1}),
    *(np.full(42, 2**40), np.full(42, 1e308), np.zeros((42, 5)), np.zeros((2, 2, 2))),
    *(TABLE * 1e300, TABLE * 1e-310, TABLE[:1], TABLE[:2]),
]
# A huge count of these is a sound request for a long job, or for a large result.
REPEATS = {"n_init", "n_references", "n_splits", "n_bootstraps", "permutations", "ticks", "n"}
REFUSALS = (ValueError, TypeError, OverflowError, MemoryError)


def try_each_argument(function, first):
    _, *others = inspect.signature(function).parameters.values()
    for value in ABSURD:
        with contextlib.suppress(*REFUSALS):
            repr(function(value))
    for name in (other.name for other in others if other.kind != other.VAR_KEYWORD):
        for value in ABSURD if name in REPEATS else ABSURD + HUGE:
            with contextlib.suppress(*REFUSALS):
                repr(function(first, **{name: value}))


@every_call()
def test_absurd_arguments_of_calls(call):
    expected = repr(call(TABLE))
    try_each_argument(call.bind(TABLE), call.given(TABLE))
    assert repr(call(TABLE)) == expected


@pytest.mark.parametrize(
    ("fit", "name", "first"),
    [
        (HCLUST, "cut", 3),
        (PCA, "biplot", 1),
        (PCA, "calibrated_axes", (0, 1)),
        (MIXTURE, "sample", 3),
    ],
)
def test_absurd_arguments_leave_a_fit_as_it_was(fit, name, first):
    method = getattr(fit(TABLE), name)
    expected = repr(method(first))
    try_each_argument(method, first)
    assert repr(method(first)) == expected


@every_call(only=("Tree", "cut_tree", "cophenet", "dendrogram"))
@pytest.mark.parametrize("column", [0, 1, 3])
def test_a_malformed_tree_is_refused(call, column):
    for cell in -1, 0.5, 82, 2**31, 2**63, 1e300, np.nan, np.inf:
        Z = tree_of(TABLE)
        Z[5, column] = cell
        with pytest.raises(ValueError, match="Z"):
            call.bind(TABLE)(Z)


@pytest.mark.parametrize(
    "out",
    [
        np.empty(860),
        np.empty(862),
        np.empty(861, np.int8),
        np.frombuffer(bytes(8 * 861)),
        [0.0] * 861,
    ],
)
def test_a_wrong_out_is_refused(out):
    with pytest.raises((ValueError, TypeError), match=r"(?i)out"):
        fastmva.pdist(TABLE, out=out)
