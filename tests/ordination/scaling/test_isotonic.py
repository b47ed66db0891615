import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

from fastmva import isotonic_regression
from tests.support.reference import case_table, cases

pytestmark = pytest.mark.kernel

SHAPES = {
    "noise": lambda x, noise: noise,
    "trend": lambda x, noise: 20 * x + noise,
    "nearly sorted": lambda x, noise: np.arange(len(x)) + 0.4 * noise,
    "waves": lambda x, noise: 5 * x + np.sin(40 * x),
    "sorted": lambda x, noise: x,
    "reversed": lambda x, noise: -x,
    "wide range": lambda x, noise: np.exp(200 * x + noise),
}


@pytest.mark.parametrize("size", [1, 2, 31, 32, 33, 511, 513, 20_001])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_matches_scipy(size, shape, weighted, sign):
    rng = np.random.default_rng(size)
    y = sign * SHAPES[shape](np.linspace(0, 1, size), rng.normal(size=size))
    options = {"weights": rng.lognormal(0, 2, size) if weighted else None, "increasing": sign > 0}
    ours, theirs = isotonic_regression(y, **options), optimize.isotonic_regression(y, **options)
    assert_array_equal(ours.blocks, theirs.blocks)
    assert_allclose(ours.x, theirs.x, rtol=1e-11, atol=1e-14)
    assert_allclose(ours.weights, theirs.weights, rtol=1e-12)


@pytest.mark.parametrize("case", cases("monotone", lambda case: case["params"]["fn"] == "isoreg"))
def test_matches_isoreg(case):
    x, y = case_table(case).to_numpy(float).T
    order = np.lexsort([-y, x])  # falling values within a tie pool
    fitted = isotonic_regression(y[order]).x
    assert_allclose(fitted, np.array(case["result"]["fitted"])[order], rtol=1e-12)


@pytest.mark.parametrize("case", cases("monotone", lambda case: case["params"]["fn"] == "Shepard"))
def test_matches_shepard(case):
    assert_allclose(isotonic_regression(case["result"]["y"]).x, case["result"]["yf"], rtol=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_monotone_values_come_back_exactly(weighted):
    y = np.repeat([0.1, 0.3, 0.7], [700, 3, 1001])
    weights = np.random.default_rng(0).random(len(y)) if weighted else None
    fit = isotonic_regression(y, weights=weights)
    assert_array_equal(fit.x, y)
    assert_array_equal(fit.blocks, [0, 700, 703, 1704])


@pytest.mark.parametrize("share", [0.1, 0.9, 0.999])
def test_values_of_no_weight_have_no_say(share):
    rng = np.random.default_rng(0)
    y = np.linspace(0, 9, 9000) + rng.normal(size=9000)
    weights = rng.random(9000) * (rng.random(9000) > share)
    weights[[0, -1]] = 0
    counts = weights > 0
    y[~counts] *= 1e30
    fitted = isotonic_regression(y, weights=weights).x
    assert_allclose(
        fitted[counts], optimize.isotonic_regression(y[counts], weights=weights[counts]).x
    )
    assert_array_equal(np.unique(fitted), np.unique(fitted[counts]))
    assert (np.diff(fitted) >= 0).all()


@pytest.mark.parametrize(("size", "weight"), [(1e308, 1), (1e200, 1e200), (1e-200, 1e-200)])
def test_extreme_magnitudes(size, weight):
    fit = isotonic_regression(size * np.array([1.5, 1.5, 0, 1.7]), weights=np.full(4, weight))
    assert_allclose(fit.x, size * np.array([1, 1, 1, 1.7]))
    assert_allclose(fit.weights, [3 * weight, weight])


@pytest.mark.parametrize(
    ("y", "weights", "message"),
    [
        ([1, np.nan], None, r"y has missing values \(NaN\) in row 1"),
        ([1, np.inf], [1, 0], "y has infinite values in row 1"),
        ([], None, "y has no rows"),
        ([[0, 1]], None, "dimensions: 2; expected 1"),
        ([0, 1], [1], "equal length"),
        ([0, 1], [1, -1], "weights is negative for row 1"),
        ([0, 1], [1, np.nan], "weights has missing values"),
        ([0, 1], [0, 0], "weights is zero for every row"),
    ],
)
def test_bad_input(y, weights, message):
    with pytest.raises(ValueError, match=message):
        isotonic_regression(y, weights=weights)


def test_other_forms_of_input():
    y = np.array([3, 9, 1, 9, 4, 9], ">u2")[::2]
    assert_array_equal(isotonic_regression(y).x, [2, 2, 4])
    assert_array_equal(isotonic_regression(7)["x"], [7])
    fit = pickle.loads(pickle.dumps(isotonic_regression(pd.Series([3, 1, 4], index=list("abc")))))
    assert fit.to_frame().loc["c"].tolist() == [4, 1]
