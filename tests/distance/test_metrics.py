"""The values of the metrics on real numbers."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

import fastmva
from fastmva import cdist, pdist
from tests.support.distances import REAL, SCIPY_REAL, abundances, by_definition, each_pair
from tests.support.reference import case_table, cases, scipys_bits

pytestmark = pytest.mark.kernel

WEIGHTED = sorted(set(SCIPY_REAL) - {"jensenshannon", "mahalanobis", "seuclidean"})
SCALE_FREE = sorted(set(REAL) - {"chebyshev", "cityblock", "euclidean", "minkowski", "sqeuclidean"})


def noise(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


@pytest.mark.parametrize("metric", REAL)
@pytest.mark.parametrize("shape", [(9, 5), (70, 13), (210, 35)])
def test_each_metric_follows_its_definition(metric, shape):
    table = abundances(*shape)
    expected = by_definition(table, metric)
    assert_allclose(pdist(table, metric), expected, rtol=1e-11, atol=1e-15)
    assert_array_equal(pdist(table.tolist(), metric), pdist(table, metric))
    for split in (1, shape[0] // 2):
        block = distance.squareform(expected)[:split, split:]
        assert_allclose(cdist(table[:split], table[split:], metric), block, rtol=1e-11, atol=1e-15)


@pytest.mark.parametrize("metric", WEIGHTED)
def test_weights_and_signed_values_agree_with_scipy(metric):
    table, w = noise(40, 7).round(1), np.array([1, 0, 2.5, 0.1, 7, 0, 1])
    assert_allclose(pdist(table, metric, w=w), distance.pdist(table, metric, w=w), rtol=1e-11)
    assert_allclose(pdist(table, metric), distance.pdist(table, metric), rtol=1e-11)


@pytest.mark.parametrize("columns", [1, 2, 4, 16, 23])
@scipys_bits
def test_narrow_euclidean_has_scipys_bits(columns):
    table = noise(300, columns)
    assert_array_equal(pdist(table), distance.pdist(table))
    assert_array_equal(cdist(table[:2], table), distance.cdist(table[:2], table))
    table[0, 0] = 1e-100
    assert_array_equal(pdist(table), distance.pdist(table))


@pytest.mark.parametrize(
    ("metric", "p"),
    [("euclidean", 2), ("sqeuclidean", 2), ("cityblock", 1)]
    + [("minkowski", p) for p in (0.5, 1, 1.5, 2, 2.7, 3, 10)],
)
@pytest.mark.parametrize("columns", [3, 300])
def test_norms_are_within_1e_12_on_tight_far_clusters(metric, p, columns):
    table = (
        noise(220, columns) * np.repeat([1e-6, 1], 110)[:, None]
        + 1e4 * (np.arange(220) % 2)[:, None]
    )
    rows = table[::20].astype(np.longdouble)
    exact = each_pair(rows, lambda x, y: (np.abs(x - y) ** p).sum() ** (1 / np.longdouble(p)))
    found = pdist(table, metric, **({"p": p} if metric == "minkowski" else {}))
    sampled = distance.squareform(distance.squareform(found)[::20, ::20])
    assert_allclose(sampled, exact ** (2 if metric == "sqeuclidean" else 1), rtol=1e-12)


def test_canberra_and_chebyshev_are_within_1e_12():
    table = noise(12, 300) + 1e6 * (np.arange(12) % 2)[:, None]
    rows = table.astype(np.longdouble)
    canberra = each_pair(rows, lambda x, y: (abs(x - y) / (abs(x) + abs(y))).sum())
    assert_allclose(pdist(table, "canberra"), canberra, rtol=1e-12)
    assert_allclose(
        pdist(table, "chebyshev"), each_pair(rows, lambda x, y: abs(x - y).max()), rtol=1e-12
    )


def test_minkowski_with_a_large_or_infinite_p():
    assert_allclose(pdist([[0, 0], [3, 4]], "minkowski", p=600), [4], rtol=1e-14)
    assert pdist([[0, 0], [3, 4]], "minkowski", p=np.inf) == 4


@pytest.mark.parametrize("p", [1.5, 2, 3, 4.5])
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_norms_neither_overflow_nor_underflow(p, scale):
    table = noise(50, 30)
    expected = scale * distance.cdist(table, table, "minkowski", p=p)
    for rows in (1, 50):
        found = cdist(scale * table[:rows], scale * table, "minkowski", p=p)
        assert_allclose(found, expected[:rows], rtol=1e-13)


@pytest.mark.parametrize("metric", SCALE_FREE)
@pytest.mark.parametrize("power", [-900, -30, 30, 1022])
def test_scale_free_metrics_ignore_the_scale(metric, power):
    table = abundances(30, 6)
    assert_allclose(pdist(np.ldexp(table, power), metric), pdist(table, metric), rtol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "correlation", "seuclidean", "mahalanobis"])
def test_a_large_offset_costs_no_digits(metric):
    far = noise(220, 30) + 1e8
    assert_allclose(pdist(far, metric), distance.pdist(far - 1e8, metric), rtol=1e-12)


@pytest.mark.parametrize("metric", REAL)
def test_duplicates_are_exactly_zero(metric):
    table = np.tile(abundances(111, 40) + 0.1, (2, 1))
    square = fastmva.squareform(pdist(table, metric))
    assert not square.diagonal(111).any()
    assert square.min() == 0


def test_cosine_is_exact_at_right_angles_and_never_above_2():
    assert_array_equal(pdist([[3, 0], [0, 7], [-1, 0]], "cosine"), [1, 2, 1])
    table = noise(200, 9)
    assert cdist(table, -table, "cosine").max() == 2


@pytest.mark.parametrize("gap", [1e-1, 1e-2, 1e-4, 1e-7])
def test_jensen_shannon_keeps_its_digits_between_close_rows(gap):
    step = round(gap * 2**40) / 2**40
    x = np.array([0.5, 0.25, 0.125, 0.125, 0])
    y = x + step * np.array([1, -2, 0, 1, 0])
    with localcontext(prec=60):
        pairs = [(Decimal(a), Decimal(b)) for a, b in zip(x[:4], y[:4], strict=True)]
        terms = [c * (2 * c / (a + b)).ln() for a, b in pairs for c in (a, b)]
        exact = float((sum(terms) / 2).sqrt())
    assert_allclose(pdist([x, y], "jensenshannon"), [exact], rtol=1e-12)


def test_given_variances_and_inverse_covariances():
    table, factor = noise(30, 4), noise(4, 4)
    for metric, options in [
        ("seuclidean", {"V": [1, 2, 3, 0.5]}),
        ("mahalanobis", {"VI": factor @ factor.T}),
        ("mahalanobis", {"VI": factor[:, :2] @ factor[:, :2].T}),
        ("mahalanobis", {"VI": np.eye(4) + np.triu(np.full((4, 4), 0.3))}),
    ]:
        expected = distance.pdist(table, metric, **options)
        assert_allclose(pdist(table, metric, **options), expected, rtol=1e-10)


@pytest.mark.parametrize("metric", ["braycurtis", "czekanowski", "tanimoto", "canberra"])
def test_two_empty_rows_are_alike(metric):
    assert pdist(np.zeros((2, 3)), metric) == 0


R_NAMES = {"maximum": "chebyshev", "bray": "braycurtis", "chisq": "chisquare", "binary": "jaccard"}


def is_defined_alike(case):
    params = case["params"]
    differs = case["id"] in ("dune/dist/canberra", "dune/vegdist/canberra", "dune/vegdist/jaccard")
    is_absent = params["method"] in ("kulczynski", "horn")
    return params["fn"] in ("dist", "vegdist") and not (differs or is_absent)


@pytest.mark.parametrize("case", cases("distances", is_defined_alike))
def test_agrees_with_r(case):
    params, table = case["params"], case_table(case)
    options = {"p": params["p"]} if params.get("p") else {}
    metric = R_NAMES.get(params["method"], params["method"])
    found = pdist(
        table > 0 if params.get("binary") else table, metric, nan_policy="omit", **options
    )
    assert_allclose(found, case["result"]["condensed"], rtol=1e-11)


@pytest.mark.parametrize("metric", [*REAL, "jaccard", "phi", "gower"])
def test_the_same_bits_at_any_thread_count(metric):
    table = abundances(900, 30, density=0.5)
    results = []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            results.append(np.append(pdist(table, metric), cdist(table[:400], table, metric)))
    assert_array_equal(results[0], results[1])
    assert_array_equal(results[0], results[2])
