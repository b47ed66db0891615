"""`Dissimilarity`, and the calls that compare named items or variables."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

from fastmva import Dissimilarity, dissimilarity, similarity
from tests.support.reference import book_table

SQUARE = distance.squareform([3.0, 4, 5, 6, 7, 8])
NAMES = list("abcd")
LOWER = np.tri(4, k=-1, dtype=bool)


@pytest.mark.parametrize(
    "given",
    [
        [3, 4, 5, 6, 7, 8],
        SQUARE,
        np.triu(SQUARE),
        np.tril(SQUARE),
        np.where(LOWER, SQUARE, np.nan),
        np.where(LOWER, np.nan, SQUARE),
        SQUARE + 1e-15 * np.tri(4),
    ],
)
def test_each_layout_gives_the_same_entries(given):
    found = Dissimilarity(given)
    assert_array_equal(found.condensed, [3, 4, 5, 6, 7, 8])
    assert_array_equal(found.square(), SQUARE)
    assert found.names is None


def test_names_come_from_a_frame_whatever_the_order_of_its_columns():
    frame = pd.DataFrame(SQUARE, NAMES, NAMES)
    for given in (
        frame,
        frame[list("cabd")],
        frame.reset_index(drop=True),
        pl.DataFrame(SQUARE, NAMES),
    ):
        pd.testing.assert_frame_equal(Dissimilarity(given).to_frame(), frame)


def test_it_pickles_prints_and_is_an_array():
    found = pickle.loads(pickle.dumps(Dissimilarity(book_table("eurodist"))))
    assert_array_equal(distance.squareform(found), book_table("eurodist"))
    assert repr(found).startswith("Dissimilarities among 21 items")
    assert repr(found).splitlines()[3].split()[:3] == ["Barcelona", "3313", "0"]


def test_rounding_is_repaired():
    rows = np.random.default_rng(0).normal(size=(30, 9))
    rows = np.vstack([rows, 3 * rows])
    found = Dissimilarity(1 - np.corrcoef(rows)).condensed
    assert found.min() == 0
    assert_allclose(found, distance.pdist(rows, "correlation"), atol=1e-14)


def test_a_pair_may_be_missing():
    assert_array_equal(Dissimilarity(distance.squareform([1, np.nan, 2])).condensed, [1, np.nan, 2])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (SQUARE + LOWER, "symmetric, but has 3.0 from item 0 to item 1 and 4.0 back"),
        (SQUARE + 1, "zero diagonal"),
        ([1, -2, 3], "-2.0 between items 0 and 2"),
        ([1, 2, np.inf], "inf between items 1 and 2"),
        ([1, 2], "length 2"),
        (np.zeros((2, 3)), "square"),
    ],
)
def test_a_bad_matrix_is_refused(given, words):
    with pytest.raises(ValueError, match=words):
        Dissimilarity(given)


def test_inner_products_give_back_euclidean_distances():
    points = np.random.default_rng(0).normal(size=(4, 3))
    found = Dissimilarity.from_similarity(pd.DataFrame(points @ points.T, NAMES, NAMES))
    assert_allclose(found.condensed, distance.pdist(points))
    assert found.names.tolist() == NAMES
    with pytest.raises(ValueError, match="items 0 and 1 are more like each other"):
        Dissimilarity.from_similarity(SQUARE)


def test_between_rows_and_between_columns():
    table = book_table("heptathlon")
    assert dissimilarity(table).names.tolist() == table.index.tolist()
    variables = dissimilarity(table, "correlation", between="columns").to_frame()
    pd.testing.assert_frame_equal(variables, 1 - table.corr(), atol=1e-14)
    for name, method in {"correlation": "pearson", "spearman": "spearman"}.items():
        assert_allclose(similarity(table, name, between="columns"), table.corr(method), atol=1e-14)
    with pytest.raises(ValueError, match="constant in column 'same'"):
        similarity(table.assign(same=0.1), "correlation", between="columns")
    with pytest.raises(ValueError, match="coefficient must be one of"):
        similarity(table, "euclidean")
