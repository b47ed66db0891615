"""Coefficients of presence and absence, and `similarity`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial import distance

from fastmva import cdist, pdist, similarity, squareform
from tests.support.distances import COEFFICIENTS, SCIPY_BINARY, counts, each_pair
from tests.support.reference import case_table, cases

pytestmark = pytest.mark.kernel


def flags(rows, columns):
    return np.random.default_rng(0).random((rows, columns)) < 0.5


@pytest.mark.parametrize("metric", [*SCIPY_BINARY, "hamming"])
@pytest.mark.parametrize("columns", [30, 64, 65, 1024])
def test_agrees_with_scipy(metric, columns):
    table, w = flags(150, columns), np.arange(columns) % 4 / 3
    expected = distance.pdist(table, metric)
    for same in (table, table.astype(float), table.tolist()):
        assert_allclose(pdist(same, metric), expected, rtol=1e-15)
    assert_allclose(cdist(table, table[:9] * 1.0, metric), distance.cdist(table, table[:9], metric))
    assert_allclose(pdist(table, metric, w=w), distance.pdist(table, metric, w=w), rtol=1e-12)


@pytest.mark.parametrize("name", COEFFICIENTS)
def test_similarities_and_their_complements(name):
    table = flags(40, 100)
    expected = each_pair(table, lambda x, y: COEFFICIENTS[name](*counts(x, y)))
    square = similarity(table, name)
    assert_array_equal(square, square.T)
    assert_allclose(squareform(square, checks=False), expected, rtol=1e-15, atol=3e-16)
    assert_array_equal(square.diagonal(), table.mean(axis=1) if name == "russell_rao" else 1)
    assert_allclose(pdist(table, name), 1 - expected, rtol=1e-14)


@pytest.mark.parametrize("case", cases("distances", lambda case: "similarity" in case["id"]))
def test_agrees_with_r(case):
    found = squareform(similarity(case_table(case), case["params"]["method"]), checks=False)
    assert_allclose(found, case["result"]["condensed"], rtol=1e-12)


@pytest.mark.parametrize("metric", ["jaccard", "tanimoto", "hamming", "phi"])
@pytest.mark.parametrize(("columns", "packed"), [(1024, True), (166, 166)])
@pytest.mark.parametrize("order", ["big", "little"])
def test_packed_bits(metric, columns, packed, order):
    table = flags(50, columns)
    words = np.packbits(table, axis=1, bitorder=order)
    assert_array_equal(pdist(words, metric, packed=packed), pdist(table * 1.0, metric))


def test_words_that_look_like_nan_keep_their_bits():
    words = np.array([[0x7FF0000000000001], [0xFFF0000000000001], [1 << 63], [0]], np.uint64)
    table = np.unpackbits(words.view(np.uint8), axis=1)
    assert_array_equal(
        pdist(words.view(np.uint8), "hamming", packed=True), distance.pdist(table, "hamming")
    )


def test_bad_packed_input_is_refused():
    words = np.full((3, 2), 255, np.uint8)
    with pytest.raises(ValueError, match="more bits than that"):
        pdist(words, "jaccard", packed=12)
    with pytest.raises(ValueError, match="at most 16"):
        pdist(words, "jaccard", packed=17)
    with pytest.raises(TypeError, match="uint8"):
        pdist(words.astype(int), "jaccard", packed=True)
    with pytest.raises(TypeError, match="no option 'packed'"):
        pdist(words, "euclidean", packed=True)


def test_any_value_but_zero_is_present():
    assert pdist([[3, 0, 1], [2, 1, 0]], "dice") == 0.5
    assert pdist(np.array([[-3, -0.0, 1e-300], [2, 1, 0]]), "dice") == 0.5


@pytest.mark.parametrize("metric", ["dice", "jaccard", "sokalsneath", "ochiai"])
def test_empty_rows_are_like_each_other_only(metric):
    assert_array_equal(pdist([[0, 0], [0, 0], [0, 1]], metric), [0, 1, 1])


def test_kulczynski_is_infinite_between_equal_rows():
    assert_array_equal(
        similarity([[1, 1, 0], [1, 0, 1]], "kulczynski_1"), [[np.inf, 0.5], [0.5, np.inf]]
    )


def test_phi_between_variables_gives_the_chi_square_statistic():
    table = flags(90, 2)
    crossed = np.reshape(counts(*table.T), (2, 2))
    statistic = stats.chi2_contingency(crossed, correction=False).statistic
    assert_allclose(90 * similarity(table, "phi", between="columns")[0, 1] ** 2, statistic)
