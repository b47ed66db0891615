import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy as scipy_hierarchy

import fastmva
from fastmva import Tree, hierarchy
from tests.support.reference import case_data, cases
from tests.support.trees import METHODS, chain, from_r, points, scipy_tree

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("case", cases("hclust") + cases("agnes_diana"))
def test_r_s_tree_gives_r_s_cuts_order_and_statistics(case):
    expected, (data, metric) = case["result"], case_data(case)
    Z = from_r(expected)
    if case["params"].get("squared"):
        Z[:, 2] **= 0.5
    tree = Tree(Z)
    assert_array_equal(tree.order + 1, expected["order"])
    for k, labels in expected["cutree"].items():
        assert_array_equal(tree.cut(int(k)) + 1, labels)
    correlation = tree.cophenetic_correlation(data, metric)
    assert correlation == pytest.approx(expected["cophenetic_correlation"], abs=1e-12)
    if expected["coefficient"] is not None:
        assert tree.coefficient == pytest.approx(expected["coefficient"], abs=1e-12)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_cuts(method, tied):
    Z = scipy_tree(60, method, tied)
    ks = np.arange(1, 61)
    for labels in (Tree(Z).cut(ks), hierarchy.cut_tree(Z, ks)):
        assert [list(dict.fromkeys(column)) for column in labels.T] == [list(range(k)) for k in ks]
    for height, labels in zip(Z[:, 2], Tree(Z).cut(height=Z[:, 2]).T, strict=True):
        expected = scipy_hierarchy.fcluster(Z, height, "distance")
        assert_array_equal(labels[:, None] == labels, expected[:, None] == expected)


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_cut_tree_is_scipy_s_ties_included(method, tied):
    Z = scipy_tree(60, method, tied)
    for cut in ({}, {"n_clusters": 4}, {"n_clusters": [9, 2.0]}, {"height": [*Z[:, 2], 99]}):
        expected = scipy_hierarchy.cut_tree(Z, **cut)
        if "height" in cut:  # SciPy gives one cluster where no merge is made, except in column 0
            expected[:, np.array(cut["height"]) == Z[0, 2]] = np.arange(60)[:, None]
        assert_array_equal(hierarchy.cut_tree(Z, **cut), expected)


@pytest.mark.parametrize(
    ("cut", "error", "message"),
    [
        ({}, ValueError, "either"),
        ({"k": 2, "height": 1}, ValueError, "either"),
        ({"k": 0}, ValueError, "from 1 to 4"),
        ({"k": [2, 5]}, ValueError, "not 5"),
        ({"k": 1.5}, ValueError, "whole"),
        ({"k": "2"}, TypeError, "k must be a number"),
        ({"height": np.nan}, ValueError, "NaN"),
    ],
)
def test_bad_cuts_are_refused(cut, error, message):
    with pytest.raises(error, match=message):
        Tree(chain(4)).cut(**cut)


@pytest.mark.parametrize(
    "use",
    [
        Tree,
        hierarchy.cut_tree,
        hierarchy.cophenet,
        hierarchy.dendrogram,
        lambda Z: hierarchy.optimal_leaf_ordering(Z, points(5)),
    ],
)
@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (3, 3, "miscounts"),
        (3, 9, "excessive"),
        (1, 1, "node 1 a second time"),
        (2, np.nan, "NaN"),
        (2, -1, "negative"),
        *[(0, node, "neither") for node in (-1, 7, 3.5, 1e300, np.nan)],
    ],
)
def test_a_faulty_linkage_is_refused(use, column, value, message):
    Z = chain(5)
    Z[2, column] = value
    with pytest.raises(ValueError, match=f"row 2 .*{message}"):
        use(Z)


def test_a_tree_owns_its_linkage_and_survives_damage_to_it():
    Z = chain(5)
    tree = Tree(Z)
    Z[:] = 1e9
    assert np.asarray(tree) is tree.linkage
    assert_array_equal(tree, chain(5))
    tree.linkage[0, 0] = 1e9
    with pytest.raises(ValueError, match="row 0"):
        tree.cut(2)


def test_one_item():
    tree = Tree(np.empty((0, 4)), ["only"])
    assert tree.cut(1).tolist() == tree.cut(height=0).tolist() == tree.order.tolist() == [0]
    assert (tree.to_newick(), repr(tree), tree.coefficient) == ("only;", "Tree of 1 item", 0)
    assert tree.reorder([[1.0]]).size == 1
    assert hierarchy.cut_tree(tree).tolist() == [[0]]
    assert hierarchy.dendrogram(tree, no_plot=True)["ivl"] == ["only"]


def test_a_deep_chain():
    size = 50_000
    tree = Tree(chain(size))
    assert_array_equal(tree.order, np.arange(size))
    assert_array_equal(tree.cut(3), [0] * (size - 2) + [1, 2])
    assert_array_equal(hierarchy.cut_tree(tree, 3)[:, 0], tree.cut(height=size - 3))
    text = tree.to_newick()
    assert text.startswith("(" * (size - 1) + "0:1,1:1):1,2:2)")
    assert text.endswith(",49999:49999);")


def test_newick_quotes_names_and_keeps_digits():
    names = ["a_b", "it's", "", "(x:1),;[é]", 2.5]
    Z = chain(5)
    Z[:, 2] = [0.1, 0.5, 1, 1e22]
    assert Tree(Z, names).to_newick() == (
        "(((('a_b':0.1,'it''s':0.1):0.4,'':0.5):0.5,'(x:1),;[é]':1):1e+22,2.5:1e+22);"
    )


def test_ward_s_increases_add_up_to_each_cut_s_sum_of_squares():
    table = points(40)
    tree = fastmva.hclust(table, "ward")
    for k in (1, 2, 7):
        groups = [table[tree.cut(k) == label] for label in range(k)]
        expected = sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups)
        assert_allclose(tree.sse_increases[: 40 - k].sum(), expected)
    with pytest.raises(ValueError, match="Ward"):
        _ = fastmva.hclust(table).sse_increases


def test_pickles_with_its_names():
    tree = pickle.loads(pickle.dumps(Tree(chain(3), list("abc"), method="single")))
    assert repr(tree) == "Tree of 3 items (single): heights from 1 to 2"
    assert tree.to_frame().loc[4, ["left", "height", "right_name"]].tolist() == [3, 2, "c"]
