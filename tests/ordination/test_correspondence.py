import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

import fastmva
from tests.support.axes import assert_same_axes, assert_sign_rule, naive_correspondence
from tests.support.reference import book_table, case_table, cases

pytestmark = pytest.mark.kernel
FORMS = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


def poisson(rows, columns, mean=0.5):
    return np.random.default_rng(0).poisson(mean, (rows, columns)).astype(float)


@FORMS
@pytest.mark.parametrize("case", cases("ca"))
def test_agrees_with_r(case, form):
    given, expected, table = case["params"], case["result"], form(case_table(case).to_numpy())
    fit = fastmva.correspondence(
        table,
        given["nd"],
        supplementary_rows=[row - 1 for row in given["suprow"]],
        supplementary_columns=[column - 1 for column in given["supcol"]],
    )
    assert_allclose(fit.inertias, expected["inertias"][: given["nd"]], rtol=1e-10)
    assert_allclose(fit.total_inertia, expected["total_inertia"], rtol=1e-12)
    assert_allclose(fit.chi_square, expected["chi_square"], rtol=1e-12)
    for kind in ("principal", "standard"):  # together, so that the signs of the sides must agree
        ours = np.vstack([getattr(fit.rows, kind), getattr(fit.columns, kind)])
        assert_same_axes(ours, expected["rows"][kind] + expected["columns"][kind])
    for ours, theirs in (fit.rows, expected["rows"]), (fit.columns, expected["columns"]):
        assert ours.supplementary.tolist() == [mass is None for mass in theirs["mass"]]
        for measure in ("mass", "distance", "inertia", "contribution", "cos2"):
            assert_allclose(getattr(ours, measure), np.nan_to_num(np.array(theirs[measure], float)))
    assert_sign_rule(fit.points[~fit.rows.supplementary])
    assert_allclose(fit.transform(table), fit.points)


def test_names_test_and_summary():
    smoke = book_table("smoke")
    fit = pickle.loads(pickle.dumps(fastmva.correspondence(smoke, supplementary_rows="SC")))
    test = stats.chi2_contingency(smoke.drop("SC"))
    assert (fit.p_value, fit.degrees_of_freedom) == (pytest.approx(test.pvalue), test.dof)
    assert fit.to_frame().loc[("row", "SC"), "mass"] == 0
    assert fit.to_frame().loc[("column", "heavy"), "cos2_2"] == fit.columns.cos2[3, 1]
    assert "heavy" in repr(fit)
    assert_allclose(fit.transform(smoke.iloc[:, ::-1]), fit.points)
    masked = fastmva.correspondence(smoke, supplementary_rows=smoke.index == "SC")
    assert fastmva.procrustes(fit, masked).rss < 1e-28


@FORMS
@pytest.mark.parametrize("shape", [(700, 400), (330, 500), (30, 900)])
def test_large_tables_match_lapack(shape, form):
    counts = poisson(*shape)
    fit = fastmva.correspondence(form(counts), 3)
    inertias, rows, columns = naive_correspondence(counts, 3)
    assert_allclose(fit.inertias, inertias[:3], rtol=1e-11)
    assert_allclose(fit.explained, inertias[:3] / inertias.sum(), rtol=1e-11)
    assert_same_axes(np.r_[fit.points, fit.columns.principal], np.r_[rows, columns], 1e-7)


@FORMS
@pytest.mark.parametrize(
    "counts", [np.outer([1, 2, 4], [2, 3, 7]), np.outer(np.arange(1, 401), np.arange(3, 353))]
)
def test_independence_has_no_inertia(counts, form):
    fit = fastmva.correspondence(form(counts))
    assert fit.total_inertia == fit.chi_square == 0
    for values in fit.inertias, fit.explained, fit.points, fit.columns.standard, fit.rows.cos2:
        assert not values.any()


@FORMS
def test_a_faint_association_keeps_its_digits(form):
    fit = fastmva.correspondence(form(np.array([[1e7 + 1, 1e7 - 1], [1e7 - 1, 1e7 + 1]])))
    assert_allclose(fit.inertias, [1e-14, 0], rtol=1e-7)
    assert_allclose(fit.explained, [1, 0], rtol=1e-7)


@pytest.mark.parametrize("factor", [2.0**30, 2.0**-30, 1e200, 1e-200])
def test_units_do_not_matter(factor):
    counts = poisson(6, 5, 9)
    scaled = fastmva.correspondence(counts * factor)
    assert_allclose(scaled.points, fastmva.correspondence(counts).points)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_long_table_takes_memory_in_proportion(turn):
    counts = turn(poisson(120_000, 5) + 1)
    tracemalloc.start()
    fit = fastmva.correspondence(counts, 4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * counts.nbytes
    assert fit.explained.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["Total", "All", "sum"])
def test_margins_are_refused_if_named_and_else_warned_of(name):
    table = book_table("smoke")
    table.loc[name] = table.sum()
    with pytest.raises(ValueError, match=f"last row of table, '{name}'"):
        fastmva.correspondence(table)
    assert fastmva.correspondence(table, supplementary_rows=[name]).rows.distance[-1] == 0
    table[name] = table.sum(axis=1)
    for form in np.asarray, sparse.csr_array:
        with pytest.warns(UserWarning, match="margins"):
            fastmva.correspondence(form(table.to_numpy()))


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame([[1, 2], [0, 0], [3, 1]], index=list("abc")), {}, "empty in row 'b'"),
        (sparse.csr_array([[1, 0, 2], [3, 0, 1]]), {}, "empty in column 1"),
        ([[1, 2], [3, 1], [0, 0], [1, 1]], {"supplementary_rows": [0]}, "empty in row 2"),
        ([[1, 2], [3, 1], [0, 0]], {"supplementary_rows": [-1]}, "empty in row 2"),
        ([[1, 2], [3, -1]], {}, "negative values in row 1"),
        (sparse.csr_array([[1, 2], [3, -1]]), {}, "negative values in row 1"),
        ([[1, 2], [3, 1]], {"supplementary_rows": [2]}, "2, which is no row"),
        ([[1, 2], [3, 1]], {"supplementary_columns": [0]}, "needs 2"),
        ([[1, 2], [3, 1]], {"k": 3}, "at most 2"),
        ([[1e308, 1e308], [3, 1]], {}, "Rescale"),
    ],
)
def test_bad_counts(table, options, message):
    with pytest.raises(ValueError, match=message):
        fastmva.correspondence(table, **options)


@pytest.mark.parametrize("case", cases("mjca"))
def test_multiple_agrees_with_r(case):
    table, expected = case_table(case), case["result"]
    fit = fastmva.multiple_correspondence(table, method=case["params"]["lambda"].lower())
    assert fit.columns.names.tolist() == expected["levels"]
    assert_allclose(fit.inertias, expected["inertias"][:2], rtol=1e-10)
    assert_allclose(fit.total_inertia, expected["total_inertia"], rtol=1e-12)
    assert_allclose(fit.explained, expected["explained"][:2])
    assert_allclose(fit.columns.mass, expected["column_mass"])
    assert_same_axes(fit.columns.standard, expected["column_standard"])
    assert_same_axes(fit.columns.principal, expected["column_principal"])
    if expected["row_principal"]:
        assert_same_axes(fit.rows.principal, expected["row_principal"])
        assert_same_axes(fit.rows.standard, expected["row_standard"])
    assert_sign_rule(fit.points)
    assert_allclose(fit.transform(table.iloc[3:6, ::-1]), fit.points[3:6])


def test_two_variables_adjust_to_their_simple_analysis():
    table = book_table("dune_env")[["Management", "Use"]]
    fit = pickle.loads(pickle.dumps(fastmva.multiple_correspondence(table, 4)))
    simple = fastmva.correspondence(pd.crosstab(table["Management"], table["Use"]))
    assert_allclose(fit.inertias, [*simple.inertias, 0, 0])
    assert_allclose(fit.total_inertia, simple.total_inertia)
    assert_allclose(fit.columns.cos2[fit.variable_of == 1, :2], simple.columns.cos2)
    assert "Use:Pasture" in repr(fit)


def test_independent_variables_have_no_adjusted_inertia():
    fit = fastmva.multiple_correspondence(np.indices((3, 4, 7)).reshape(3, -1).T)
    assert fit.total_inertia == 0
    assert not fit.inertias.any()
    assert_allclose(fit.indicator_inertias, 1 / 3)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x.astype("category"),
        lambda x: pl.DataFrame(x.to_dict("list")),
        lambda x: x.to_numpy().astype(str),
        lambda x: x.to_numpy().tolist(),
    ],
)
def test_every_form_of_categories_gives_the_same(form):
    table = book_table("dune_env")[["Moisture", "Management", "Use"]]
    fit, expected = (fastmva.multiple_correspondence(t) for t in (form(table), table))
    assert_allclose(fit.columns.principal, expected.columns.principal)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"a": ["x", None], "b": [1, 2]}), r"missing values in row 1 \(column 'a'\)"),
        (pl.DataFrame({"a": ["x", None], "b": [1, 2]}), r"missing values in row 1 \(column 'a'\)"),
        (np.array([[1, 2], [np.nan, 1]]), "missing values in row 1"),
        (np.ma.masked_equal([[1, 2], [0, 1]], 0), "missing values in row 1"),
        ([["x"], ["y"]], "at least 2 variables"),
        (np.empty((0, 2)), "no rows"),
    ],
)
def test_bad_categories(table, message):
    with pytest.raises(ValueError, match=message):
        fastmva.multiple_correspondence(table)


def test_an_unknown_category_is_named():
    fit = fastmva.multiple_correspondence([["x", 1], ["y", 2], ["y", 1]])
    with pytest.raises(ValueError, match="'z' in column 0"):
        fit.transform([["z", 1]])
