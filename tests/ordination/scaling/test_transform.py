import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares
from scipy.spatial.distance import cdist, pdist, squareform

import fastmva
from fastmva import metric_mds, nonmetric_mds

pytestmark = pytest.mark.kernel

TABLE, NEW = np.split(np.random.default_rng(0).normal(size=(110, 3)) * [3, 2, 0.5], [80])


@pytest.mark.parametrize("ties", ["primary", "secondary"])
@pytest.mark.parametrize("digits", [0, 1, 12])
def test_fitted_items_keep_their_places(ties, digits):
    given = pdist(TABLE).round(digits) + 1
    fit = nonmetric_mds(given, ties=ties, n_init=1, tol=1e-13)
    rows = squareform(given)
    np.fill_diagonal(rows, np.nan)
    assert_allclose(fit.transform(rows), fit.points, atol=1e-4)


@pytest.mark.parametrize("weighting", [None, "sammon", "given"])
def test_metric_places_are_least_squares(weighting):
    fit = metric_mds(TABLE, weights="sammon" if weighting == "sammon" else None, n_init=1)
    rows = cdist(NEW, TABLE).clip(min=pdist(TABLE).min()) if weighting else cdist(NEW, TABLE)
    weights = {None: rows**0, "sammon": 1 / rows, "given": rows.round()}[weighting]
    placed = fit.transform(NEW, weights=weights if weighting == "given" else None)
    for point, row, weight in zip(placed, cdist(NEW, TABLE), weights, strict=True):
        best = least_squares(
            lambda x, row=row, weight=weight: weight**0.5 * (cdist([x], fit.points)[0] - row),
            fit.points[row.argmin()],
            ftol=1e-14,
        )
        assert_allclose(point, best.x, atol=1e-4)


def test_new_items_follow_the_fitted_curve():
    flat, new = TABLE[:, :2], NEW[:, :2]
    fit = nonmetric_mds(pdist(flat) ** 2, n_init=1)
    placed = fit.transform(cdist(new, flat) ** 2)
    unit = pdist(fit.points).sum() / pdist(flat).sum()
    assert_allclose(cdist(placed, fit.points) / unit, cdist(new, flat), atol=0.1)


def test_the_metric_and_the_names_are_kept():
    fit = nonmetric_mds(pd.DataFrame(TABLE, columns=list("abc")), metric="cityblock", n_init=1)
    placed = pickle.loads(pickle.dumps(fit)).transform(
        pd.DataFrame(NEW[:, ::-1], columns=list("cba"))
    )
    names = [f"item{i}" for i in range(len(TABLE))]
    stored = nonmetric_mds(fastmva.Dissimilarity(pdist(TABLE, "cityblock"), names), n_init=1)
    rows = pd.DataFrame(cdist(NEW, TABLE, "cityblock"), columns=names)
    assert_allclose(placed, stored.transform(rows.iloc[:, ::-1]), atol=1e-6)
    assert fit.transform(NEW[:0]).shape == (0, 2)


def test_the_same_bits_on_any_number_of_threads():
    fit, placed = nonmetric_mds(TABLE, n_init=1), []
    for threads in 1, 2, 5:
        with fastmva.config(threads=threads):
            placed.append(fit.transform(np.tile(NEW, (5, 1))))
    assert_array_equal(placed[1:], placed[:2])


@pytest.mark.parametrize(
    ("new", "weights", "message"),
    [
        ([[1, 2]], None, "must have the 3 columns"),
        ([[1, -2, 3]], None, "negative"),
        ([[1, 2, 3], [np.nan] * 3], None, "missing or has no weight in row 1"),
        ([[1, 2, 3]], [[0, 0, 0]], "missing or has no weight in row 0"),
        ([[1, 2, 3]], [[1, -1, 1]], "weights is negative in row 0"),
        ([[1, 2, 3]], [[1, 1]], "weights must have a row for each new item"),
        ([[1, 2, 1e200]], None, "too far"),
    ],
)
def test_bad_input(new, weights, message):
    with pytest.raises(ValueError, match=message):
        metric_mds([3, 4, 5]).transform(new, weights=weights)


@pytest.mark.parametrize("metric", ["gower", lambda x, y: np.abs(x - y).sum()])
def test_rows_are_placed_under_metrics_that_keep_no_table_of_numbers(metric):
    frame = pd.DataFrame(TABLE[:30], columns=list("abc"))
    if metric == "gower":
        frame["side"] = np.where(frame["a"] > 0, "right", "left")
    fit = metric_mds(frame, metric=metric)
    assert_allclose(fit.transform(frame), fit.points, atol=1e-2 * np.abs(fit.points).max())
