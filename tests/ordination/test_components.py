import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import fastmva
from tests.support.axes import assert_same_axes, assert_sign_rule, naive_components, normal
from tests.support.reference import book_table, case_by_id, case_table, cases

pytestmark = pytest.mark.kernel
PRCOMP = cases("pca", lambda case: case["params"]["fn"] == "prcomp")


def with_singular_values(rows, columns, values):
    left = normal(rows, len(values))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    return left * values @ np.linalg.qr(normal(columns, len(values), seed=1))[0].T


def thinned(rows, columns, share=0.1):
    return normal(rows, columns) * (np.random.default_rng(1).random((rows, columns)) < share)


@pytest.mark.parametrize("case", PRCOMP)
def test_agrees_with_prcomp(case):
    table, expected = case_table(case), case["result"]
    fit = fastmva.pca(table, scale=case["params"]["scale"])
    assert_allclose(fit.sdev, expected["sdev"], rtol=1e-10)
    assert_allclose(fit.explained, expected["proportion"], rtol=1e-10)
    assert_allclose(fit.center, expected["center"])
    assert fit.scale == (expected["scale"] and pytest.approx(expected["scale"]))
    assert_same_axes(fit.loadings, expected["rotation"])
    assert_same_axes(fit.scores, expected["scores"])
    assert_same_axes(fit.correlations, expected["variable_correlations"])
    assert_sign_rule(fit.scores)
    assert_allclose(fit.transform(table.iloc[:, ::-1]), fit.scores, atol=1e-12)
    assert_allclose(fit.inverse_transform(fit.to_frame().iloc[:, ::-1]), table, atol=1e-11)


@pytest.mark.parametrize("case", PRCOMP)
def test_biplots_agree_with_r_and_multiply_to_the_table(case):
    fit = fastmva.pca(case_table(case), 2, scale=case["params"]["scale"])
    for expected in case["result"]["biplots"]:
        biplot = fit.biplot(expected["scale"], unit_variance=expected["pc_biplot"])
        assert_same_axes(biplot.items, expected["rows"])
        assert_same_axes(biplot.variables, expected["columns"])
        assert_allclose(biplot.items @ biplot.variables.T, fit.scores @ fit.loadings.T)
    assert biplot.to_frame().loc["variable"].index.tolist() == case["input"]["columns"]
    assert case["input"]["columns"][0] in repr(biplot)


@pytest.mark.parametrize("scale", [False, True])
def test_calibrated_axes_read_off_the_table_of_rank_two(scale):
    fit = fastmva.pca(book_table("meteo"), 2, scale=scale)
    fitted = fit.inverse_transform(fit.scores)
    for axis, name, values in zip(fit.calibrated_axes(), fit.columns, fitted.T, strict=True):
        feet, marks = fit.scores @ axis.direction, axis.positions @ axis.direction
        assert axis.name == name
        assert_allclose(np.interp(feet, marks, axis.ticks), values)
        assert 3 <= len(axis.ticks) <= 9
        assert f"{axis.ticks[1] - axis.ticks[0]:.5e}"[:7] in ("1.00000", "2.00000", "5.00000")


def test_a_constant_column_has_no_axis_and_no_correlation():
    fit = fastmva.pca(np.c_[normal(10, 2), np.full(10, 0.1)])
    assert len(fit.calibrated_axes()[2].ticks) == 0
    assert not fit.correlations[2].any()
    assert np.isfinite(fit.biplot().items).all()
    with pytest.raises(ValueError, match="two different"):
        fit.calibrated_axes((1, 1))


def test_heptathlon_of_the_book():
    table = book_table("heptathlon_recoded")
    fit = pickle.loads(pickle.dumps(fastmva.pca(table.drop(columns="score"), scale=True)))
    assert_allclose(fit.sdev, [2.0793, 0.9482, 0.9109, 0.6832, 0.5462, 0.3375, 0.2620], atol=5e-5)
    assert abs(fit.to_frame()["PC1"].corr(table["score"])) == pytest.approx(0.9931, abs=5e-5)
    assert "Standard deviation  2.0793" in repr(fit)
    assert fit.loadings_frame().index[0] == "hurdles"


@pytest.mark.parametrize(
    ("rows", "columns", "k"),
    [
        (5, 1, 1),
        (1001, 29, 29),
        (700, 250, 250),
        (1700, 200, 3),
        (600, 350, 3),
        (330, 420, 4),
        (25, 900, 5),
    ],
)
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("scale", [False, True])
def test_every_route_matches_lapack(rows, columns, k, form, scale):
    table = thinned(rows, columns, 0.7) + np.outer(np.arange(rows) % 2, normal(columns))
    fit = fastmva.pca(form(table), k, scale=scale)
    analysed = table / table.std(axis=0, ddof=1) if scale else table
    sdev, loadings, scores = naive_components(analysed, k)
    assert_allclose(fit.sdev, sdev, rtol=1e-11)
    assert_allclose(fit.explained, sdev**2 / analysed.var(axis=0, ddof=1).sum())
    assert_same_axes(fit.loadings, loadings, 1e-7)
    assert_same_axes(fit.scores, scores, 1e-7)
    assert_allclose(fit.transform(form(table)), fit.scores, atol=1e-7)


@pytest.mark.parametrize("shape", [(300, 8), (8 + 1, 300), (900, 700)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_ill_conditioned_tables_keep_their_small_components(shape, form):
    values = np.logspace(0, -10, 8)
    fit = fastmva.pca(form(with_singular_values(*shape, values)), 8)
    assert_allclose(fit.sdev * np.sqrt(shape[0] - 1), values, rtol=1e-10, atol=1e-15)
    assert_allclose(fit.loadings.T @ fit.loadings, np.eye(8), atol=1e-13)


@pytest.mark.parametrize(("shape", "k"), [((50, 6), 6), ((6, 50), 6), ((900, 700), 6)])
@pytest.mark.parametrize("rank", [0, 3])
def test_components_beyond_the_rank_are_null_and_orthonormal(shape, k, rank):
    fit = fastmva.pca(with_singular_values(*shape, np.ones(rank)), k)
    assert_allclose(fit.sdev * np.sqrt(shape[0] - 1), np.arange(k) < rank, atol=1e-14)
    assert_allclose(fit.loadings.T @ fit.loadings, np.eye(k), atol=1e-13)
    assert fit.cumulative[-1] == pytest.approx(min(rank, 1))


@pytest.mark.parametrize("shape", [(500, 6), (6, 40), (500, 350)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_an_offset_does_not_matter(shape, form):
    far = normal(*shape) + 1e8
    fit, (sdev, _, scores) = fastmva.pca(form(far), 3), naive_components(far - 1e8, 3)
    assert_allclose(fit.sdev, sdev, rtol=1e-12)
    assert_same_axes(fit.scores, scores, 1e-8)
    assert_allclose(fit.transform(form(far)), fit.scores, atol=1e-11)


def test_an_outlying_first_row_costs_no_digits():
    table = normal(200_000, 2)
    table[0] = 1e4
    assert_allclose(fastmva.pca(table, scale=True).scale, table.T.copy().std(axis=1, ddof=1), 1e-13)


@pytest.mark.parametrize("factor", [2.0**30, 2.0**-30, 1e200, 1e-200])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_units_do_not_matter(factor, form):
    table = thinned(40, 3, 0.7)
    plain, scaled = fastmva.pca(table), fastmva.pca(form(table * factor))
    assert_allclose(scaled.scores / factor, plain.scores)
    assert_allclose(scaled.transform(table * factor), scaled.scores)
    assert_allclose(scaled.explained, plain.explained)
    by_range = fastmva.pca(form(table * [factor, 1, 1]), scale="range")
    assert_allclose(by_range.scores, fastmva.pca(table / np.ptp(table, axis=0)).scores)
    assert_allclose(by_range.scale, np.ptp(table, axis=0) * [factor, 1, 1])


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: x.astype(">f8"),
        lambda x: x.astype(np.uint8),
        lambda x: pd.DataFrame(x).astype("Int64"),
        pl.DataFrame,
        lambda x: sparse.coo_matrix(x.astype(np.uint8)),
    ],
)
def test_every_form_of_input_gives_the_same(form):
    table = np.random.default_rng(0).integers(200, size=(20, 3)).astype(float)
    table.flags.writeable = False
    assert_allclose(fastmva.pca(form(table)).scores, fastmva.pca(table).scores)


@pytest.mark.parametrize("method", [fastmva.pca, fastmva.correspondence])
def test_a_sparse_table_is_neither_filled_in_nor_changed(method):
    size, width = 20_000, 5_000
    rows = np.arange(size).repeat(3)
    columns = np.random.default_rng(0).integers(width, size=len(rows))
    columns[::3] = np.arange(size) % width
    columns[1::3] = np.arange(size) % 3
    counts = np.tile([1.0, 50.0, 1.0], size)
    table = sparse.csr_array((counts, (rows, columns)))
    before = table.copy()
    tracemalloc.start()
    method(table, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert_array_equal(table.data, before.data)


@pytest.mark.parametrize(("shape", "k"), [((30_000, 40), None), ((3200, 400), 3)])
def test_same_bits_at_any_thread_count(shape, k):
    table, scores = normal(*shape) / np.arange(1, shape[1] + 1), []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            scores.append(fastmva.pca(table, k).scores)
    assert_array_equal(scores[0], scores[1])
    assert_array_equal(scores[0], scores[2])


def test_a_tie_for_the_largest_score_goes_to_the_first_item():
    for first in (1, -1):
        assert fastmva.pca(np.array([1, 0, -1 - 1e-12]) * first).scores[0, 0] > 0


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame({"a": [1, 2, 4], "b": 0.1}), {"scale": True}, "constant in column 'b'"),
        (sparse.csr_array([[1, 0], [2, 0]]), {"scale": True}, "constant in column 1"),
        ([[1, 2], [3, np.nan], [0, 1]], {}, r"missing values \(NaN\) in row 1 \(column 1\)"),
        ([[np.inf, 2], [3, 4]], {"scale": True}, "infinite values in row 0"),
        (sparse.csr_array([[1, 0], [0, np.nan]]), {}, r"row 1 \(column 1\)"),
        ([[1.7e308], [-1.7e308]], {}, "Rescale"),
        (np.empty((0, 2)), {}, "no rows"),
        ([[1, 2]], {}, "only one row"),
        (normal(5, 2), {"k": 3}, "at most 2"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(ValueError, match=message):
        fastmva.pca(table, **options)


def test_covariances_alone_agree_with_princomp():
    expected = case_by_id("pca", "teeth/princomp")["result"]
    fit = fastmva.pca_from_covariance(book_table("teeth"), 4)
    assert_allclose(fit.sdev, expected["sdev"][:4])
    assert_allclose(fit.explained, expected["proportion"][:4])
    assert_same_axes(fit.loadings, np.array(expected["rotation"])[:, :4])
    assert_sign_rule(fit.loadings)
    assert fit.to_frame().index.tolist() == book_table("teeth").columns.tolist()


def test_covariances_in_very_different_units_match_the_table():
    table = normal(50, 4) @ normal(4, 4, seed=1) * [1e-4, 1, 1e4, 1e-2]
    fit, whole = fastmva.pca_from_covariance(np.cov(table.T)), fastmva.pca(table)
    assert_allclose(fit.sdev, whole.sdev)
    assert_same_axes(fit.correlations, whole.correlations, 1e-7)


def test_rounded_singular_correlations_are_accepted():
    rounded = np.corrcoef(normal(8, 4)).round(2)
    assert np.linalg.eigvalsh(rounded)[0] < 0
    assert fastmva.pca_from_covariance(rounded).sdev[-1] == 0


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (normal(3, 2), "square"),
        ([[1, 0.5], [0.1, 1]], "symmetric"),
        ([[0, 1], [1, 0]], "diagonal"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], "negative eigenvalues"),
    ],
)
def test_bad_covariances(matrix, message):
    with pytest.raises(ValueError, match=message):
        fastmva.pca_from_covariance(matrix)


@pytest.mark.parametrize("groups", [2, 3, 4])
@pytest.mark.parametrize("seed", range(3))
def test_iteration_survives_a_table_of_few_distinct_rows_and_columns(groups, seed):
    rng = np.random.default_rng(seed)
    table = 1.0 * (rng.integers(groups, size=(450, 1)) == rng.integers(groups, size=400))
    sdev = naive_components(table, 7)[0] * (np.arange(7) < groups - 1)  # the centred rank
    for form in np.asarray, sparse.csr_array:
        assert_allclose(fastmva.pca(form(table), 7).sdev, sdev, rtol=1e-12, atol=1e-13)


def test_a_square_of_dissimilarities_is_pointed_to_classical_scaling():
    square = fastmva.squareform(fastmva.pdist(normal(6, 2)))
    for table in square, pd.DataFrame(square):
        with pytest.warns(UserWarning, match="use classical_mds"):
            fastmva.pca(table)


@pytest.mark.parametrize("shape", [(40, 40), (40, 300), (650, 700)])
def test_all_components_of_a_wide_table_restore_it(shape):
    table = normal(*shape) + 5
    fit = fastmva.pca(table)
    assert_allclose(fit.sdev[:-1], naive_components(table, shape[0] - 1)[0], rtol=1e-11)
    assert fit.sdev[-1] == 0
    assert_allclose(fit.loadings.T @ fit.loadings, np.eye(shape[0]), atol=1e-12)
    assert_allclose(fit.inverse_transform(fit.scores), table, atol=1e-11)


@pytest.mark.parametrize("k", [2, 20])
def test_orders_that_are_left_to_lapack(k, monkeypatch):
    monkeypatch.setattr("fastmva.ordination._eigen.LARGE", 10)
    for table in normal(30, 50), normal(50, 30):
        assert_same_axes(fastmva.pca(table, k).scores, naive_components(table, k)[2])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_constant_column_does_not_hide_minute_ones(form):
    table = thinned(40, 3, 0.7)
    fit = fastmva.pca(form(np.c_[table * 1e-200, np.ones(40)]), 3)
    assert_allclose(fit.sdev * 1e200, naive_components(table, 3)[0])
