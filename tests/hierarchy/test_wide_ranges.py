"""Linkage of distances that are too far apart in size to be squared at one scale."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist

import fastmva
from fastmva.distance._data import read_data
from fastmva.hierarchy._agglomerate import agglomerate
from tests.support.linkage import (
    METHODS,
    ON_SQUARES,
    assert_replays,
    assert_same_tree,
    naive_linkage,
)
from tests.support.shapes import UNTIED, noise, rng

pytestmark = pytest.mark.kernel
needs_long_doubles = pytest.mark.skipif(
    np.finfo(np.longdouble).maxexp <= 1024, reason="the oracle squares in a wider type"
)

ROWS = 2100


def long_distances(table):
    i, j = np.triu_indices(len(table), 1)
    return np.sqrt(sum((column[i] - column[j]) ** 2 for column in table.astype(np.longdouble).T))


@cache
def shrinking(rows):
    """Half of the rows close in on the origin, through every size down to 1e-290."""
    table = noise(rows, 2)
    table[::2] *= 10 ** rng().uniform(-290, 0, size=(len(table[::2]), 1))
    return table, long_distances(table)


@pytest.mark.parametrize("method", ON_SQUARES)
def test_the_lowest_height_is_the_least_distance(method):
    assert fastmva.linkage([[0], [1e-200], [1], [3]], method)[0].tolist() == [0, 1, 1e-200, 2]


@needs_long_doubles
@pytest.mark.parametrize("method", ON_SQUARES)
@pytest.mark.parametrize("rows", [30, 900, ROWS])
def test_heights_of_every_size(method, rows, mapped):
    table, exact = shrinking(rows)
    expected, condensed = naive_linkage(exact, method).astype(float), exact.astype(float)
    for data in table, sparse.csr_array(table), condensed, mapped(condensed):
        assert_same_tree(fastmva.linkage(data, method), expected)
    if method == "ward":
        lower = expected[: rows // 8]
        for data in table, condensed:
            up_to = lower[-1, 2] * (1 + 1e-9)
            assert_same_tree(agglomerate(read_data(data, None, {}), method, up_to=up_to), lower)


@needs_long_doubles
@pytest.mark.parametrize("method", ON_SQUARES)
def test_a_table_with_copies_and_weights_needs_no_matrix(method):
    table = shrinking(ROWS)[0][rng().integers(ROWS, size=ROWS)]
    with fastmva.config(max_memory=4e6):
        Z = fastmva.linkage(table, method, w=[4, 0.25])
    assert_replays(Z, long_distances(table * [2, 0.5]), method)


@needs_long_doubles
@pytest.mark.parametrize("method", ["complete", *ON_SQUARES])
@pytest.mark.parametrize("rows", [50, ROWS])
def test_one_item_beyond_the_range_of_squares(method, rows):
    table = noise(rows, 3)
    table[5, 0] = 1e305
    exact = long_distances(table)
    expected = naive_linkage(exact, method).astype(float)
    for data in table, exact.astype(float):
        assert_same_tree(fastmva.linkage(data, method), expected)


@needs_long_doubles
@pytest.mark.parametrize("method", [*METHODS, "flexible"])
@pytest.mark.parametrize("column", [[0, 1e-300, 1, 1e305], [0, 1e300, 1.6e308, 0.7e308, 0.81e308]])
def test_both_ends_of_the_range(method, column):
    table = np.array(column)[:, None]
    expected = naive_linkage(long_distances(table), method).astype(float)
    assert_same_tree(fastmva.linkage(table, method), expected)


@needs_long_doubles
def test_a_mapped_matrix_still_need_not_fit(mapped):
    exact = shrinking(ROWS)[1]
    matrix = mapped(exact.astype(float))
    with fastmva.config(max_memory=matrix.nbytes / 2):
        assert_replays(fastmva.linkage(matrix, "ward"), exact, "ward")


@pytest.mark.parametrize("rows", [50, 2300])
def test_one_huge_entry(rows):
    condensed = pdist(noise(rows, 3))
    condensed[5] = 1e308
    Z = fastmva.linkage(condensed, "complete")
    assert_same_tree(Z, scipy_hierarchy.linkage(condensed, "complete"))


@pytest.mark.parametrize("method", ["single", "complete"])
@pytest.mark.parametrize("tiny_rows", [1, 3])
def test_cells_whose_squares_underflow(method, tiny_rows):
    table = UNTIED["plane"](ROWS)
    table[:tiny_rows, 0], table[:tiny_rows, 1] = 0.5, [1e-200, 2e-200, 5e-200][:tiny_rows]
    condensed = np.hypot(*(pdist(column[:, None], "cityblock") for column in table.T))
    assert_same_tree(fastmva.linkage(table, method), scipy_hierarchy.linkage(condensed, method))
