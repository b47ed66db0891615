import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform

import fastmva
from fastmva import kmedoids
from tests.support.partitions import best_swap_loss, blobs
from tests.support.reference import book_table, case_data, cases

pytestmark = pytest.mark.kernel


def assert_is_pam_optimum(fit, square):
    assert_allclose(fit.distances, square[fit.medoids].min(axis=0), rtol=1e-11)
    assert_allclose(fit.distances, square[fit.medoids[fit.labels], range(len(square))], rtol=1e-11)
    assert_allclose(fit.loss, fit.distances.sum())
    assert best_swap_loss(square, fit.medoids) >= fit.loss * (1 - 1e-11)


@pytest.mark.parametrize("case", cases("pam"))
def test_defaults_do_as_well_as_pam(case):
    data, metric = case_data(case)
    expected = case["result"]
    best = expected["objective_exhaustive"] or expected["objective_swap"]
    for seed in range(5):
        fit = kmedoids(data, case["params"]["k"], metric=metric, rng=seed)
        assert fit.loss / len(data) <= best * (1 + 1e-12)


@pytest.mark.parametrize(("size", "k"), [(2, 1), (9, 9), (64, 3), (65, 1), (203, 40), (700, 7)])
@pytest.mark.parametrize("form", ["narrow", "wide", "condensed", "float32", "square"])
def test_no_swap_is_left(size, k, form):
    X = blobs(size, 70 if form == "wide" else 3, 5)
    condensed = pdist(X).astype(np.float32 if form == "float32" else float)
    square = squareform(condensed).astype(float)
    data = {"narrow": X, "wide": X, "square": square}.get(form, condensed)
    fit = kmedoids(data, k, n_init=1, metric="precomputed" if form == "square" else None)
    assert_is_pam_optimum(fit, square)


def test_no_swap_is_left_among_ties():
    X = np.random.default_rng(0).integers(4, size=(300, 3))
    fit = kmedoids(X, 12, n_init=2, metric="cityblock")
    square = cdist(X, X, "cityblock")
    assert_is_pam_optimum(fit, square)
    assert_array_equal(fit.labels, square[fit.medoids].argmin(axis=0))
    assert_array_equal(fit.predict(X), fit.labels)


def test_needs_no_matrix():
    X = blobs(600, 40, 5)
    with fastmva.config(max_memory=500_000):
        assert_is_pam_optimum(kmedoids(X, 5, n_init=1), cdist(X, X))


@pytest.mark.parametrize("n_init", [1, 4])
def test_the_same_bits_at_any_number_of_threads(n_init):
    condensed, fits = pdist(blobs(1700, 4, 9)), []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            fits.append(pickle.dumps(kmedoids(condensed, 9, n_init=n_init)))
    assert fits[0] == fits[1] == fits[2]


def test_a_change_of_units_changes_nothing():
    condensed = pdist(blobs(150, 2, 4))
    medoids = kmedoids(condensed, 6, n_init=2).medoids
    for power in (30, -30, 900, -900):
        assert_array_equal(kmedoids(condensed * 2.0**power, 6, n_init=2).medoids, medoids)


def test_a_given_optimum_is_kept():
    X = [[0], [1], [10], [11]]
    for init in ([0, 2], [3, 1]):
        assert_array_equal(kmedoids(X, 2, init=init).medoids, sorted(init))


def test_predict_uses_the_metric_and_matches_columns():
    frame = pd.DataFrame(blobs(100, 3, 4), columns=list("xyz"))
    new = pd.DataFrame(blobs(200, 3, 4, seed=1), columns=list("xyz"))
    options = {"metric": "minkowski", "p": 3, "w": [9, 1, 0.1]}
    fit = kmedoids(frame, 4, **options)
    expected = cdist(new, frame.iloc[fit.medoids], **options).argmin(axis=1)
    frame.iloc[:] = 0  # the fit must not depend on the table any more
    assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(new[list("zxy")]), expected)


@pytest.mark.parametrize(
    "metric",
    ["cosine", "correlation", "seuclidean", "mahalanobis", "chisquare", "gower", "jensenshannon"],
)
def test_predict_keeps_the_statistics_of_the_fitted_table(metric):
    X = np.random.default_rng(0).gamma(2, size=(120, 5)) * [1, 10, 100, 3, 30]
    fit = kmedoids(X, 5, metric=metric, n_init=1)
    assert_is_pam_optimum(fit, squareform(fastmva.pdist(X, metric)))
    assert_array_equal(fit.predict(np.vstack([X, X[:9] * [50, 1, 1, 1, 1]]))[:120], fit.labels)
    assert_array_equal(fit.predict(X[7:8]), fit.labels[7:8])


def test_predict_takes_every_kind_of_table():
    X = np.random.default_rng(0).poisson(1, size=(90, 12)) * np.arange(1, 13) ** 0.5
    mixed = pd.DataFrame({"size": X.sum(axis=1), "kind": np.where(X[:, 0] > 0, "a", "b")})
    gaps = np.where(X.max(axis=0) == X, np.nan, X)
    for table, options in [
        (csr_array(X), {}),
        (X > 0, {"metric": "jaccard"}),
        (np.packbits(X > 0, axis=1), {"metric": "hamming", "packed": True}),
        (mixed, {"metric": "gower"}),
        (gaps, {"nan_policy": "omit"}),
        (X, {"metric": lambda x, y, power: (abs(x - y) ** power).sum(), "power": 0.5}),
    ]:
        fit = kmedoids(table, 4, n_init=1, **options)
        assert_array_equal(fit.predict(table[10:40]), fit.labels[10:40])
    with pytest.raises(ValueError, match="the 12 columns"):
        fit.predict(X[:, :3])


def test_predict_takes_dissimilarities_after_a_fit_to_them():
    voles = book_table("watervoles")
    fit = kmedoids(voles, 3, metric="precomputed")
    assert_array_equal(fit.predict(voles[voles.columns[::-1]]), fit.labels)
    with pytest.raises(ValueError, match="not negative"):
        fit.predict(-voles)


def test_the_result_prints_and_keeps_names():
    fit = kmedoids(pd.DataFrame({"x": [0, 1, 3, 10]}, index=list("abcd")), 2)
    assert fit.to_frame().query("is_medoid").index.tolist() == ["b", "d"]
    assert repr(fit).splitlines()[2].split() == ["0", "'b'", "3", "1"]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1])
@pytest.mark.parametrize("position", [0, 5000, -1])
def test_a_bad_entry_is_named_wherever_it_is(bad, position):
    condensed = pdist(blobs(150, 2, 3))
    condensed[position] = bad
    i, j = (side[position] for side in np.triu_indices(150, 1))
    with pytest.raises(ValueError, match=f"between items {i} and {j}"):
        kmedoids(condensed, 3, n_init=3)


@pytest.mark.parametrize(
    ("k", "options", "message"),
    [
        (3, {}, "only 2 distinct items"),
        (5, {}, "only 4 items"),
        (2, {"init": [1, 1]}, "2 different positions"),
        (2, {"init": [1, 4]}, "from 0 to 3"),
        (2, {"init": [0, 2], "n_init": 2}, "n_init cannot be 2"),
    ],
)
def test_bad_input_is_refused(k, options, message):
    with pytest.raises(ValueError, match=message):
        kmedoids([[0], [0], [1], [1]], k, **options)


def test_shaking_ends_at_an_optimum_and_beats_a_plain_descent():
    X = blobs(1700, 6, 1)
    distances, rng = cdist(X, X), np.random.default_rng(0)
    condensed, fits = fastmva.pdist(X), []
    shaken = [kmedoids(condensed, 8, n_init=1, rng=seed) for seed in range(20)]
    plain = [kmedoids(condensed, 8, init=rng.choice(1700, 8, replace=False)) for _ in range(20)]
    assert np.mean([fit.loss for fit in shaken]) < np.mean([fit.loss for fit in plain])
    assert_is_pam_optimum(shaken[0], distances)
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            fits.append(pickle.dumps(kmedoids(X, 8, n_init=1)))
    assert fits[0] == fits[1] == fits[2]
