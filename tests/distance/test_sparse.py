"""Sparse tables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import distance

import fastmva
from fastmva import cdist, pdist, similarity
from tests.support.distances import REAL, abundances, by_definition

pytestmark = pytest.mark.kernel

TABLE = abundances(75, 400, density=0.01)
CSR = sparse.csr_array(TABLE)


@pytest.mark.parametrize("metric", [name for name in REAL if name != "mahalanobis"])
def test_each_metric_follows_its_definition(metric):
    expected = by_definition(TABLE, metric)
    assert_allclose(pdist(CSR, metric), expected, rtol=1e-12)
    assert_allclose(
        cdist(TABLE[:5], CSR[5:], metric), distance.squareform(expected)[:5, 5:], rtol=1e-12
    )


@pytest.mark.parametrize(
    "metric", ["euclidean", "hamming", "cosine", "correlation", "jaccard", "phi"]
)
def test_weights_and_gaps_are_as_in_dense_tables(metric):
    gappy = np.where(np.random.default_rng(0).random(TABLE.shape) < 0.005, np.nan, TABLE)
    for table, w in [(TABLE, None), (TABLE, 0.3 + np.arange(400) % 3), (gappy, np.arange(400) % 9)]:
        options = {"w": w, "nan_policy": "omit"}
        assert_allclose(
            pdist(sparse.csr_array(table), metric, **options),
            pdist(table, metric, **options),
            rtol=1e-12,
        )


@pytest.mark.parametrize(
    "kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_array]
)
def test_every_format(kind):
    assert_array_equal(pdist(kind(TABLE > 0), "dice"), pdist(TABLE, "dice"))


@pytest.mark.parametrize("gaps", [0, 0.02])
@pytest.mark.parametrize(
    "metric", ["mahalanobis", "gower", "spearman", "hellinger", "chisquare", "jensenshannon"]
)
def test_metrics_that_mix_or_rank_the_columns(metric, gaps):
    table = abundances(150, 20, density=0.4)
    table[:, 0] += 1e3
    table[np.random.default_rng(0).random(table.shape) < gaps] = np.nan
    expected = pdist(table, metric, nan_policy="omit")
    assert_allclose(pdist(sparse.csr_array(table), metric, nan_policy="omit"), expected, rtol=1e-11)
    found = cdist(table[:5], sparse.csr_array(table[5:]), metric, nan_policy="omit")
    assert_allclose(found, distance.squareform(expected)[:5, 5:], rtol=1e-11)


def test_gower_takes_types_and_weights():
    table = np.ceil(3 * TABLE) * np.where(np.arange(400) % 2, 1, -1)
    table[:, 3::4] = table[:, 3::4] != 0
    options = {"types": ["numeric", "ordered", "nominal", "asymmetric"] * 100}
    options["w"] = np.arange(400) % 3
    found = pdist(sparse.csr_array(table), "gower", **options)
    assert_allclose(found, pdist(table, "gower", **options), rtol=1e-12)
    assert_allclose(pdist(CSR > 0, "gower"), distance.pdist(TABLE > 0, "jaccard"), rtol=1e-12)


def test_repeated_unsorted_and_stored_zero_entries_are_left_as_they_are():
    table = sparse.csr_array(([1.0, 2, 2, 0], [2, 0, 0, 1], [0, 3, 4, 4]), shape=(3, 3))
    assert_array_equal(pdist(table, "cityblock"), [5, 5, 0])
    assert_array_equal(pdist(table, "jaccard"), [1, 1, 0])
    assert_array_equal(table.indices, [2, 0, 0, 1])


@pytest.mark.parametrize("metric", ["euclidean", "seuclidean"])
def test_offsets_duplicates_and_extreme_scales(metric):
    table = np.tile(TABLE[:, :60], (2, 1))
    table[:, 0] += 1e8
    assert_allclose(pdist(sparse.csr_array(table), metric), pdist(table, metric), rtol=1e-12)
    assert_allclose(pdist(CSR * 1e200, metric), pdist(TABLE * 1e200, metric), rtol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_a_table_too_wide_to_be_dense(metric):
    places = np.random.default_rng(0).choice(2 * 10**7, 400, replace=False)
    wide = sparse.csr_array((CSR.data, places[CSR.indices], CSR.indptr), shape=(75, 2 * 10**7))
    assert_allclose(pdist(wide, metric), distance.pdist(TABLE, metric), rtol=1e-12)


def test_between_columns():
    assert_allclose(
        similarity(CSR, "correlation", between="columns"), np.corrcoef(TABLE.T), atol=1e-13
    )


@pytest.mark.parametrize("metric", ["cosine", "cityblock"])
def test_the_same_bits_at_any_thread_count(metric):
    table = sparse.csr_array(abundances(700, 300, density=0.03))
    results = []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            results.append(pdist(table, metric))
    assert_array_equal(results, [results[0]] * 3)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match=r"missing values \(NaN\) in row 1"):
        pdist(sparse.csr_array([[1, 0], [0, np.nan]]))
    with pytest.raises(ValueError, match="all zero in row 1"):
        pdist(sparse.csr_array([[1, 0], [0, 0]]), "cosine")
    broken = CSR.copy()
    broken.indices[0] = 400
    with pytest.raises(ValueError, match="400"):
        pdist(broken)
