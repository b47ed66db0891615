"""Masks, empty input and extreme magnitudes, where a single call has a rule of its own."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist

import fastmva
from tests.everywhere.calls import MULTIPLE, categories, every_call, groups, tree_of

TABLE = groups()


def test_squareform_does_not_unmask_a_cell():
    found = fastmva.squareform(np.ma.array([1.0, 2, 3], mask=[0, 1, 0]))
    assert np.isnan(np.ma.filled(found, np.nan)[0, 2])


@every_call(only=("Tree", "cut_tree", "cophenet", "dendrogram"))
def test_a_masked_height_is_missing(call):
    Z = np.ma.array(tree_of(TABLE))
    Z[3, 2] = np.ma.masked
    with pytest.raises(ValueError, match="row 3"):
        call.bind(TABLE)(Z)


def test_no_rows_can_be_placed_in_a_multiple_correspondence():
    assert MULTIPLE(TABLE).transform(categories(TABLE)[:0]).shape == (0, 2)


def test_a_far_new_row_is_refused_rather_than_placed_at_nan():
    with pytest.raises(ValueError, match="range"):
        fastmva.classical_mds(TABLE, metric="cityblock").transform(TABLE[:1] * 1e300)


def test_a_scale_that_overflows_is_refused():
    with pytest.raises(ValueError, match="range"):
        fastmva.procrustes(TABLE[:, :2], TABLE * 1e-310)


def test_integers_beyond_float64_are_refused_by_name():
    with pytest.raises(ValueError, match="X has a number that is too large"):
        fastmva.pdist([[10**400], [1]])
    with pytest.raises(ValueError, match="tol is too large"):
        fastmva.mixture(TABLE, tol=10**400)


@pytest.mark.parametrize("build", [fastmva.hclust, fastmva.diana])
def test_a_tree_measures_a_table_as_it_did_when_it_was_built(build):
    tree, condensed = build(TABLE, metric="minkowski", p=0.5), pdist(TABLE, "minkowski", p=0.5)
    expected = cophenet(tree.linkage, condensed)[0]
    for data in TABLE, condensed:
        assert tree.reorder(data).cophenetic_correlation(data) == pytest.approx(expected)


@pytest.mark.parametrize("call", [fastmva.pca, fastmva.pdist, lambda d: fastmva.kmeans(d, 2)])
def test_a_dissimilarity_is_not_read_as_a_column(call):
    with pytest.raises(TypeError, match="not a Dissimilarity"):
        call(fastmva.dissimilarity(TABLE))


@pytest.mark.parametrize("build", [fastmva.hclust, fastmva.diana])
def test_whoever_wants_clusters_from_a_tree_is_told_to_cut_it(build):
    with pytest.raises(TypeError, match=r"\.cut\(k\)"):
        build(TABLE, k=3)
    with pytest.raises(TypeError, match=r"\.cut\(k\)"):
        fastmva.silhouette(TABLE, build(TABLE))
