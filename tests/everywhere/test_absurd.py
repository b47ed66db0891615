"""No argument crashes or hangs a call: it gives a result, or an error of the usual kinds."""

import contextlib
import functools
import inspect

import matplotlib.pyplot as plt
import numpy as np
import pytest

import fastmva
from tests.everywhere.calls import ARGUMENTS, FIGURES, every_call, groups, tree_of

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


@every_call(only=("hclust", "pca", "mixture"))
def test_absurd_arguments_leave_a_fit_as_it_was(call):
    fit = call(TABLE)
    for name, arguments in ARGUMENTS.items():
        if method := getattr(fit, name, None):
            expected = repr(method(*arguments))
            try_each_argument(method, *arguments)
            assert repr(method(*arguments)) == expected


@pytest.mark.parametrize("name", fastmva.estimators.__all__)
def test_absurd_parameters_of_estimators(name):
    estimator, table = getattr(fastmva.estimators, name), TABLE[:12]
    for parameter in estimator().get_params():
        for value in ABSURD if parameter in REPEATS else ABSURD + HUGE:
            with contextlib.suppress(*REFUSALS):
                estimator(**{parameter: value}).fit(table)
    assert estimator().fit(table).n_features_in_ == table.shape[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", FIGURES)
def test_absurd_arguments_of_figures(name):
    figure, result = getattr(fastmva.plot, name), FIGURES[name](TABLE)

    @functools.wraps(figure)
    def draw_and_close(*arguments, **options):
        try:
            return figure(*arguments, **options)
        finally:
            plt.close("all")

    try_each_argument(draw_and_close, result)
    assert figure(result).figure.axes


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
