import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score

from fastmva import choose_k
from tests.support.partitions import blobs, means
from tests.support.reference import book_table


@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "ward", "average"])
def test_the_table_agrees_with_scikit_learn_and_finds_the_blobs(method):
    X = blobs(160, 9, 4, spread=5)
    found = choose_k(X, range(1, 8), method=method, n_references=5)
    for k, labels, row in zip(found.ks, found.labels.T, found.to_frame().itertuples(), strict=True):
        assert row.Index == len(set(labels)) == k
        assert_allclose(row.wss, ((X - means(X, labels)[labels]) ** 2).sum())
        assert_allclose(row.silhouette, silhouette_score(X, labels) if k > 1 else np.nan)
        assert_allclose(
            row.calinski_harabasz, calinski_harabasz_score(X, labels) if k > 1 else np.nan
        )
    assert found.best == {"calinski_harabasz": 4, "silhouette": 4, "gap": 4}


def test_the_exoplanets_elbow():
    found = choose_k(book_table("planets"), [5, 3, 1], scale="range", criteria="wss")
    assert_allclose(found.wss, [12.287252, 5.261842, 3.430078], atol=1e-6)
    assert found.to_frame().columns.tolist() == ["wss"]
    assert len(found.names) == 101


def test_the_gap_is_measured_from_a_uniform_box_on_the_principal_axes():
    # Uniform on a line of length L, k equal parts have a sum of squares of n L^2 / (12 k^2).
    along = np.random.default_rng(0).normal(size=2000)
    found = choose_k(np.outer(along, [0.6, 0.8]), [1, 2, 3], criteria=["wss", "gap"])
    expected = np.log(2000 * np.ptp(along) ** 2 / (12 * found.ks**2) / found.wss)
    assert_allclose(found.gap, expected, atol=0.02)
    # A squared uniform deviate has a variance of 0.8 times its squared mean.
    assert_allclose(found.gap_se, np.sqrt(0.8 / 2000), rtol=0.5)
    assert found.best == {"gap": 1}


def test_dissimilarities_get_the_silhouette_alone():
    X = blobs(80, 3, 3)
    condensed = pdist(X, "cityblock")
    for data, metric in ((condensed, None), (X, "cityblock")):
        found = choose_k(data, [2, 3, 4], method="complete", metric=metric)
        assert found.wss is found.calinski_harabasz is found.gap is None
        cuts = cut_tree(linkage(condensed, "complete"), [2, 3, 4])
        assert list(map(adjusted_rand_score, cuts.T, found.labels.T)) == [1, 1, 1]
        assert_allclose(found.silhouette, [silhouette_score(X, c, metric="l1") for c in cuts.T])


def test_weighted_columns_count_in_the_sums_of_squares():
    X, weights = blobs(60, 2, 3), np.array([9, 0.25])
    found = choose_k(X, [1, 3], criteria="wss", w=weights)
    assert_allclose(found.wss, choose_k(X * weights**0.5, [1, 3], criteria="wss").wss)


def test_a_shift_or_a_change_of_units_changes_nothing():
    far = blobs(70, 2, 3) + 1e8
    expected = choose_k(far - 1e8, [2, 3], n_references=3).to_frame().drop(columns="wss")
    for X in (far, (far - 1e8) * 2.0**30, (far - 1e8) * 2.0**-600):
        found = choose_k(X, [2, 3], n_references=3).to_frame().drop(columns="wss")
        assert_allclose(found, expected, rtol=1e-9)


def test_perfect_fits_and_constant_tables_raise_no_warning():
    found = choose_k([[0.1], [0.1], [0.1], [5], [5], [9]], [1, 2, 3])
    assert (found.wss[-1], found.calinski_harabasz[-1], found.gap[-1]) == (0, np.inf, np.inf)
    assert_array_equal(choose_k(np.ones((5, 2)), [1, 2], method="ward").wss, [0, 0])


def test_the_result_prints_and_pickles():
    found = pickle.loads(
        pickle.dumps(choose_k([[0], [1], [9], [10]], [1, 2], criteria="silhouette"))
    )
    assert repr(found).splitlines()[-1] == "Best: 2 by silhouette"


@pytest.mark.parametrize(
    ("ks", "options", "error", "message"),
    [
        (3, {}, TypeError, "such as range"),
        ([], {}, ValueError, "ks is empty"),
        (range(1, 10**12), {}, ValueError, "at most 4"),
        ([2], {"method": "wards"}, ValueError, "Did you mean 'ward'"),
        ([2], {"metric": "cityblock"}, ValueError, "kmedoids"),
        ([2], {"criteria": "elbow"}, ValueError, "criteria must be"),
        ([2], {"method": "single", "metric": "cityblock", "criteria": "gap"}, ValueError, "Euclid"),
    ],
)
def test_bad_input_is_refused(ks, options, error, message):
    with pytest.raises(error, match=message):
        choose_k([[0], [1], [2], [4]], ks, **options)


def test_dissimilarities_cannot_be_scaled():
    with pytest.raises(ValueError, match="scale needs a table"):
        choose_k([1, 2, 3], [2], method="average", scale=True)


def test_k_means_grows_from_the_k_before_so_that_more_clusters_never_fit_worse():
    table = np.random.default_rng(0).random((400, 2))
    assert (np.diff(choose_k(table, range(2, 80), criteria="wss", n_init=1).wss) < 0).all()
