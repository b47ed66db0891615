"""The routes that large input takes: each against SciPy without ties, and replayed with them."""

import tracemalloc
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist, squareform

import fastmva
from fastmva.distance._data import read_data
from fastmva.hierarchy._agglomerate import agglomerate
from tests.support.linkage import (
    METHODS,
    REDUCIBLE,
    assert_replays,
    assert_same_tree,
    bytes_needed,
    naive_linkage,
)
from tests.support.shapes import TIED, UNTIED, blobs, noise, rng, star

pytestmark = pytest.mark.kernel

ROWS = 2300
FOLDING = ["complete", "average", "weighted"]


@cache
def table_and_matrix(shape):
    table = (UNTIED | TIED)[shape](ROWS)
    condensed = pdist(table)
    table.flags.writeable = condensed.flags.writeable = False
    return table, condensed


@cache
def scipys_tree(shape, method):
    writable = table_and_matrix(shape)[1].copy()  # as older SciPy needs
    return scipy_hierarchy.linkage(writable, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", UNTIED)
def test_untied_input_gives_scipys_tree(method, shape):
    for data in table_and_matrix(shape):
        assert_same_tree(fastmva.linkage(data, method), scipys_tree(shape, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", TIED)
def test_tied_input_replays(method, shape):
    table, condensed = table_and_matrix(shape)
    for data in table, condensed:
        assert_replays(fastmva.linkage(data, method), condensed, method)


@pytest.mark.parametrize("method", REDUCIBLE)
def test_several_levels(method):
    table = blobs(7000, 12)
    condensed = fastmva.pdist(table)
    expected = fastmva.linkage(condensed, method, algorithm="chain")
    for data in table, condensed:
        assert_same_tree(fastmva.linkage(data, method), expected)


@pytest.mark.parametrize("method", ["centroid", "median"])
@pytest.mark.parametrize("is_tight", [False, True])
def test_folds_of_centres(method, is_tight):
    tight = noise(200, 3).repeat(8, axis=0) + 1e-8 * noise(1600, 3)
    condensed = fastmva.pdist(tight if is_tight else UNTIED["plane"](7000))
    assert_same_tree(fastmva.linkage(condensed, method), scipy_hierarchy.linkage(condensed, method))


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_centres_that_are_grouped_anew_as_they_dwindle(method):
    table = blobs(5000, 4) * rng().lognormal(sigma=0.5, size=(5000, 1))
    assert_same_tree(fastmva.linkage(table, method), scipy_hierarchy.linkage(table, method))


@pytest.mark.parametrize("shape", ["letters", "grid", "duplicates"])
@pytest.mark.parametrize("rows", [401, 1999])
def test_single_linkage_of_a_narrow_table_breaks_ties_as_scipy_does(shape, rows):
    table = TIED[shape](rows) / 10
    assert_same_tree(fastmva.linkage(table), scipy_hierarchy.linkage(table))
    table[-1, 0] = np.nan
    with pytest.raises(ValueError, match=str(rows - 1)):
        fastmva.linkage(table)


def test_single_linkage_through_a_gap_that_no_shortlist_spans():
    """A clump fills its members' lists with each other, so its rows must be read."""
    table = UNTIED["plane"](ROWS)
    table[::100] = [0.5, 1.1] + 1e-3 * noise(ROWS // 100, 2)
    expected = scipy_hierarchy.linkage(table)
    for data in pdist(table), np.pad(table, [(0, 0), (0, 20)]):
        assert_same_tree(fastmva.linkage(data), expected)


@pytest.mark.parametrize("method", REDUCIBLE)
def test_a_star(method):
    condensed = star(ROWS)
    assert_same_tree(fastmva.linkage(condensed, method), scipy_hierarchy.linkage(condensed, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value", [0.0, 3.0])
def test_all_distances_equal(method, value):
    Z = fastmva.linkage(np.full(ROWS * (ROWS - 1) // 2, value), method)
    assert scipy_hierarchy.is_valid_linkage(Z)
    np.testing.assert_allclose(Z[:, 2] if method in REDUCIBLE else Z[0, 2], value, rtol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_square_and_float32_matrices(method):
    condensed = table_and_matrix("blobs")[1]
    Z = fastmva.linkage(squareform(condensed), method, "precomputed")
    assert_same_tree(Z, scipys_tree("blobs", method))
    narrow = condensed.astype(np.float32)
    np.testing.assert_array_equal(
        fastmva.linkage(narrow, method), fastmva.linkage(narrow.astype(float), method)
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_condensed_matrix_is_not_copied(dtype):
    condensed = table_and_matrix("blobs")[1].astype(dtype)
    tracemalloc.start()
    fastmva.linkage(condensed, "average")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < condensed.nbytes / 10


def test_flexible():
    table, condensed = table_and_matrix("blobs")
    expected = naive_linkage(condensed, "flexible")
    for data in table, condensed:
        assert_same_tree(fastmva.linkage(data, "flexible"), expected)


@pytest.mark.parametrize("method", ["single", "complete", "average"])
@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock", "chebyshev", "cosine"])
@pytest.mark.parametrize("columns", [3, 30])
def test_other_metrics(method, metric, columns):
    table = blobs(ROWS, columns)
    exact = fastmva.pdist(table, metric) if metric == "cosine" else pdist(table, metric)
    assert_same_tree(fastmva.linkage(table, method, metric), scipy_hierarchy.linkage(exact, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [40, ROWS])
@pytest.mark.parametrize("exponent", [-700, -30, 30, 700, 1010])
def test_scale_changes_only_the_heights(method, rows, exponent):
    table = table_and_matrix("plane")[0][:rows]
    expected = scipy_hierarchy.linkage(table, method) * [1, 1, 2.0**exponent, 1]
    for data in table, pdist(table):
        assert_same_tree(fastmva.linkage(np.ldexp(data, exponent), method), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["plane", "wide noise"])
def test_a_large_offset_changes_nothing(method, shape):
    far = table_and_matrix(shape)[0] + 1e8
    assert_same_tree(fastmva.linkage(far, method), scipy_hierarchy.linkage(far - 1e8, method))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["letters", "grid", "wide noise"])
def test_threads_change_no_bit(method, shape):
    table = (UNTIED | TIED)[shape](4500)
    for data in table, fastmva.pdist(table):
        trees = []
        for threads in 1, 2, 5:
            with fastmva.config(threads=threads):
                trees.append(fastmva.linkage(data, method).tobytes())
        assert trees[0] == trees[1] == trees[2]


@pytest.mark.parametrize("method", FOLDING)
@pytest.mark.parametrize("shape", UNTIED)
@pytest.mark.parametrize("room", [1e4, 6e6])
def test_a_small_budget_gives_the_same_tree(method, shape, room):
    table = table_and_matrix(shape)[0]
    with fastmva.config(max_memory=1.2 * (700 * ROWS + 3 * table.nbytes) + room):
        assert_same_tree(fastmva.linkage(table, method), scipys_tree(shape, method))


@pytest.mark.parametrize("method", FOLDING)
@pytest.mark.parametrize("shape", TIED)
def test_a_small_budget_replays_under_ties(method, shape):
    table, condensed = table_and_matrix(shape)
    with fastmva.config(max_memory=1.2 * (700 * ROWS + 3 * table.nbytes)):
        assert_replays(fastmva.linkage(table, method), condensed, method)


@pytest.mark.parametrize(
    ("method", "options", "budget"),
    [("flexible", {}, 5e6), ("average", {"algorithm": "chain"}, 5e6), ("ward", {}, 1e5)],
)
def test_a_job_that_cannot_fit_says_what_it_needs(method, options, budget):
    table = table_and_matrix("blobs")[0]
    with fastmva.config(max_memory=budget), pytest.raises(MemoryError, match="max_memory") as error:
        fastmva.linkage(table, method, **options)
    with fastmva.config(max_memory=bytes_needed(error.value) + 10):
        assert len(fastmva.linkage(table, method, **options)) == ROWS - 1


def test_a_million_items_are_refused_by_the_flexible_linkage():
    with pytest.raises(MemoryError, match=r"needs [\d,]+ bytes"):
        fastmva.linkage(noise(1_000_000, 1), "flexible")


@pytest.mark.parametrize("method", [*REDUCIBLE, "flexible"])
@pytest.mark.parametrize("shape", ["plane", "blobs", "wide noise"])
@pytest.mark.parametrize("rows", [150, ROWS])
def test_stopping_early_gives_the_first_rows(method, shape, rows):
    table = table_and_matrix(shape)[0][:rows]
    for data in table, pdist(table):
        whole = fastmva.linkage(data, method)
        items = read_data(data, None, {})
        for count in 1, rows // 20, rows // 2, rows - 5:
            between = whole[count - 1 : count + 1, 2].mean()
            assert_same_tree(agglomerate(items, method, up_to=between), whole[:count])
        assert len(agglomerate(items, method, up_to=0)) == 0


@pytest.mark.parametrize("method", REDUCIBLE)
def test_stopping_early_keeps_merges_at_the_height(method):
    table = np.repeat(10.0 * np.arange(ROWS // 2), 2)[:, None] + np.arange(ROWS)[:, None] % 2
    for data in table, pdist(table):
        Z = agglomerate(read_data(data, None, {}), method, up_to=1)
        assert Z[:, 2].tolist() == [1] * (ROWS // 2)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_past_65536_items(method):
    """Copies of one table, far apart, must each grow that table's tree."""
    part = np.round(blobs(2000, 10) * 2**30) / 2**30
    table = np.concatenate([part + 1024 * copy for copy in range(34)])
    heights = np.sort(fastmva.linkage(np.random.default_rng(0).permutation(table), method)[:, 2])
    expected = np.sort(scipy_hierarchy.linkage(part, method)[:, 2])
    np.testing.assert_allclose(heights[:-33], np.repeat(expected, 34), rtol=1e-10)


@pytest.mark.slow
def test_a_condensed_matrix_of_more_than_2_to_the_31_entries():
    table = UNTIED["plane"](66_000)
    Z = fastmva.linkage(fastmva.pdist(table, dtype=np.float32), "complete")
    np.testing.assert_allclose(Z[:, 2], fastmva.linkage(table, "complete")[:, 2], rtol=1e-6)


@pytest.mark.parametrize("method", FOLDING)
def test_many_copies_of_a_few_rows(method):
    for seed in range(20):
        distinct = np.random.default_rng(seed).normal(size=(12, 2))
        heights = fastmva.linkage(np.repeat(distinct, 200, axis=0), method)[-11:, 2]
        np.testing.assert_allclose(heights, scipy_hierarchy.linkage(distinct, method)[:, 2])


def test_weighted_keeps_its_nesting_when_tied_fractions_round():
    condensed = pdist(np.random.default_rng(0).random((ROWS, 14)) < 0.5, "hamming")
    assert_replays(fastmva.linkage(condensed, "weighted"), condensed, "weighted")


@pytest.mark.parametrize("method", ["ward", "centroid", "median"])
@pytest.mark.parametrize("columns", [2, 40])
def test_weighted_columns_need_no_matrix(method, columns):
    table, weights = noise(ROWS, columns) + 1e6, np.geomspace(0.01, 30, columns)
    with fastmva.config(max_memory=6e6):
        Z = fastmva.linkage(table, method, w=weights)
    assert_same_tree(Z, scipy_hierarchy.linkage(pdist(table, w=weights), method))


def test_the_chain_on_a_stored_matrix_keeps_to_the_budget():
    condensed = table_and_matrix("wide noise")[1]
    with fastmva.config(max_memory=3e6), pytest.raises(MemoryError, match="needs"):
        fastmva.linkage(condensed, "ward")


@pytest.mark.parametrize("method", ["ward", "centroid", "median"])
@pytest.mark.parametrize("metric", ["euclidean", "seuclidean"])
def test_a_sparse_table_needs_no_matrix(method, metric):
    table = np.where(noise(ROWS, 30) > 0.5, noise(ROWS, 30) * np.arange(1, 31), 0)
    with fastmva.config(max_memory=6e6):
        Z = fastmva.linkage(sparse.csr_array(table), method, metric)
    assert_same_tree(Z, scipy_hierarchy.linkage(pdist(table, metric), method))
