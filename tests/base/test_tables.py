from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from fastmva._base.names import read_new_rows
from fastmva._base.tables import read_table

VALUES = np.array([[1.0, 0], [0, 1], [1, 1]])


@pytest.mark.parametrize(
    "table",
    [
        VALUES.tolist(),
        np.asfortranarray(VALUES),
        np.repeat(VALUES, 2, axis=1)[:, ::2],
        np.frombuffer(b"\0" + VALUES.tobytes(), offset=1).reshape(3, 2),
        *(VALUES.astype(dtype) for dtype in (">f8", "f4", "f2", "u1", "i8", bool, object)),
        [[Decimal(1), 0], [0, 1], [1, True]],
        np.ma.masked_array(VALUES),
        pd.DataFrame(VALUES, columns=["same", "same"]),
        pd.DataFrame(VALUES).astype({0: "Int64", 1: "boolean"}),
        pl.DataFrame({"a": [1, 0, 1], "b": [False, True, True]}),
    ],
)
def test_every_form_gives_the_same_aligned_doubles(table):
    values = read_table(table).values
    assert values.dtype == np.float64
    assert values.flags.c_contiguous
    assert values.flags.aligned
    np.testing.assert_array_equal(values, VALUES)


def test_an_array_of_doubles_is_not_copied():
    assert read_table(VALUES).values is VALUES


def test_one_dimension_is_one_column():
    for column in [1, 2], pd.Series([1, 2]), pl.Series([1, 2]):
        assert read_table(column).values.tolist() == [[1], [2]]


def test_frames_give_their_names():
    table = read_table(pd.DataFrame(VALUES, index=list("xyz"), columns=list("ab")))
    assert (table.names.tolist(), table.columns.tolist()) == (list("xyz"), list("ab"))


@pytest.mark.parametrize(
    "table",
    [
        [[1, 2], [3, None]],
        np.ma.masked_equal([[1, 2], [3, 4]], 4),
        pd.DataFrame([[1, 2], [3, None]], dtype="Int64"),
        pd.DataFrame([[1, 2], [3, pd.NA]]),
        pl.DataFrame({"a": [1, 3], "b": [2, None]}),
    ],
)
def test_null_and_masked_cells_are_missing(table):
    np.testing.assert_array_equal(read_table(table, missing=True).values, [[1, 2], [3, np.nan]])
    with pytest.raises(ValueError, match=r"missing values \(NaN\) in row 1 \(column ('b'|1)\)"):
        read_table(table)


@pytest.mark.parametrize(
    ("table", "error", "message"),
    [
        (pd.DataFrame({"a": [1, np.inf]}, index=["p", "q"]), ValueError, r"row 'q' \(column 'a'\)"),
        (np.full((8, 1), np.nan), ValueError, "rows 0, 1, 2, 3, 4 and 3 more"),
        ([[1, 2], [3, "4"]], TypeError, r"'4' in row 1 \(column 1\)"),
        ([[1, 2j]], TypeError, r"2j in row 0 \(column 1\)"),
        (pd.DataFrame({"a": [1], "b": ["x"]}), TypeError, "column 'b'"),
        (pd.DataFrame({"a": [1], "b": pd.to_datetime(["2020"])}), TypeError, "column 'b'"),
        (pd.DataFrame({"a": pd.Categorical([1, 2])}), TypeError, "column 'a'"),
        (pl.DataFrame({"a": [1], "b": ["x"]}), TypeError, "column 'b'"),
        ([[1, 2], [3]], ValueError, "different lengths"),
        (np.empty((0, 2)), ValueError, "no rows"),
        (np.empty((2, 0)), ValueError, "no columns"),
        (np.ones((2, 2, 2)), ValueError, "dimensions"),
        ("file.csv", TypeError, "not str"),
        (sparse.eye_array(2), TypeError, "sparse"),
    ],
)
def test_bad_tables_are_refused_by_name(table, error, message):
    with pytest.raises(error, match=message):
        read_table(table)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_new_rows_are_matched_by_name(frame):
    columns = np.array(["a", "b"], dtype=object)
    new = frame({"note": ["x"], "b": [2], "a": [1]})
    assert read_new_rows(new, columns, 2).tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="lacks column 'b'"):
        read_new_rows(frame({"a": [1], "c": [2]}), columns, 2)
