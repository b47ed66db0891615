import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.stats import f_oneway
from sklearn.cluster import KMeans

import fastmva
from fastmva import kmeans
from tests.support.partitions import (
    best_transfer_ratio,
    blobs,
    means,
    nearest,
    plain_lloyd,
    plain_macqueen,
)
from tests.support.reference import book_table, case_table, cases, real_table

pytestmark = pytest.mark.kernel

ALGORITHMS = ["hartigan", "lloyd", "macqueen"]
# Rows, columns and clusters: one group of centres and many, one block of rows and several.
SHAPES = [(70, 1, 4), (2500, 2, 50), (1100, 3, 130), (1500, 17, 41), (1300, 70, 30), (700, 9, 300)]


def from_r(algorithm):
    return cases("kmeans", lambda case: case["id"].endswith(algorithm))


@pytest.mark.parametrize("case", from_r("Lloyd") + from_r("MacQueen"))
def test_equals_r_from_the_same_centres(case):
    given, expected = case["params"], case["result"]
    algorithm = given["algorithm"].lower()
    fit = kmeans(case_table(case), given["k"], algorithm=algorithm, init=given["start_centers"])
    assert_array_equal(fit.labels + 1, expected["labels"])
    assert_array_equal(fit.sizes, expected["sizes"])
    assert_allclose(fit.centers, expected["centers"], rtol=1e-12)
    assert_allclose(fit.wss, expected["withinss"], rtol=1e-11)
    assert_allclose(fit.total_wss, expected["tot_withinss"], rtol=1e-12)
    assert_allclose([fit.between_ss, fit.total_ss], [expected["betweenss"], expected["totss"]])
    assert (fit.n_iter, fit.stop_reason) == (expected["iterations"], "converged")


@pytest.mark.parametrize("case", from_r("Hartigan-Wong"))
def test_hartigan_leaves_no_transfer_from_r_s_centres(case):
    table = case_table(case)
    fit = kmeans(table, case["params"]["k"], init=case["params"]["start_centers"])
    assert best_transfer_ratio(table.to_numpy(), fit.labels) > 1 - 1e-10


@pytest.mark.parametrize(
    "case", cases("kmeans", lambda case: case["id"].endswith("best") and case["params"]["k"] <= 5)
)
def test_defaults_reach_r_s_best(case):
    table = case_table(case)
    for seed in range(10):
        fit = kmeans(table, case["params"]["k"], rng=seed)
        assert fit.total_wss <= case["result"]["tot_withinss"] * (1 + 1e-10)


@pytest.mark.parametrize(
    ("k", "sizes", "wss"), [(3, [14, 34, 53], 5.261842), (5, [4, 14, 18, 30, 35], 3.430078)]
)
def test_the_exoplanets_with_any_seed(k, sizes, wss):
    planets = book_table("planets")
    for seed in range(50):
        fit = kmeans(planets, k, scale="range", rng=seed)
        assert (sorted(fit.sizes), round(fit.total_wss, 6)) == (sizes, wss)
    assert 1 < fit.n_best < fit.n_init == 100
    assert_allclose(fit.centers, planets.groupby(fit.labels).mean())
    assert_array_equal(fit.predict(planets[planets.columns[::-1]]), fit.labels)


@pytest.mark.parametrize(("rows", "columns", "k"), SHAPES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_lloyd_is_the_plain_algorithm(rows, columns, k, dtype):
    X = blobs(rows, columns, 12).astype(dtype)
    fit = kmeans(X, k, algorithm="lloyd", init=X[:k])
    labels, passes = plain_lloyd(X.astype(float), X[:k])
    assert_array_equal(fit.labels, labels)
    assert fit.n_iter == passes
    assert_allclose(fit.centers, means(X.astype(float), labels), atol=1e-13)


def test_lloyd_breaks_ties_as_the_plain_algorithm_does():
    X = real_table("letters")[:3000]
    fit = kmeans(X, 26, algorithm="lloyd", init=X[:26])
    assert_array_equal(fit.labels, plain_lloyd(X, X[:26])[0])


@pytest.mark.parametrize("columns", [2, 40])
def test_float64_decides_what_float32_cannot_see(columns):
    X = blobs(1200, columns, 3, spread=1e7)
    fit = kmeans(X, 20, algorithm="lloyd", init=X[:20])
    assert_array_equal(fit.labels, plain_lloyd(X, X[:20])[0])
    assert best_transfer_ratio(X, kmeans(X, 20, n_init=1).labels) > 1 - 1e-7


def test_an_outlier_that_passes_through_a_cluster_leaves_no_trace():
    X = np.vstack([blobs(200, 2, 2), [[1e17, 1e17], [1.1e17, 1e17]]])
    fit = kmeans(X, 2, algorithm="lloyd", init=np.arange(202) == 201)
    assert sorted(fit.sizes) == [2, 200]
    assert_allclose(fit.centers[0], X[:200].mean(axis=0), rtol=1e-13)


@pytest.mark.parametrize(("rows", "columns", "k"), [(1100, 2, 9), (500, 30, 25)])
def test_macqueen_is_the_plain_algorithm(rows, columns, k):
    X = blobs(rows, columns, 6)
    fit = kmeans(X, k, algorithm="macqueen", init=X[:k])
    assert_array_equal(fit.labels, plain_macqueen(X, X[:k]))


@pytest.mark.parametrize(("rows", "columns", "k"), SHAPES)
@pytest.mark.parametrize("unevenness", [0, 0.3, 3])
def test_hartigan_leaves_no_transfer(rows, columns, k, unevenness):
    X = blobs(rows, columns, 12)
    X[-1] += 100  # a cluster of one
    weights = np.random.default_rng(1).lognormal(sigma=unevenness, size=rows)
    fit = kmeans(X, k, n_init=1, weights=weights)
    assert best_transfer_ratio(X, fit.labels, weights) > 1 - 1e-9
    squares = weights * ((X - means(X, fit.labels, weights)[fit.labels]) ** 2).sum(axis=1)
    assert_allclose(fit.wss, np.bincount(fit.labels, squares), atol=1e-18)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("n_init", [1, 4])
def test_the_same_bits_at_any_number_of_threads(algorithm, n_init):
    X, fits = blobs(9000, 24, 15), []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            fits.append(pickle.dumps(kmeans(X, 24, algorithm=algorithm, n_init=n_init)))
    assert fits[0] == fits[1] == fits[2]


def test_ten_starts_do_better_than_scikit_learn_s_on_average():
    X = blobs(3000, 8, 15)
    ours = [kmeans(X, 25, n_init=10, rng=seed).total_wss for seed in range(3)]
    theirs = [KMeans(25, n_init=10, random_state=seed).fit(X).inertia_ for seed in range(3)]
    assert np.mean(ours) < np.mean(theirs)


def test_centres_are_moved_from_where_they_are_least_needed():
    """Random rows hardly ever fall one in each of 12 clouds, and no descent crosses the gaps."""
    clouds = np.arange(1200) % 12
    X = blobs(1200, 12, 1) + 50 * np.eye(12)[clouds]
    for seed in range(3):
        fit = kmeans(X, 12, init="random", n_init=15, rng=seed)
        assert fastmva.hierarchy.is_isomorphic(fit.labels, clouds)
        assert fit.total_wss == pytest.approx(fit.wss.sum())


def test_one_start_does_not_leave_two_clouds_together():
    clouds = np.arange(1600) % 8
    X = blobs(1600, 8, 1) + 9 * np.eye(8)[clouds]
    for seed in range(20):
        assert fastmva.hierarchy.is_isomorphic(kmeans(X, 8, n_init=1, rng=seed).labels, clouds)


def test_spread_seeds_find_small_far_clusters():
    X = np.vstack([blobs(5000, 3, 1), blobs(40, 3, 8, spread=1e4, seed=1)])
    for seed in range(5):
        assert kmeans(X, 9, n_init=1, rng=seed).total_wss < 3.2 * len(X)


def test_a_shift_or_a_change_of_units_changes_nothing():
    far = blobs(600, 5, 7) + 1e8
    X = far - 1e8
    fit = kmeans(X, 7, n_init=3)
    assert_array_equal(kmeans(far, 7, n_init=3).labels, fit.labels)
    assert_allclose(kmeans(far, 7, n_init=3).wss, fit.wss, rtol=1e-12)
    for power in (30, -30, 450, -700):
        scaled = kmeans(X * 2.0**power, 7, n_init=3)
        assert_array_equal(scaled.centers, fit.centers * 2.0**power)
        assert_array_equal(scaled.f_ratios, fit.f_ratios)
        assert_array_equal(scaled.predict(X * 2.0**power), fit.labels)


@pytest.mark.parametrize("scale", [False, "sd", "range"])
def test_weights_act_as_repeated_rows(scale):
    X = blobs(300, 3, 5) * [1, 5, 0.1]
    counts = np.random.default_rng(2).integers(4, size=300)
    options = {"algorithm": "lloyd", "init": X[:5], "scale": scale}
    weighted = kmeans(X, 5, weights=counts, **options)
    repeated = kmeans(X.repeat(counts, axis=0), 5, **options)
    assert_array_equal(weighted.labels.repeat(counts), repeated.labels)
    assert_allclose(weighted.centers, repeated.centers)
    assert_array_equal(weighted.labels, repeated.predict(X))
    if scale != "sd":
        assert_allclose(weighted.wss, repeated.wss)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_a_row_of_no_weight_is_never_a_seed(init):
    X, weights = [[0], [1], [50], [1000], [2000]], [1, 1, 1, 0, 0]
    for seed in range(10):
        fit = kmeans(X, 3, weights=weights, init=init, n_init=1, rng=seed)
        assert sorted(fit.centers[:, 0]) == [0, 1, 50]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_empty_clusters_are_filled(algorithm):
    X = blobs(300, 2, 4)
    fit = kmeans(X, 5, algorithm=algorithm, init=[X[0], X[0], X[0], [1e300, 0], [0, -1e30]])
    assert fit.sizes.all()
    assert_array_equal(fit.labels, nearest(X, fit.centers))

    copies = np.random.default_rng(0).integers(3, size=(900, 3)) / 10
    fit = kmeans(copies, 27, algorithm=algorithm, init="random", n_init=2)
    assert_allclose(np.unique(fit.centers.round(9), axis=0), np.unique(copies, axis=0))


def test_an_empty_cluster_is_filled_as_scikit_learn_fills_it():
    X = blobs(400, 5, 6)
    centres = np.vstack([X[:7], np.full(5, 100)])
    expected = KMeans(8, init=centres, n_init=1, tol=0).fit(X).labels_
    assert_array_equal(kmeans(X, 8, algorithm="lloyd", init=centres).labels, expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_says_when_it_ran_out_of_iterations(algorithm):
    X = blobs(5000, 10, 1)
    with pytest.warns(RuntimeWarning, match="max_iter=2"):
        fit = kmeans(X, 20, algorithm=algorithm, init=X[:20], max_iter=2)
    assert (fit.stop_reason, fit.n_iter, fit.converged) == ("max_iter", 2, False)
    assert_allclose(fit.centers, means(X, fit.labels))


def test_starts_from_labels_of_any_kind():
    iris = book_table("iris")
    X, species = iris.select_dtypes("number"), iris.iloc[:, -1]
    fit = kmeans(X, 3, algorithm="lloyd", init=species[::-1])
    expected, _ = plain_lloyd(X.to_numpy(), X.groupby(species).mean())
    assert_array_equal(fit.labels, expected)
    assert fit.n_init == 1


def test_one_column_takes_a_vector_of_centres():
    assert_array_equal(kmeans([0, 1, 7, 9], 2, init=[8.5, 0.5]).centers, [[8], [0.5]])


def test_f_ratios_are_those_of_an_analysis_of_variance():
    X = blobs(200, 4, 3) * [1, 10, 100, 0.1]
    fit = kmeans(X, 3, scale=True)
    assert_allclose(fit.f_ratios, f_oneway(*(X[fit.labels == j] for j in range(3))).statistic)
    assert_allclose(fit.total_ss, 4 * 199)


def test_one_cluster_and_one_for_each_row():
    X = blobs(40, 3, 2)
    assert_allclose(kmeans(X, 1).total_wss, 40 * X.var(axis=0).sum())
    assert kmeans(X, 40).total_wss == kmeans([[5.0]], 1).total_wss == 0


@pytest.mark.parametrize(("rows", "columns", "k"), SHAPES)
def test_predict_finds_the_nearest_centre(rows, columns, k):
    fit = kmeans(blobs(rows, columns, 12), k, n_init=1)
    new = blobs(333, columns, 12, seed=5)
    new[7] *= 1e6
    new[8] *= 1e60
    assert_array_equal(np.delete(fit.predict(new), 8), np.delete(nearest(new, fit.centers), 8))
    assert fit.predict(new[:0]).shape == (0,)


def test_every_layout_of_a_table_gives_the_same_answer():
    X = np.random.default_rng(0).integers(50, size=(200, 3)).astype(float)
    X.flags.writeable = False
    strided = X.repeat(2, axis=1)[:, ::2]
    for same in (X.tolist(), X.astype("u1"), X.astype("f4"), X.astype(">f8"), X.copy("F"), strided):
        assert_array_equal(kmeans(same, 4).centers, kmeans(X, 4).centers)


def test_a_sparse_table_is_not_made_dense_unasked():
    with pytest.raises(TypeError, match="toarray"):
        kmeans(csr_array(np.maximum(blobs(200, 5, 3), 0)), 3)


def test_float32_is_never_widened():
    X = blobs(20_000, 100, 3).astype(np.float32)
    tracemalloc.start()
    fit = kmeans(X, 3, scale="sd", n_init=1)
    labels = fit.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert_allclose(fit.scales, X.std(axis=0, ddof=1, dtype=float), rtol=1e-12)
    assert_array_equal(labels, fit.labels)


@pytest.mark.parametrize("method", [kmeans, fastmva.kmedoids, fastmva.mixture])
def test_a_series_is_one_new_item(method):
    frame = pd.DataFrame(blobs(90, 2, 3, spread=30), columns=["x", "y"])
    fit = method(frame, 3)
    for row in range(5):
        assert_array_equal(fit.predict(frame.iloc[row, ::-1]), [fit.labels[row]])


def test_the_result_prints_pickles_and_keeps_names():
    frame = pd.DataFrame({"x": [0, 1, 8, 10], "y": [0, 0, 1, 1]}, index=list("abcd"))
    fit = pickle.loads(pickle.dumps(kmeans(frame, 2, init=[0, 0, 1, 1])))
    assert fit.to_frame()["cluster"].to_dict() == {"a": 0, "b": 0, "c": 1, "d": 1}
    assert repr(fit).splitlines()[1:4] == [
        "  size wss   x y",
        "0    2 0.5 0.5 0",
        "1    2   2   9 1",
    ]


@pytest.mark.parametrize(
    ("table", "k", "options", "message"),
    [
        ([[0.0], [-0.0], [1], [1]], 3, {}, "only 2 distinct rows"),
        ([[0], [0], [1]], 10**12, {}, "only 2 distinct rows"),
        ([[0], [1], [2]], 3, {"weights": [1, 0, 1]}, "only 2 distinct rows of positive weight"),
        ([[0], [np.nan]], 1, {}, "row 1"),
        ([[0], [1]], 0, {}, "k must be at least 1"),
        ([[0], [1]], 1, {"algorithm": "loyd"}, "Did you mean 'lloyd'"),
        ([[0], [1]], 1, {"init": "kmeans++"}, "Did you mean 'k-means"),
        ([[0], [1]], 2, {"init": [[0]]}, "1 centres, but k is 2"),
        ([[0], [1]], 1, {"init": [[0, 1]]}, "1 columns"),
        ([[0], [1], [2]], 2, {"init": [0, 1, 2]}, "3 distinct labels"),
        ([[0], [1]], 1, {"init": [[0]], "n_init": 3}, "n_init cannot be 3"),
        ([[0], [1]], 1, {"weights": [1, -1]}, "negative for row 1"),
        ([[0, 1], [1, 1]], 1, {"scale": True}, "constant in column 1"),
        ([[0, 1, 2], [1, 0, 3], [2, 3, 0]], 2, {}, "matrix of dissimilarities"),
        ([[0], [1e200]], 1, {}, "Rescale"),
        ([[-1e308], [1e308]], 2, {}, "Rescale"),
    ],
)
def test_bad_input_is_refused(table, k, options, message):
    with pytest.raises(ValueError, match=message):
        kmeans(table, k, **options)
