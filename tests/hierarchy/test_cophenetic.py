import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist, squareform

import fastmva
from fastmva import Tree
from fastmva.hierarchy import cophenet
from tests.support.trees import METHODS, chain, points, scipy_tree

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("size", [3, 10, 97, 600])
@pytest.mark.parametrize("method", [*METHODS, "chain"])
def test_agrees_with_scipy(method, size):
    table = points(size)
    Z, condensed = chain(size) if method == "chain" else scipy_tree(size, method), pdist(table)
    correlation, heights = scipy_hierarchy.cophenet(Z, condensed)
    expected = pytest.approx(correlation, abs=1e-13)
    assert_array_equal(cophenet(Z), heights)
    assert cophenet(Z, condensed)[0] == expected
    assert Tree(Z).cophenetic_correlation(table) == expected
    assert Tree(Z).cophenetic_correlation(squareform(condensed), "precomputed") == expected
    narrow = Tree(Z).cophenetic_correlation(condensed.astype(np.float32))
    assert narrow == pytest.approx(correlation, abs=1e-6)


@pytest.mark.parametrize(("shift", "scale"), [(2.0**40, 1), (0, 2.0**700), (0, 2.0**-700)])
def test_shift_and_scale_change_nothing(shift, scale):
    condensed = pdist(points(200, tied=True), "cityblock")
    Z = scipy_hierarchy.linkage(condensed, "complete")
    expected = scipy_hierarchy.cophenet(Z, condensed)[0]
    Z[:, 2] = Z[:, 2] * scale + shift
    assert cophenet(Z, condensed * scale + shift)[0] == pytest.approx(expected, abs=1e-13)


def test_bits_do_not_depend_on_threads():
    table = points(2000, columns=30)
    condensed = pdist(table)
    tree, found = Tree(scipy_hierarchy.ward(condensed)), set()
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            found.add((tree.cophenetic_correlation(table), cophenet(tree, condensed)[0]))
    assert len(found) == 1


def test_rows_are_matched_by_name():
    table = pd.DataFrame(points(30), index=[f"item {k}" for k in range(30)])
    tree = fastmva.hclust(table)
    shuffled = table.sample(frac=1, random_state=0)
    assert tree.cophenetic_correlation(shuffled) == pytest.approx(
        tree.cophenetic_correlation(table)
    )
    assert_array_equal(tree.reorder(shuffled), tree.reorder(table))


def test_no_variation_is_nan_with_a_warning():
    level = chain(30)
    level[:, 2] = 0.1
    for Z, condensed in [(chain(30), np.full(435, 0.1)), (level, np.arange(435)), (chain(2), [1])]:
        with pytest.warns(RuntimeWarning, match="undefined"):
            assert np.isnan(cophenet(Z, condensed)[0])


def test_bad_data_is_refused():
    with pytest.raises(ValueError, match="4 leaves, but Y has 3 items"):
        cophenet(chain(4), [1, 2, 3])
    with pytest.raises(ValueError, match="condensed"):
        cophenet(chain(4), points(4))
    with pytest.raises(ValueError, match="between items 2 and 3"):
        cophenet(chain(4), [1, 2, 3, 4, 5, np.nan])
