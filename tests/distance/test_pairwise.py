"""What pdist and cdist take, give and refuse."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

import fastmva
from fastmva import cdist, pdist
from tests.support.distances import REAL, abundances

COUNTS = np.random.default_rng(0).integers(1, 200, size=(12, 5)).astype(float)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


FORMS = {
    "read-only": read_only,
    "unaligned": unaligned,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "Fortran": np.asfortranarray,
    "big-endian": lambda x: x.astype(">f8"),
    "unsigned": lambda x: x.astype(np.uint8),
    "float32": lambda x: x.astype(np.float32),
    "masked": np.ma.array,
    "list": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda x: pd.DataFrame(x).astype("Int64"),
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("metric", ["euclidean", "correlation", "mahalanobis", "dice", "gower"])
def test_every_form_of_table_gives_the_same_answer(form, metric):
    assert_array_equal(pdist(form(COUNTS), metric), pdist(COUNTS, metric))
    assert_array_equal(cdist(form(COUNTS), COUNTS, metric), cdist(COUNTS, COUNTS, metric))


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("euclidean", {"w": [1, 2, 3]}),
        ("chebyshev", {"w": [1, 0, 3]}),
        ("hamming", {"w": np.array([0.5, 2, 3])}),
        ("minkowski", {"w": [1, 2, 3], "p": 3}),
        ("seuclidean", {"V": [1, 2, 3]}),
        ("mahalanobis", {"VI": np.eye(3) + 0.5}),
    ],
)
@pytest.mark.parametrize("rows", [10, 100])
def test_options_on_few_rows_and_on_many(metric, options, rows):
    table = np.round(100 * abundances(rows, 3)) + 1e8
    expected = distance.cdist(table, table, metric, **options)
    assert_allclose(cdist(table, table, metric, **options), expected, rtol=1e-12)
    assert_allclose(pdist(table, metric, **options), distance.squareform(expected), rtol=1e-12)
    with pytest.raises(ValueError, match=next(iter(options))):
        cdist(table[:, :2], table[:, :2], metric, **options)


@pytest.mark.parametrize("scale", [1, 1e-300, 1e280])
def test_mahalanobis_beside_an_outlier_and_at_any_scale(scale):
    table = abundances(20, 3)
    table[0] = 1e20
    found = pdist(table * scale, "mahalanobis", VI=np.eye(3))
    assert_allclose(found, distance.pdist(table) * scale, rtol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_mahalanobis_takes_a_pseudo_inverse(seed):
    table = np.random.default_rng(seed).normal(size=(60, 5))
    table[:, 1] = 1
    VI = np.linalg.pinv(np.cov(table.T))
    expected = distance.pdist(table, "mahalanobis", VI=VI)
    assert_allclose(pdist(table, "mahalanobis", VI=VI), expected, rtol=1e-12)


@pytest.mark.parametrize("columns", [["kind"], ["size", "kind"]])
def test_categories_are_not_taken_for_the_numbers_that_name_them(columns):
    frame = pd.DataFrame({"size": [1.0, 2, 4], "kind": pd.Categorical([1.0, 2, 1])})
    with pytest.raises(TypeError, match="unlike column 'kind'"):
        pdist(frame[columns])


@pytest.mark.parametrize("metric", [*REAL, "jaccard", "gower"])
def test_tables_without_pairs_and_unchanged_input(metric):
    table = read_only(abundances(8, 3))
    assert pdist(table[:0], metric).shape == pdist(table[:1], metric).shape == (0,)
    assert cdist(table[:0], table, metric).shape == (0, 8)
    assert cdist(table, table[:0], metric).shape == (8, 0)
    assert pdist(table, metric).shape == (28,)


def test_every_alias_of_scipy_and_ours():
    for alias, info in distance._METRIC_ALIAS.items():
        table = COUNTS > 90 if "bool" in info.types else COUNTS
        assert_allclose(pdist(table, alias), distance.pdist(table, alias), rtol=1e-10)
    for ours, theirs in {"Manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"}.items():
        assert_array_equal(pdist(COUNTS, ours), distance.pdist(COUNTS, theirs))


def test_a_function_gets_the_rows_and_the_options():
    words = np.array([["cat"], ["cart"], ["carts"]])

    def gap(x, y, times):
        return times * (len(y[0]) - len(x[0]))

    assert_array_equal(pdist(words, gap, times=2), [2, 4, 2])
    assert_array_equal(cdist(words[:1], words, gap, times=1), [[0, 1, 2]])
    assert_allclose(pdist(COUNTS, distance.seuclidean), distance.pdist(COUNTS, "seuclidean"))
    with pytest.raises(ValueError, match="read-only"):
        pdist(COUNTS, lambda x, y: x.sort())


@pytest.mark.kernel
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "seuclidean"])
def test_out_and_float32(metric):
    table = abundances(45, 6)
    out = np.empty(990)
    assert pdist(table, metric, out=out) is out
    assert_array_equal(pdist(table, metric, dtype=np.float32), out.astype(np.float32), strict=True)
    narrow = cdist(table, table[:11], metric, dtype="float32")
    assert_array_equal(narrow, cdist(table, table[:11], metric).astype(np.float32), strict=True)


@pytest.mark.kernel
@pytest.mark.parametrize(
    "metric", ["euclidean", "chebyshev", "canberra", "cosine", "jaccard", "js"]
)
@pytest.mark.parametrize(("value", "fault"), [(np.nan, "missing"), (-np.inf, "infinite")])
def test_a_bad_cell_is_named(metric, value, fault):
    good, bad = abundances(700, 3), abundances(700, 3)
    bad[600, 1] = value
    for call in (
        lambda: pdist(bad, metric),
        lambda: cdist(good[:1], bad, metric),
        lambda: cdist(good, bad, metric),
        lambda: cdist(bad, good[:1], metric),
    ):
        with pytest.raises(ValueError, match=rf"{fault}.* row 600 \(column 1\)"):
            call()


@pytest.mark.parametrize(
    ("table", "metric", "options", "error", "words"),
    [
        ([[1, 2], [0, 0]], "cosine", {}, ValueError, "all zero in row 1"),
        ([[1, 2, 4], [0.1] * 3], "correlation", {}, ValueError, "constant in row 1"),
        ([[1, 2], [0, 0]], "hellinger", {}, ValueError, "all zero in row 1"),
        ([[1, 2], [-1, 3]], "jensenshannon", {}, ValueError, "negative values in row 1"),
        ([[1, 2], [-1, 3]], "czekanowski", {}, ValueError, "negative values in row 1"),
        ([[1, 0], [1, 1]], "phi", {}, ValueError, "all absent in row 1"),
        ([[1, 2], [-1, -2]], "braycurtis", {}, ValueError, "rows 0 and 1 is infinite"),
        ([[0], [1], [1e200]], "sqeuclidean", {}, ValueError, "rows 0 and 2 .* too large"),
        ([[0], [1e40]], "cityblock", {"dtype": np.float32}, ValueError, "large for float32"),
        ([[1, 0.1], [2, 0.1], [4, 0.1]], "seuclidean", {}, ValueError, "constant in column 1"),
        ([[1, 2], [2, 4], [4, 8]], "mahalanobis", {}, ValueError, "singular: a column"),
        ([[1, 2], [2, 5]], "mahalanobis", {}, ValueError, "too few"),
        (COUNTS, "mahalanobis", {"VI": np.diag([1, 1, 1, 1, -1])}, ValueError, "semi-definite"),
        (COUNTS, "seuclidean", {"V": [1, 1, 0, 1, 1]}, ValueError, "positive variance"),
        (COUNTS, "minkowski", {"p": 0}, ValueError, "greater than 0"),
        (COUNTS, "euclidean", {"w": [1, 2]}, ValueError, "one weight for each column"),
        (COUNTS, "euclidean", {"p": 3}, TypeError, "no option 'p'"),
        (COUNTS, "euclidian", {}, ValueError, "Did you mean 'euclidean'"),
        (COUNTS, "kulczynski_1", {}, ValueError, "no upper bound"),
        (COUNTS, "euclidean", {"nan_policy": "skip"}, ValueError, "nan_policy"),
        (COUNTS, "euclidean", {"dtype": int}, ValueError, "float64 or float32"),
        (COUNTS, "euclidean", {"out": np.empty(5)}, ValueError, r"shape \(66,\)"),
        ([["1", "a"]], "euclidean", {}, TypeError, "row 0"),
        ([[1j], [2]], "euclidean", {}, TypeError, "real numbers"),
        (np.empty((3, 0)), "euclidean", {}, ValueError, "no columns"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, metric, options, error, words):
    with pytest.raises(error, match=words):
        pdist(np.array(table), metric, **options)


def test_tables_must_match_and_not_hold_the_result():
    with pytest.raises(ValueError, match="have 5 and 4"):
        cdist(COUNTS, COUNTS[:, :4])
    square = np.eye(4)
    with pytest.raises(ValueError, match="overlap"):
        cdist(square, square, out=square)


def test_a_result_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="bytes"):
        pdist(np.zeros((3_000_000, 1)))


def test_calls_from_eight_threads_agree():
    table = abundances(600, 30)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(pdist, [table] * 8))
    assert_array_equal(results, [pdist(table)] * 8)


def test_scipys_other_names_are_forwarded_lazily():
    assert all(hasattr(fastmva.distance, name) for name in distance.__all__)
    assert fastmva.distance.is_valid_y is distance.is_valid_y
    assert not hasattr(fastmva.distance, "np")
    check = "import sys, fastmva; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.kernel
@pytest.mark.parametrize("columns", [16, 37, 400])
def test_one_row_against_many_under_cosine(columns):
    rng = np.random.default_rng(0)
    query = rng.normal(size=(1, columns))
    table = query + np.geomspace(1e-3, 10, 500)[:, None] * rng.normal(size=(500, columns))
    table[7], table[100:200:9] = 4 * query, table[100:200:9] * 2.0**-700
    unit = np.vstack([query, table / np.abs(table).max(axis=1, keepdims=True)]).astype(
        np.longdouble
    )
    unit /= np.sqrt((unit**2).sum(axis=1, keepdims=True))
    expected = (((unit[1:] - unit[0]) ** 2).sum(axis=1) / 2).astype(float)
    expected[7] = 0
    np.testing.assert_allclose(fastmva.cdist(query, table, "cosine")[0], expected, rtol=1e-12)
    table[300] = 0
    with pytest.raises(ValueError, match="row 300"):
        fastmva.cdist(query, table, "cosine")
