"""The `data` argument of the methods."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fastmva
from fastmva import Dissimilarity, pdist
from fastmva._native import distance as native
from fastmva.distance._data import read_data
from fastmva.distance._metrics import prepare, read_rows
from tests.support.distances import REAL, abundances, by_definition

TABLE = abundances(130, 12)
GAPPY = np.where(np.eye(130, 12), np.nan, TABLE)
SOURCES = {
    "bits": (TABLE > 0.5, "jaccard", {}),
    "packed": (np.packbits(TABLE > 0.5, axis=1), "hamming", {"packed": 12}),
    "gower": (pd.DataFrame(GAPPY).assign(kind=list("ab") * 65), "gower", {}),
    "omit": (GAPPY, "euclidean", {"nan_policy": "omit"}),
    "entropies": (TABLE, "jensenshannon", {}),
    "sparse": (sparse.csr_array(TABLE), "canberra", {}),
    "sparse products": (sparse.csr_array(TABLE), "cosine", {}),
    "function": (TABLE, lambda x, y: abs(x - y).sum(), {}),
}


@pytest.mark.kernel
@pytest.mark.parametrize(("table", "metric", "options"), SOURCES.values(), ids=SOURCES)
def test_methods_see_the_entries_of_pdist(table, metric, options):
    condensed, labels = pdist(table, metric, **options), np.arange(130) % 4
    assert_allclose(read_data(table, metric, options).condensed(), condensed, rtol=1e-12)
    direct = fastmva.medoids(table, labels, metric=metric, **options)
    assert_array_equal(direct.medoids, fastmva.medoids(condensed, labels).medoids)
    loss = fastmva.kmedoids(table, 3, metric=metric, **options).loss
    assert_allclose(loss, fastmva.kmedoids(condensed, 3).loss, rtol=1e-12)


@pytest.mark.parametrize("metric", REAL)
def test_transformed_rows_reach_plain_kernels(metric):
    data, expected = read_data(TABLE, metric, {}), by_definition(TABLE, metric)
    assert_allclose(data.condensed(), expected, rtol=1e-11)
    euclidean = (
        "euclidean",
        "minkowski",
        "hellinger",
        "chord",
        "chisquare",
        "seuclidean",
        "mahalanobis",
    )
    assert data.is_euclidean == data.has_euclidean_entries == (metric in euclidean)
    if data.is_euclidean or metric in ("cosine", "correlation", "spearman"):
        assert_allclose(
            distance.pdist(data.source.values, data.source.metric.name), expected, rtol=1e-11
        )


def test_weights_go_into_the_points_only_if_that_is_accurate():
    w, grid = np.arange(1, 13), np.round(10 * TABLE) + 1e8
    points = read_data(grid, None, {"w": w}).source.values
    assert_allclose(distance.pdist(points), distance.pdist(grid, w=w), rtol=1e-12)
    clusters = TABLE + 1e8 * (np.arange(130) % 2)[:, None]
    data = read_data(clusters, None, {"w": w})
    assert data.has_euclidean_entries
    assert not data.is_euclidean
    assert_allclose(data.condensed(), distance.pdist(clusters, w=w), rtol=1e-12)


def test_new_rows_take_the_fitted_ranges_and_go_by_name():
    fitted = pd.DataFrame({"height": [0, 4], "colour": ["red", "blue"]})
    new = pd.DataFrame({"colour": ["blue", "green"], "height": [1, 100]})
    tables = [read_rows(frame, "data", "gower", {}) for frame in (fitted, new)]
    kernel, (columns, rows) = prepare(tables, "gower", {})
    native.cdist(rows, columns, kernel, found := np.empty((2, 2)))
    assert_allclose(found, [[5 / 8, 3 / 8], [1, 1]])


def test_a_dissimilarity_brings_its_names_and_is_not_copied():
    given = Dissimilarity([1, np.nan, 3], names=list("abc"))
    data = read_data(given, None, {})
    assert data.condensed() is given.condensed
    assert "nan between items 'a' and 'c'" in str(data.bad_entries())


@pytest.mark.parametrize("metric", ["euclidean", "jaccard", "gower", "sparse"])
def test_bad_entries_are_named_in_every_source(metric):
    table = TABLE.copy()
    table[100, :6] = table[120, 6:] = np.nan
    if metric == "sparse":
        table, metric = sparse.csr_array(table), "cityblock"
    with pytest.raises(ValueError, match="nan between items 100 and 120: they have no values"):
        fastmva.silhouette(table, np.arange(130) % 2, metric=metric, nan_policy="omit")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_table_that_looks_like_dissimilarities_needs_a_metric(form):
    square = form(distance.squareform([1.0, 2, 3]))
    with pytest.raises(ValueError, match='metric="precomputed"'):
        read_data(square, None, {})
    assert read_data(square, "euclidean", {}).has_euclidean_entries


@pytest.mark.kernel
@pytest.mark.parametrize("method", ["single", "average", "complete"])
@pytest.mark.parametrize("kind", ["bits", "gower", "omit", "entropies", "sparse", "products"])
def test_linkage_reads_every_source_in_every_way(kind, method):
    """Past 2,000 items it asks for single pairs, rows and subsets, as well as for tiles."""
    table = abundances(2100, 10)
    gappy = np.where(np.eye(2100, 10), np.nan, table)
    table, metric, options = {
        "bits": (np.random.default_rng(0).random((2100, 2000)) < 0.4, "phi", {}),
        "gower": (gappy, "gower", {}),
        "omit": (gappy, "euclidean", {"nan_policy": "omit"}),
        "entropies": (table, "jensenshannon", {}),
        "sparse": (sparse.csr_array(table), "cityblock", {}),
        "products": (sparse.csr_array(table), "euclidean", {}),
    }[kind]
    expected = hierarchy.linkage(pdist(table, metric, **options), method)
    assert_allclose(
        fastmva.linkage(table, method, metric, **options)[:, 2], expected[:, 2], rtol=1e-10
    )
