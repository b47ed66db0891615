"""Gower's coefficient on mixed tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastmva import cdist, pdist, squareform
from tests.support.reference import case_table, cases

pytestmark = pytest.mark.kernel

SIZES = ["small", "medium", "large", "huge"]
CELLS = {
    "height": [-1, 0, 3, None],
    "colour": ["red", "blue", None, "red"],
    "thorny": [True, False, False, None],
    "size": ["small", "medium", "huge", "small"],
}
FRAME = pd.DataFrame(CELLS).astype({"size": pd.CategoricalDtype(SIZES, ordered=True)})
# Worked by hand. As in daisy, truth values are asymmetric, and an unused level keeps its place.
EXPECTED = [(1 / 4 + 2 + 1 / 3) / 4, 1, 0, (3 / 4 + 2 / 3) / 2, (1 + 1 / 3) / 2, 1]


@pytest.mark.parametrize("case", cases("distances", lambda case: case["params"]["fn"] == "daisy"))
def test_agrees_with_daisy(case):
    table, params = case_table(case), case["params"]
    types = dict(zip(table.columns, params["types"], strict=True))
    found = pdist(table, "gower", types=types, w=params["weights"])
    assert_allclose(found, case["result"]["condensed"], rtol=1e-12)


def test_types_are_inferred():
    nullable = FRAME.astype({"height": "Int64", "colour": "category", "thorny": "boolean"})
    for frame in (FRAME, nullable):
        assert_allclose(pdist(frame, "gower"), EXPECTED)


def test_a_polars_enum_is_nominal_unless_told_otherwise():
    frame = pl.DataFrame(CELLS, schema_overrides={"size": pl.Enum(SIZES), "colour": pl.Categorical})
    assert_allclose(pdist(frame, "gower", types={"size": "ordered"}), EXPECTED)
    assert_array_equal(pdist(frame.select("size"), "gower"), [1, 1, 0, 1, 1, 1])


def test_times_are_numeric():
    days = np.array(["2020-01-01", "2020-01-02", "NaT", "2020-01-05"], "M8[D]")
    cells = {"day": days, "same": [1] * 4}
    zoned = pd.DataFrame(cells).assign(day=lambda frame: frame.day.dt.tz_localize("UTC"))
    for frame in (pd.DataFrame(cells), zoned, pl.DataFrame(cells)):
        assert_allclose(pdist(frame, "gower"), [1 / 8, 0, 1 / 2, 0, 3 / 8, 0])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([[-5], [-3], [-1]], [0.5, 1, 0.5]),
        ([[7, 1], [7, 2], [7, 5]], [1 / 8, 1 / 2, 3 / 8]),
        ([["a", "x"], ["a", "y"], ["b", "y"]], [0.5, 1, 0.5]),
        ([["a", 1], ["a", 2], ["b", 3]], [1 / 4, 1, 3 / 4]),
        ([[False, False], [False, False], [True, False]], [0, 1, 1]),
        ([[-1e308], [0], [1e308]], [0.5, 1, 0.5]),
    ],
)
def test_awkward_columns(rows, expected):
    assert_allclose(pdist(rows, "gower"), expected)


def test_two_tables_share_their_categories_and_ranges():
    texts = FRAME.iloc[1:].astype({"size": str})
    assert_allclose(cdist(FRAME.iloc[:1], texts, "gower"), squareform(EXPECTED)[:1, 1:])


def test_given_ranges_clip_terms_at_1():
    assert_allclose(cdist([[0], [100]], [[1]], "gower", ranges={0: 4}), [[0.25], [1]])


def test_weights_by_name():
    assert_array_equal(
        pdist(FRAME, "gower", w={"size": 3, "colour": 0}), pdist(FRAME, "gower", w=[1, 0, 1, 3])
    )


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"types": {"hieght": "numeric"}}, ValueError, "lacks: 'hieght'"),
        ({"types": {"height": "ratio"}}, ValueError, "'nominal'"),
        ({"types": {"colour": "numeric"}}, TypeError, "'colour' must hold finite numbers"),
        ({"types": {"colour": "ordered"}}, TypeError, "order of its values is not known"),
        ({"types": {"height": "symmetric"}}, ValueError, "3 different values"),
        ({"ranges": {"colour": 2}}, ValueError, "cannot be given a range"),
        ({"w": [1, 1, 1, 0]}, ValueError, "rows 2 and 3 .* no values in common"),
    ],
)
def test_bad_options_are_refused(options, error, words):
    with pytest.raises(error, match=words):
        pdist(FRAME, "gower", **options)
