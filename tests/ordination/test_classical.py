import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform

import fastmva
from tests.support.axes import (
    assert_same_axes,
    assert_sign_rule,
    doubly_centred,
    naive_classical,
    normal,
)
from tests.support.reference import book_table, case_data, cases

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("case", cases("cmdscale"))
def test_agrees_with_r(case):
    data, metric = case_data(case)
    correction, expected = case["params"]["correction"], case["result"]
    correction = None if correction == "none" else correction
    fit = fastmva.classical_mds(data, 3, correction=correction, metric=metric)
    eigenvalues = np.array(expected["eigenvalues"])
    rounding = 1e-10 * eigenvalues[0]
    assert_allclose(fit.eigenvalues, eigenvalues[:3], rtol=1e-9)
    assert_allclose(fit.constant, expected["constant"], rtol=1e-9, atol=rounding)
    padded = np.sort(np.r_[eigenvalues, np.zeros(len(data) - len(eigenvalues))])[::-1]
    assert_allclose(fit.spectrum(), padded, atol=rounding)
    assert_same_axes(fit.points, expected["points"])
    assert_sign_rule(fit.points)
    assert_allclose(fit.explained, eigenvalues[:3] / eigenvalues.sum())
    assert_allclose(fit.criteria().absolute[:3], expected["criterion_abs"])
    assert_allclose(fit.criteria().squared[:3], expected["criterion_squared"])
    assert_allclose(fit.transform(data), fit.points, atol=1e-9 * np.abs(fit.points).max())


def test_water_voles_of_the_book():
    fit = fastmva.classical_mds(fastmva.Dissimilarity(book_table("watervoles")))
    assert_allclose(fit.eigenvalues, [0.7359910, 0.2626003], atol=5e-8)
    criteria = fit.criteria()
    assert_allclose([criteria.absolute[1], criteria.squared[1]], [0.6248, 0.9220], atol=5e-5)
    # The trace is 0.935 and the lowest eigenvalue -0.110, between the third and the fourth.
    assert criteria.trace.tolist() == [True] * 2 + [False] * 12
    assert criteria.magnitude.tolist() == [True] * 3 + [False] * 11
    assert criteria.to_frame().loc[2, "explained"] == pytest.approx(fit.explained.sum())
    assert "magnitude" in repr(criteria)
    assert fit.is_overstated
    assert "past 1" in repr(fit)
    assert fit.to_frame().index[0] == "Surrey"


def test_congressmen_split_by_party_but_for_rinaldo():
    first = fastmva.classical_mds(book_table("voting"), metric="precomputed").to_frame()["Axis1"]
    democrats = first[first.index.str.contains("(D)", regex=False)]
    with_them = first.index[np.sign(first) == np.sign(democrats.median())]
    assert set(with_them) == {*democrats.index, "Rinaldo(R)"}


@pytest.mark.parametrize(("size", "k"), [(67, 2), (450, 2), (803, 9)])
@pytest.mark.parametrize("form", ["condensed", "square", "float32", "narrow table", "table"])
def test_every_form_matches_a_whole_decomposition(size, k, form):
    table = normal(size, 4 if form == "narrow table" else 12)
    condensed = pdist(table, "cityblock").astype(np.float32 if form == "float32" else float)
    square = squareform(condensed).astype(float)
    data, metric = (table, "cityblock") if "table" in form else (condensed, None)
    if form == "square":
        data, metric = square, "precomputed"
    fit = fastmva.classical_mds(data, k, metric=metric)
    eigenvalues, points = naive_classical(square, k)
    assert_allclose(fit.eigenvalues, eigenvalues[:k], rtol=1e-11)
    assert_allclose(fit.trace, eigenvalues.sum())
    assert_same_axes(fit.points, points, 1e-8)


def test_repeated_eigenvalues_are_all_found():
    lattice = np.indices((8, 8, 8)).reshape(3, -1).T
    fit = fastmva.classical_mds(pdist(lattice), 3)
    assert_allclose(fit.eigenvalues, [512 * np.arange(8).var()] * 3)
    assert_allclose(pdist(fit.points), pdist(lattice))
    simplex = fastmva.classical_mds(np.ones(400 * 399 // 2), 4)
    assert_allclose(simplex.points.T @ simplex.points, np.eye(4) / 2, atol=1e-12)


@pytest.mark.parametrize("correction", ["lingoes", "cailliez"])
def test_corrections_of_many_items_are_just_enough(correction):
    condensed = pdist(np.abs(normal(400, 6)), "braycurtis")
    fit = fastmva.classical_mds(condensed, correction=correction)

    def corrected(c):
        return squareform(
            condensed + c if correction == "cailliez" else (condensed**2 + 2 * c) ** 0.5
        )

    eigenvalues, points = naive_classical(corrected(fit.constant), 2)
    assert eigenvalues[-1] > -1e-11 * eigenvalues[0]
    short = np.linalg.eigvalsh(doubly_centred(corrected(fit.constant * (1 - 1e-8))))
    assert short[0] < -1e-11 * eigenvalues[0]
    assert_same_axes(fit.points, points, 1e-8)


@pytest.mark.parametrize("correction", ["lingoes", "cailliez"])
@pytest.mark.parametrize("power", [1, 0.5])
@pytest.mark.parametrize("size", [30, 350])
def test_euclidean_dissimilarities_need_no_correction(correction, power, size):
    assert (
        fastmva.classical_mds(pdist(normal(size, 3)) ** power, correction=correction).constant == 0
    )


@pytest.mark.parametrize("size", [20, 400])
@pytest.mark.parametrize("as_table", [True, False])
def test_axes_without_a_positive_eigenvalue_are_zero(size, as_table):
    table = normal(size, 2)
    with pytest.warns(UserWarning, match="Only 2 of the first 4"):
        fit = fastmva.classical_mds(table if as_table else pdist(table), 4)
    assert not fit.points[:, 2:].any()
    assert_allclose(pdist(fit.points), pdist(table))
    assert not fit.is_overstated


def test_negative_eigenvalues_keep_their_sign_and_rank():
    with pytest.warns(UserWarning, match="Only 6 of the first 14"):
        fit = fastmva.classical_mds(book_table("watervoles"), 14, metric="precomputed")
    assert_allclose(fit.eigenvalues, fit.spectrum(), atol=1e-14)
    assert fit.eigenvalues[-1] < 0
    assert not fit.points[:, 6:].any()


@pytest.mark.parametrize("data", [np.zeros(6), np.zeros(400 * 399 // 2), np.ones((5, 3))])
def test_identical_items_give_zeros(data):
    with pytest.warns(UserWarning, match="Only 0"):
        fit = fastmva.classical_mds(data, correction="cailliez")
    assert not fit.points.any()
    assert not fit.criteria().explained.any()


@pytest.mark.parametrize("factor", [2.0**30, 2.0**-30, 1e140, 1e-200])
@pytest.mark.parametrize("data", [normal(30, 3), pdist(normal(350, 3), "cityblock")])
def test_units_do_not_matter(data, factor):
    plain, scaled = fastmva.classical_mds(data), fastmva.classical_mds(data * factor)
    assert_allclose(scaled.points / factor, plain.points, atol=1e-9)
    assert_allclose(scaled.explained, plain.explained)


def test_an_offset_does_not_matter():
    far = normal(50, 3) + 1e8
    near = fastmva.classical_mds(far - 1e8)
    assert_allclose(fastmva.classical_mds(far).points, near.points, atol=1e-12)


def test_weights_of_the_metric_count():
    table, weights = normal(30, 3), [1, 9, 4]
    fit = fastmva.classical_mds(table, 3, metric="euclidean", w=weights)
    assert_allclose(pdist(fit.points), pdist(table, w=weights))


def test_new_items_are_placed_exactly_in_a_euclidean_map():
    table = pd.DataFrame(normal(30, 3), columns=list("abc")).rename(index="item{}".format)
    new = pd.DataFrame(normal(4, 3, seed=1), columns=list("abc"))
    distances = pd.DataFrame(cdist(new, table), columns=table.index)
    for data, rows in [(table, new), (fastmva.Dissimilarity(pdist(table), table.index), distances)]:
        fit = pickle.loads(pickle.dumps(fastmva.classical_mds(data, 3)))
        assert_allclose(cdist(fit.transform(rows.iloc[:, ::-1]), fit.points), distances)
        assert fit.transform(rows[:0]).shape == (0, 3)
    with pytest.raises(ValueError, match=r"negative.*rows 0, 1"):
        fit.transform(-distances)


def test_new_rows_are_measured_by_the_fitted_metric():
    table, new = normal(30, 3), normal(4, 3, seed=1)
    by_matrix = fastmva.classical_mds(pdist(table, "cityblock"))
    assert_allclose(
        fastmva.classical_mds(table, metric="cityblock").transform(new),
        by_matrix.transform(cdist(new, table, "cityblock")),
    )


COUNTS = np.random.default_rng(0).poisson(3, (25, 6)).astype(float)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        *(
            (COUNTS, {"metric": metric})
            for metric in ("seuclidean", "chisquare", "hellinger", "correlation")
        ),
        (COUNTS, {"metric": "euclidean", "w": [1, 0, 2, 3, 1, 1]}),
        (COUNTS, {"metric": lambda x, y: np.abs(x - y).sum()}),
        (COUNTS, {"metric": "mahalanobis", "VI": np.eye(6) + 0.5}),
        (COUNTS > 2, {"metric": "jaccard"}),
        (np.where(COUNTS == 6, np.nan, COUNTS), {"nan_policy": "omit"}),
        (sparse.csr_array(COUNTS), {}),
        (sparse.csr_array(COUNTS), {"metric": "braycurtis"}),
        (book_table("dune_env"), {"metric": "gower"}),
    ],
)
def test_any_metric_fits_as_its_matrix_and_places_its_own_rows(table, options):
    fit = fastmva.classical_mds(table, **options)
    by_matrix = fastmva.classical_mds(fastmva.dissimilarity(table, **options))
    assert_allclose(fit.points, by_matrix.points, atol=1e-10)
    assert_allclose(fit.spectrum(), by_matrix.spectrum(), atol=1e-10)
    assert_allclose(fit.transform(table[3:6]), fit.points[3:6], atol=1e-10)
    assert fit.transform(table[:0]).shape == (0, 2)
    with pytest.raises(ValueError, match="columns of the fitted table"):
        fit.transform(np.ones((2, 9)))


def test_changing_the_input_cannot_falsify_the_spectrum():
    small, large = pdist(normal(10, 2)), pdist(normal(1100, 2))
    fits = fastmva.classical_mds(small), fastmva.classical_mds(large)
    small[0] = large[0] = 50
    assert_allclose(fits[0].spectrum()[:2], fits[0].eigenvalues)
    with pytest.raises(ValueError, match="changed since"):
        fits[1].spectrum()


def test_same_bits_at_any_thread_count():
    condensed, points = pdist(normal(2000, 3), "cityblock"), []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            points.append(fastmva.classical_mds(condensed).points)
    assert_array_equal(points[0], points[1])
    assert_array_equal(points[0], points[2])


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1])
@pytest.mark.parametrize("other", [1, 100, 199])
def test_bad_entries_are_named(bad, other):
    condensed = pdist(normal(200, 2))
    condensed[other - 1] = bad
    with pytest.raises(ValueError, match=f"items 0 and {other}"):
        fastmva.classical_mds(condensed)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([3, 4, 5], {"k": 0}, "at least 1"),
        ([3, 4, 5], {"k": 4}, "at most 3"),
        ([3, 4, 5], {"correction": "caillez"}, "Did you mean 'cailliez'"),
        ([3e200, 4e200, 5e200], {}, "Rescale"),
        ([[1, 2]], {}, "only one item"),
    ],
)
def test_bad_arguments(data, options, message):
    with pytest.raises(ValueError, match=message):
        fastmva.classical_mds(data, **options)
