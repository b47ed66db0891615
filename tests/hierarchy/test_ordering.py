import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist, squareform

import fastmva
from fastmva.hierarchy import optimal_leaf_ordering
from tests.support.trees import (
    METHODS,
    chain,
    least_length_by_recurrence,
    least_length_of_all_orders,
    path_length,
    points,
)

pytestmark = pytest.mark.kernel


def check(table, method, least_length):
    condensed = pdist(table)
    Z, square = scipy_hierarchy.linkage(condensed, method), squareform(condensed)
    expected = pytest.approx(least_length(Z, square), rel=1e-12)
    for data in (table, condensed):
        ordered = optimal_leaf_ordering(Z, data)
        assert path_length(scipy_hierarchy.leaves_list(ordered), square) == expected
        assert_array_equal(np.sort(ordered[:, :2]), Z[:, :2])
        assert_array_equal(ordered[:, 2:], Z[:, 2:])


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_no_order_is_shorter(method, tied):
    for size in range(2, 11):
        check(points(size, tied), method, least_length_of_all_orders)


@pytest.mark.parametrize("method", METHODS)
def test_large_trees_follow_the_recurrence(method):
    check(points(450 if method == "ward" else 130), method, least_length_by_recurrence)


def test_a_case_that_scipy_misses():
    table = [[14, 16], [2, 3], [9, 11], [15, 7], [0, 4]]
    order = fastmva.hclust(table).reorder(table).order
    assert path_length(order, squareform(pdist(table))) == pytest.approx(28.99, abs=0.005)


def test_the_order_does_not_depend_on_threads():
    table = points(900, tied=True, columns=5)
    Z = scipy_hierarchy.ward(table)
    expected = optimal_leaf_ordering(Z, table)
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            assert_array_equal(optimal_leaf_ordering(Z, table), expected)


def test_refusals():
    with pytest.raises(ValueError, match="between items 1 and 2"):
        optimal_leaf_ordering(chain(3), [1, 2, -3])
    with pytest.raises(ValueError, match="Rescale"):
        optimal_leaf_ordering(chain(3), [1e308] * 3)
    with pytest.raises(ValueError, match="3 leaves, but y has 4 items"):
        optimal_leaf_ordering(chain(3), points(4))
    with fastmva.config(max_memory=1e6), pytest.raises(MemoryError, match="10,000,000 bytes"):
        optimal_leaf_ordering(chain(1000), points(1000))
