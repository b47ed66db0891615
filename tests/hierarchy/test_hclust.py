import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist

import fastmva
from tests.support.reference import case_data, cases
from tests.support.trees import from_r, plain_diana, points

pytestmark = pytest.mark.kernel


def is_ours(case):
    return case["result"]["tie_free"] and case["params"]["method"] != "gaverage"


@pytest.mark.parametrize("case", cases("agnes_diana", is_ours))
def test_gives_the_trees_of_agnes_and_diana(case):
    (data, metric), params, expected = case_data(case), case["params"], case["result"]
    if params["fn"] == "diana":
        tree = fastmva.diana(data, metric=metric)
    else:
        tree = fastmva.hclust(data, params["method"], beta=params["beta"], metric=metric)
    assert_allclose(tree.heights, expected["height"], rtol=1e-12)
    heights = scipy_hierarchy.cophenet(from_r(expected))
    assert_allclose(scipy_hierarchy.cophenet(tree.linkage), heights, rtol=1e-12)
    assert tree.coefficient == pytest.approx(expected["coefficient"], abs=1e-12)
    assert_array_equal(tree.names, data.index)


@pytest.mark.parametrize(
    ("table", "metric"),
    [
        *[(points(size), "euclidean") for size in (2, 3, 9, 150)],
        (points(120, columns=100), "euclidean"),
        (points(120, columns=30), "euclidean"),
        (points(150, tied=True), "cityblock"),
        (np.eye(20), "cityblock"),
        (np.zeros((20, 2)), "euclidean"),
        (np.vstack([points(50), [[1e18, 0, 0], [0, 1e9, 0]]]), "euclidean"),
        (1.5 ** np.arange(120.0)[:, None], "euclidean"),
    ],
)
def test_diana_is_the_textbook_algorithm(table, metric):
    condensed = pdist(table, metric)
    expected = plain_diana(condensed)
    for tree in (fastmva.diana(table, metric=metric), fastmva.diana(condensed)):
        assert_allclose(scipy_hierarchy.cophenet(tree.linkage), expected, rtol=1e-12)
        assert scipy_hierarchy.is_monotonic(tree.linkage)


def test_diana_s_bits_depend_on_neither_threads_nor_units():
    table = points(2500, columns=12)
    expected = fastmva.diana(table).linkage
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            assert_array_equal(fastmva.diana(table * 2.0**-30), expected * [1, 1, 2.0**-30, 1])


@pytest.mark.parametrize(
    ("bad", "message"), [(np.nan, "between"), (-1, "between"), (1e308, "Rescale")]
)
def test_diana_refuses_bad_entries(bad, message):
    with pytest.raises(ValueError, match=message):
        fastmva.diana([1, 2, 3, 4, 5, bad])


@pytest.mark.parametrize("build", [fastmva.hclust, fastmva.diana])
def test_one_item_and_given_names(build):
    assert build([[1, 2]], names=["a"]).to_newick() == "a;"
    with pytest.raises(ValueError, match="2 entries, for 1 items"):
        build([[1, 2]], names=["a", "b"])


def test_a_partial_tree_is_cut_as_the_whole_one_is():
    table = points(80)
    whole, part = fastmva.hclust(table), fastmva.hclust(table, up_to=1)
    fewest = whole.cut(height=1).max() + 1
    assert_array_equal(part.cut(height=[0.4, 1]), whole.cut(height=[0.4, 1]))
    assert_array_equal(part.cut([fewest, 80]), whole.cut([fewest, 80]))
    assert f"{fewest} clusters at height 1" in repr(part)
    for use in (
        lambda: part.cut(fewest - 1),
        lambda: part.cut(height=1.01),
        lambda: part.order,
        lambda: part.coefficient,
        lambda: part.reorder(table),
        lambda: part.cophenetic_correlation(table),
        lambda: fastmva.hierarchy.dendrogram(part),
        lambda: np.asarray(part),
        part.to_newick,
    ):
        with pytest.raises(ValueError, match="partial tree"):
            use()


def test_up_to_below_and_above_every_merge():
    table = points(9)
    assert_array_equal(fastmva.hclust(table, up_to=0).cut(height=0), np.arange(9))
    assert_array_equal(fastmva.hclust(table, up_to=99).order, fastmva.hclust(table).order)


def test_common_slips_get_their_remedy():
    table = np.random.default_rng(0).normal(size=(6, 2))
    with pytest.raises(TypeError, match='metric="seuclidean"'):
        fastmva.hclust(table, scale=True)
    with pytest.raises(ValueError, match="Pass metric='cosine'"):
        fastmva.hclust(table, "cosine")
    with pytest.raises(TypeError, match="not a Tree"):
        fastmva.pca(fastmva.hclust(table))
