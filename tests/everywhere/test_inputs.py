"""Every way to hold numbers gives the same answer, and what is not a number is named."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist

import fastmva
from fastmva.estimators import GaussianMixture
from tests.everywhere.calls import assert_close, contents, estimated, every_call, groups, plain

TABLE = groups()
LABELS = ("is_isomorphic", "compare_labels", "multiple_correspondence")
ROW_3 = r"(row|item|position)s? 3\b|0 and 4\b"  # the fourth pair, in a condensed matrix
TREES = ("Tree", "cut_tree", "cophenet", "dendrogram")
MATRICES = ("Dissimilarity", "from_similarity", "pca_from_covariance")
TAKE_MISSING = ("squareform", "pdist-gower", "Dissimilarity", "from_similarity")


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array):
    return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def in_pandas(array):
    return pd.Series(array) if array.ndim == 1 else pd.DataFrame(array)


def in_polars(array):
    series_or_frame = pl.Series(array) if array.ndim == 1 else pl.DataFrame(array, orient="row")
    return series_or_frame.fill_nan(None) if array.dtype.kind == "f" else series_or_frame


HOLDERS = {
    "read-only": read_only,
    "unaligned": unaligned,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "Fortran": np.asfortranarray,
    "big-endian": lambda array: array.astype(">f8"),
    "long double": lambda array: array.astype(np.longdouble),
    "objects": lambda array: array.astype(object),
    "lists": lambda array: array.tolist(),
    "masked": np.ma.masked_invalid,
    "nullable": lambda array: in_pandas(array).astype("Float64"),
    "pandas": in_pandas,
    "polars": in_polars,
}
# squareform keeps its input's type, and scores are matched by their columns' names.
REFUSED = {("squareform-condensed", "objects"), ("pca.inverse_transform", "polars")}


def spoiled(array, cell, dtype=float):
    """With `cell` in row 3."""
    array = array.astype(dtype)
    array[(3, 1)[: array.ndim]] = cell
    return array


@every_call()
def test_layouts_and_containers(call, subtests):
    function, given = call.bind(TABLE), call.given(TABLE)
    expected = call.answer(function(given))
    for name, hold in HOLDERS.items():
        if (call.name, name) in REFUSED:
            continue
        with subtests.test(name):
            assert_close(call.answer(function(hold(given))), expected, 1e-12)


@every_call(*TREES, *MATRICES)
@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.uint8, np.uint64, np.int8])
def test_narrow_types(call, dtype):
    function, narrow = call.bind(TABLE), np.abs(call.given(TABLE)).astype(dtype)
    assert_close(call.answer(function(narrow)), call.answer(function(narrow.astype(float))), 1e-12)


@every_call(*TREES, *MATRICES, "kmedoids-condensed", "pdist-gower")
def test_truth_values(call):
    if call.name == "mixture":
        call = plain(fastmva.mixture, k=1)  # more components would collapse
    if call.name == "estimators.GaussianMixture":
        call = estimated(GaussianMixture(3), "fit_predict")  # as they would without reg_covar
    function, given = call.bind(TABLE), call.given(TABLE)
    flags = np.random.default_rng(2).random(given.shape) < 0.5
    if flags.ndim == 2:
        flags[:, 0] |= ~flags.any(axis=1)
        flags[:, 1] &= ~flags.all(axis=1)
    assert_close(call.answer(function(flags)), call.answer(function(flags.astype(float))), 1e-12)


@every_call()
@pytest.mark.parametrize("order", "CF")
def test_the_input_is_neither_changed_nor_shown_in_the_result(call, order):
    given = np.array(call.given(TABLE), order=order)
    result = call.bind(TABLE)(given)
    np.testing.assert_array_equal(given, call.given(TABLE))
    if not call.name.startswith("Dissimilarity"):
        assert not any(np.shares_memory(part, given) for part in contents(result))


@every_call(*TAKE_MISSING)
@pytest.mark.parametrize("holder", ["read-only", "nullable", "polars"])
def test_a_missing_cell_is_named(call, holder):
    holder = "pandas" if (call.name, holder) in REFUSED else holder
    given = HOLDERS[holder](spoiled(call.given(TABLE), np.nan))
    with pytest.raises((ValueError, TypeError), match=ROW_3):
        call.bind(TABLE)(given)


@every_call(*TAKE_MISSING, *TREES)
def test_a_masked_cell_is_missing_whatever_lies_under_it(call):
    given = call.given(TABLE)
    with pytest.raises(ValueError, match=ROW_3):
        call.bind(TABLE)(np.ma.array(given, mask=np.isnan(spoiled(given, np.nan))))


@every_call(*LABELS, "squareform", "pdist-gower")
@pytest.mark.parametrize("cell", [np.inf, -np.inf, "text", 1j])
def test_a_cell_that_is_no_number_is_named(call, cell):
    given = spoiled(call.given(TABLE), cell, float if isinstance(cell, float) else object)
    with pytest.raises((ValueError, TypeError), match=f"{ROW_3}|column 1"):
        call.bind(TABLE)(given)


@every_call(*LABELS, "squareform")
def test_a_complex_array_is_refused(call):
    with pytest.raises(
        ValueError if call.name.startswith("estimators") else TypeError, match="real"
    ):
        call.bind(TABLE)(call.given(TABLE) + 1j)


@every_call("pdist", "cdist", "squareform", "multiple_correspondence.", *TREES)
def test_no_rows_cannot_be_fitted_but_can_be_placed(call):
    function, given = call.bind(TABLE), call.given(TABLE)
    if re.search("predict|transform|density", call.name):
        assert function(given[:0]).shape == (0, *function(given).shape[1:])
    else:
        with pytest.raises(ValueError, match=r"no rows|empty|no items|0 entries|shape"):
            function(TABLE[:0] if call.given is pdist else given[:0])


def test_no_rows_have_no_distances():
    assert fastmva.pdist(TABLE[:0]).shape == (0,)
    assert fastmva.cdist(TABLE[:0], TABLE).shape == (0, len(TABLE))


@every_call()
def test_no_columns(call):
    with pytest.raises(ValueError, match=r"column|shape|dimensions"):
        call.bind(TABLE)(TABLE[:, :0])
