import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

import fastmva
from tests.support.reference import case_data, cases
from tests.support.shapes import TIED, UNTIED

pytestmark = pytest.mark.kernel


def assert_spans(tree, condensed):
    """The edges connect the items, have their true lengths, and are as short as any that do."""
    count = len(tree.edges) + 1
    first, second = tree.edges.T
    assert (first < second).all()
    graph = coo_array((np.ones(count - 1), (first, second)), shape=(count, count))
    assert connected_components(graph, directed=False)[0] == 1
    np.testing.assert_allclose(tree.lengths, squareform(condensed)[first, second], rtol=1e-12)
    np.testing.assert_allclose(tree.lengths, linkage(condensed)[:, 2], rtol=1e-12)


@pytest.mark.parametrize("shape", UNTIED | TIED)
@pytest.mark.parametrize("rows", [70, 900, 2500])
def test_is_a_shortest_spanning_tree(shape, rows):
    table = (UNTIED | TIED)[shape](rows)
    condensed = pdist(table)
    for data in table, condensed:
        assert_spans(fastmva.mst(data), condensed)


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock", "chebyshev", "canberra"])
@pytest.mark.parametrize("shape", ["sorted", "grid", "blobs"])
def test_other_metrics(metric, shape):
    table = (UNTIED | TIED)[shape](2500)
    assert_spans(fastmva.mst(table, metric=metric), pdist(table, metric))


def test_many_small_groups_far_apart():
    rng = np.random.default_rng(0)
    table = np.repeat(rng.normal(size=(125, 9)), 20, axis=0) + rng.normal(size=(2500, 9)) / 1000
    table = rng.permutation(table)
    for data in table, pdist(table):
        assert_spans(fastmva.mst(data), pdist(table))


def test_nearly_equal_distances():
    table = np.eye(2100) + np.random.default_rng(0).normal(size=(2100, 2100)) * 1e-9
    assert_spans(fastmva.mst(table), fastmva.pdist(table))


@pytest.mark.parametrize("case", cases("mst"))
def test_agrees_with_r(case):
    data, metric = case_data(case)
    tree = fastmva.mst(data, metric=metric)
    np.testing.assert_allclose(tree.lengths, np.sort(case["result"]["lengths"]), rtol=1e-12)
    if case["result"]["tie_free"]:
        assert sorted((tree.edges + 1).tolist()) == sorted(case["result"]["edges"])


def test_zero_is_a_distance():
    assert fastmva.mst([[0], [0], [3]]).lengths.tolist() == [0, 3]


def test_one_item():
    assert fastmva.mst([[1, 2]]).edges.shape == (0, 2)


def test_the_result_has_names_and_pickles():
    tree = fastmva.mst(pd.DataFrame({"x": [0, 10, 1]}, index=["a", "b", "c"]))
    frame = pickle.loads(pickle.dumps(tree)).to_frame()
    assert frame.to_numpy().tolist() == [["a", "c", 1], ["b", "c", 9]]
    assert "total length 10" in repr(tree)
