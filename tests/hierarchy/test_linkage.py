"""`linkage` on small input: against the textbook, SciPy and R, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist, squareform

import fastmva
from tests.support.linkage import (
    METHODS,
    REDUCIBLE,
    assert_replays,
    assert_same_tree,
    naive_linkage,
)
from tests.support.reference import (
    RESULTS,
    book_table,
    case_by_id,
    case_data,
    case_table,
    cases,
    scipys_bits,
)
from tests.support.shapes import TIED, noise

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("method", [*METHODS, "flexible"])
@pytest.mark.parametrize("count", [2, 3, 9, 33, 150])
def test_every_form_of_input_gives_the_textbook_tree(method, count):
    table = noise(count, 5)
    condensed = pdist(table)
    expected = naive_linkage(condensed, method)
    assert_same_tree(fastmva.linkage(table, method), expected)
    assert_same_tree(fastmva.linkage(condensed, method), expected)
    for square in squareform(condensed), np.asfortranarray(squareform(condensed)):
        assert_same_tree(fastmva.linkage(square, method, "precomputed"), expected)
    narrow = condensed.astype(np.float32)
    assert_same_tree(fastmva.linkage(narrow, method), naive_linkage(narrow, method))


@pytest.mark.parametrize("beta", [-1, -0.25, 0, 0.6])
def test_flexible_takes_beta(beta):
    table = noise(60, 3)
    expected = naive_linkage(pdist(table), "flexible", beta)
    assert_same_tree(fastmva.linkage(table, "flexible", beta=beta), expected)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "canberra", "cosine"])
def test_other_metrics(metric):
    table = noise(80, 6)
    expected = scipy_hierarchy.linkage(table, "average", metric)
    assert_same_tree(fastmva.linkage(table, "average", metric), expected)


@pytest.mark.parametrize("method", REDUCIBLE)
@scipys_bits
def test_a_zero_with_a_minus_sign_ties_with_one_without(method):
    rng = np.random.default_rng(0)
    for size in (3, 20, 90):
        condensed = rng.choice([0.0, -0.0, 1.0, 2.0], size * (size - 1) // 2)
        expected = scipy_hierarchy.linkage(condensed, method)
        np.testing.assert_array_equal(fastmva.linkage(condensed, method), expected)


@pytest.mark.parametrize("method", REDUCIBLE)
@scipys_bits
def test_distances_that_differ_in_their_last_bits_fall_as_in_scipy(method):
    condensed = 1 + np.random.default_rng(0).integers(200, size=60 * 59 // 2) * 2.0**-52
    expected = scipy_hierarchy.linkage(condensed, method)
    np.testing.assert_array_equal(fastmva.linkage(condensed, method), expected)


@pytest.mark.parametrize("method", REDUCIBLE)
@scipys_bits
def test_ties_fall_as_in_scipy(method):
    rng = np.random.default_rng(0)
    tables = [rng.integers(4, size=(rng.integers(5, 90), 3)) / 10 for _ in range(60)]
    wide = rng.integers(3, size=(300, 40)) / 10
    for table in [*tables, wide, book_table("iris").iloc[:, :4].to_numpy()]:
        np.testing.assert_array_equal(
            fastmva.linkage(table, method), scipy_hierarchy.linkage(table, method)
        )


@pytest.mark.parametrize("method", REDUCIBLE)
@scipys_bits
def test_the_chain_gives_scipys_tree_at_any_size(method):
    table = TIED["letters"](2500)
    expected = scipy_hierarchy.linkage(table, method)
    for data in table, pdist(table):
        np.testing.assert_array_equal(fastmva.linkage(data, method, algorithm="chain"), expected)


@pytest.mark.parametrize("method", [*METHODS, "flexible"])
@pytest.mark.parametrize("shape", TIED)
def test_tied_trees_replay(method, shape):
    table = TIED[shape](200)
    assert_replays(fastmva.linkage(table, method), pdist(table), method)


@pytest.mark.parametrize("method", REDUCIBLE)
def test_a_chain_that_rounding_leads_back_into_itself(method):
    condensed = np.load(RESULTS / "near_ties.npy")
    assert_replays(fastmva.linkage(condensed, method), condensed, method)


def test_the_replay_rejects_a_tree_of_another_linkage():
    condensed = pdist(noise(30, 2))
    with pytest.raises(AssertionError):
        assert_replays(scipy_hierarchy.linkage(condensed, "weighted"), condensed, "average")


def joining_heights(merges, heights):
    """The height at which each two items join, which the order of equal merges does not change."""
    members = [[leaf] for leaf in range(len(merges) + 1)]
    matrix = np.zeros((len(members), len(members)))
    for (left, right), height in zip(merges.astype(int), heights, strict=True):
        matrix[np.ix_(members[left], members[right])] = height
        members.append(members[left] + members[right])
    return matrix + matrix.T


@pytest.mark.parametrize(
    "case", cases("hclust", lambda c: c["params"].get("scipy_method") and c["result"]["tie_free"])
)
def test_agrees_with_r(case):
    data, metric = case_data(case)
    Z = fastmva.linkage(data, case["params"]["scipy_method"], metric)
    count, merges = len(data), np.array(case["result"]["merge"])
    heights = np.array(case["result"]["height"]) ** (0.5 if case["params"]["squared"] else 1)
    theirs = joining_heights(np.where(merges < 0, -merges - 1, count + merges - 1), heights)
    np.testing.assert_allclose(joining_heights(Z[:, :2], Z[:, 2]), theirs, rtol=1e-10)


def test_pottery_falls_into_the_three_regions():
    case = case_by_id("book", "pottery/average_linkage")
    Z = fastmva.linkage(case_table(case), "average")
    groups = pd.factorize(scipy_hierarchy.fcluster(Z, 4, "distance"))[0]
    by_kiln = pd.crosstab(groups, book_table("pottery")["kiln"].to_numpy())
    assert by_kiln.to_numpy().tolist() == case["printed"]["cluster_by_kiln"]
    assert np.bincount(groups).tolist() == [21, 14, 10]


def test_centroid_does_not_join_reciprocal_neighbours_early():
    Z = fastmva.linkage([[-1, 0], [1, 0], [0, 1.9], [0, 4]], "centroid")
    np.testing.assert_allclose(Z[:2], [[0, 1, 2, 2], [2, 4, 1.9, 3]])


@pytest.mark.parametrize("data", [[[1.0, 2.0]], np.empty(0)])
def test_one_item(data):
    assert fastmva.linkage(data, "ward").shape == (0, 4)


def test_names_from_r():
    table = noise(20, 2)
    for theirs, ours in ("ward.D2", "ward"), ("mcquitty", "weighted"):
        assert_same_tree(fastmva.linkage(table, theirs), scipy_hierarchy.linkage(table, ours))
    with pytest.raises(ValueError, match="not squared"):
        fastmva.linkage(table, "ward.D")


def test_a_square_matrix_needs_a_metric_to_say_what_it_is():
    square = 1 - np.corrcoef(noise(6, 20))
    with pytest.raises(ValueError, match=r'metric="precomputed".*metric="euclidean"'):
        fastmva.linkage(square)
    expected = scipy_hierarchy.linkage(pdist(square))
    assert_same_tree(fastmva.linkage(square, metric="euclidean"), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [5, 2100])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e-300])
def test_a_bad_entry_is_named(method, count, bad):
    condensed = np.random.default_rng(0).random(count * (count - 1) // 2)
    condensed[count] = bad
    with pytest.raises(ValueError, match=f"{bad} between items 1 and 3"):
        fastmva.linkage(condensed, method)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((np.ones(4),), {}, "length 4"),
        ((noise(5, 2), "avarage"), {}, "Did you mean 'average'"),
        ((noise(5, 2), "ward", "cityblock"), {}, "Euclidean"),
        ((noise(5, 2), "median", "cosine"), {}, "Euclidean"),
        ((sparse.eye_array(3), "ward", "cityblock"), {}, "Euclidean"),
        ((pd.DataFrame({"a": ["x", "y"]}), "ward", "gower"), {}, "Euclidean"),
        ((noise(5, 2), "ward", lambda x, y: abs(x - y).sum()), {}, "Euclidean"),
        ((noise(5, 2),), {"algorithm": "quick"}, "algorithm"),
        ((noise(5, 2), "ward"), {"beta": 0}, "flexible"),
        ((noise(5, 2), "flexible"), {"beta": 1}, "beta"),
        (([[0, 1], [np.nan, 2], [3, 3]],), {}, "row 1"),
        ((np.empty((0, 2)),), {}, "no rows"),
        (([[0, 1], [2, 0]], "single", "precomputed"), {}, "symmetric"),
        (([[1e308], [-1e308], [0]], "complete"), {}, "inf between items 0 and 1"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        fastmva.linkage(*arguments, **options)


def test_optimal_ordering():
    table = np.array([[14, 16], [2, 3], [9, 11], [15, 7], [0, 4]])
    order = scipy_hierarchy.leaves_list(fastmva.linkage(table, "average", optimal_ordering=True))
    path = np.linalg.norm(np.diff(table[order], axis=0), axis=1).sum()
    assert path == pytest.approx(28.99, abs=0.005)


@pytest.mark.parametrize("digits", [1, 2, 3, 4, 16])
@scipys_bits
def test_ward_in_a_plane_gives_scipys_tree_however_few_the_ties(digits):
    for seed in range(5):
        table = np.random.default_rng(seed).normal(size=(900, 2)).round(digits)
        assert_same_tree(fastmva.linkage(table, "ward"), scipy_hierarchy.linkage(table, "ward"))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [2, 30, 400])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_the_shortcut_for_small_arrays_refuses_bad_cells(method, rows, bad):
    table = noise(rows, 33)
    table[-1, 7] = bad
    with pytest.raises(ValueError, match=f"row {rows - 1}"):
        fastmva.linkage(table, method)
