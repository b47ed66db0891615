import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist

import fastmva
from fastmva import hierarchy
from tests.support.trees import METHODS, chain, points


def test_every_name_of_scipy_s_is_here_and_no_other_is_forwarded():
    assert all(callable(getattr(hierarchy, name)) for name in scipy_hierarchy.__all__)
    assert set(scipy_hierarchy.__all__) <= set(dir(hierarchy))
    assert not hasattr(hierarchy, "distance")
    assert not hasattr(fastmva, "fcluster")


@pytest.mark.parametrize("method", [*METHODS, "weighted", "median"])
def test_shorthands(method):
    table = points(30)
    expected = scipy_hierarchy.linkage(table, method)
    assert_allclose(getattr(hierarchy, method)(table), expected)
    assert_allclose(hierarchy.linkage_vector(table, method), expected)
    for cut in [(1.1,), (4, "maxclust"), (1, "distance")]:
        labels = scipy_hierarchy.fclusterdata(table, *cut, method=method)
        assert_array_equal(hierarchy.fclusterdata(table, *cut, method=method), labels)


def test_linkage_vector_takes_an_extra_argument_and_only_tables():
    table = points(30)
    expected = scipy_hierarchy.single(pdist(table, "minkowski", p=3))
    assert_allclose(hierarchy.linkage_vector(table, "single", "minkowski", 3), expected)
    with pytest.raises(TypeError, match="no extraarg"):
        hierarchy.linkage_vector(table, extraarg=3)
    with pytest.raises(ValueError, match="2-D"):
        hierarchy.linkage_vector([1, 2, 3])


def test_is_isomorphic_looks_both_ways():
    assert hierarchy.is_isomorphic([], [])
    assert hierarchy.is_isomorphic([3, 1, 3, 2], [0, 5, 0, 9])
    assert not hierarchy.is_isomorphic([1, 2, 3, 4], [1, 2, 1, 2])
    assert not hierarchy.is_isomorphic([1, 2, 1, 2], [1, 2, 3, 4])


def test_forwarded_names_are_right_on_a_deep_chain():
    size = 50_000
    Z = chain(size)
    tree = fastmva.Tree(Z)
    assert hierarchy.is_valid_linkage(tree)
    assert hierarchy.is_monotonic(tree)
    assert hierarchy.num_obs_linkage(tree) == size
    assert_array_equal(hierarchy.leaves_list(tree), tree.order)
    assert_array_equal(hierarchy.to_tree(tree).pre_order(), tree.order)
    assert_array_equal(hierarchy.maxdists(tree), Z[:, 2])
    assert_array_equal(hierarchy.from_mlab_linkage(hierarchy.to_mlab_linkage(tree)), Z)

    labels = hierarchy.fcluster(tree, 3, "maxclust")
    assert hierarchy.is_isomorphic(labels, tree.cut(3))
    assert sorted(hierarchy.leaders(tree, labels)[0]) == [size - 2, size - 1, 2 * size - 4]

    statistics = hierarchy.inconsistent(tree)
    assert hierarchy.is_valid_im(statistics)
    assert_allclose(hierarchy.maxinconsts(tree, statistics)[1:], 0.5**0.5)
    assert_allclose(hierarchy.maxRstat(tree, statistics, 0)[1:], np.arange(2, size) - 0.5)
