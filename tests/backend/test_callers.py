"""Other packages take our functions and results where they would take SciPy's."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn
import skbio
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance

import fastmva
from tests.support.reference import book_table

X = np.random.default_rng(0).normal(size=(40, 6))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:seaborn")
def test_seaborns_clustermap():
    rows, columns = fastmva.linkage(X, "average"), fastmva.linkage(X.T, "average")
    try:
        ours, theirs = (
            seaborn.clustermap(X, row_linkage=rows, col_linkage=columns),
            seaborn.clustermap(X),
        )
    finally:
        plt.close("all")
    assert ours.data2d.equals(theirs.data2d)


@pytest.mark.parametrize("metric", ["braycurtis", "jaccard", "euclidean", "canberra"])
def test_scikit_bios_beta_diversity(metric):
    dune = book_table("dune")
    arguments = metric, dune.to_numpy(), dune.index.astype(str)
    ours = skbio.diversity.beta_diversity(*arguments, pairwise_func=fastmva.pdist)
    theirs = skbio.diversity.beta_diversity(*arguments)
    assert ours.ids == theirs.ids
    assert_allclose(ours.data, theirs.data, rtol=1e-12)


def test_scikit_bios_trees():
    names, Z = [f"site{i}" for i in range(len(X))], fastmva.linkage(X, "average")
    tree = skbio.TreeNode.from_linkage_matrix(Z, names)
    paths = tree.cophenet().filter(names).condensed_form()
    assert_allclose(paths, hierarchy.cophenet(hierarchy.linkage(X, "average")))


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward", "centroid"])
@pytest.mark.parametrize("build", [fastmva.linkage, fastmva.hclust])
def test_scipys_fcluster_and_dendrogram(build, method):
    ours, theirs = build(X, method), hierarchy.linkage(X, method)
    for cut in (5, "maxclust"), (2.0, "distance"), (1.0, "inconsistent"):
        assert_array_equal(hierarchy.fcluster(ours, *cut), hierarchy.fcluster(theirs, *cut))
    drawn, expected = (hierarchy.dendrogram(Z, no_plot=True) for Z in (ours, theirs))
    assert drawn["leaves"] == expected["leaves"]
    assert_allclose(drawn["dcoord"], expected["dcoord"])


@pytest.mark.parametrize("method", ["average", "ward"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "jaccard", "precomputed", distance.dice])
def test_a_vector_is_condensed_whatever_the_metric(method, metric):
    y = distance.pdist(X)
    assert_allclose(fastmva.linkage(y, method, metric), hierarchy.linkage(y, method))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "minkowski", "canberra"])
def test_a_search_over_columns_may_try_none_of_them(metric):
    w = np.zeros(X.shape[1])
    assert_array_equal(fastmva.pdist(X, metric, w=w), distance.pdist(X, metric, w=w))
    assert_array_equal(fastmva.cdist(X[:3], X, metric, w=w), distance.cdist(X[:3], X, metric, w=w))


@pytest.mark.parametrize("preserve_input", [True, False])
def test_fastclusters_preserve_input(preserve_input):
    y = distance.pdist(X)
    Z = fastmva.hierarchy.linkage(y, method="complete", preserve_input=preserve_input)
    assert_array_equal(y, distance.pdist(X))
    assert_allclose(Z, hierarchy.linkage(y, "complete"))


def test_fastclusters_linkage_vector():
    Z = fastmva.hierarchy.linkage_vector(X, "single", "minkowski", extraarg=3)
    assert_allclose(Z, hierarchy.linkage(distance.pdist(X, "minkowski", p=3)))
