import numpy as np
import pandas as pd
import polars as pl
import pytest

from fastmva._base.labels import by_first_appearance, read_labels


@pytest.mark.parametrize(
    "labels",
    [
        [5, 2, 5],
        [10**15, -1, 10**15],
        (True, False, True),
        [1.5, 0, 1.5],
        ["b", "a", "b"],
        [(1, 2), (0, 3), (1, 2)],
        np.array([[3], [1], [3]], ">u8"),
        pd.Series(["b", "a", "b"], dtype="category"),
        pd.Series([4, 3, 4], dtype="Int64"),
        pl.Series(["b", "a", "b"]),
    ],
)
def test_labels_of_any_type_are_sorted(labels):
    assert read_labels(labels, 3).codes.tolist() == [1, 0, 1]


def test_labels_that_cannot_be_sorted_keep_their_order_and_type():
    codes, clusters, _ = read_labels(["1", 1, "1"])
    assert (codes.tolist(), clusters.tolist()) == ([0, 1, 0], ["1", 1])


@pytest.mark.parametrize(
    "labels",
    [
        [0, None],
        ["a", np.nan],
        ["a", pd.NA],
        np.array([0, np.nan]),
        np.ma.array([0, 1], mask=[0, 1]),
        pd.Series([0, None], dtype="Int64"),
        pl.Series(["a", None]),
    ],
)
def test_missing_labels_are_named(labels):
    with pytest.raises(ValueError, match="missing for item 1"):
        read_labels(labels)


@pytest.mark.parametrize(
    ("labels", "error", "message"),
    [
        ([0, 1, 1], ValueError, "3 entries, for 2 items"),
        (np.eye(2), ValueError, "one column"),
        ("ab", TypeError, "sequence"),
        ([[0, 1], [1, 0]], TypeError, "one label for each item"),
    ],
)
def test_wrong_shapes_are_refused(labels, error, message):
    with pytest.raises(error, match=message):
        read_labels(labels, 2)


def test_numbering_by_first_appearance():
    assert by_first_appearance(np.array([7, 2, 7, 0, 2])).tolist() == [0, 1, 0, 2, 1]
