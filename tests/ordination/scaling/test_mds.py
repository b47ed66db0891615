import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import smacof

import fastmva
from fastmva import metric_mds, nonmetric_mds
from tests.support import stress as naive
from tests.support.reference import book_table, case_table, cases

pytestmark = pytest.mark.kernel

KINDS = [None, "primary", "secondary"]
#: From no ties, through short ones and a mixture, to a few that are very long.
COARSENINGS = {
    "untied": lambda d: d,
    "short ties": lambda d: d.round(3),
    "mixed ties": lambda d: d.round(2),
    "long ties": lambda d: d.round(),
    "capped": lambda d: d.clip(np.quantile(d, 0.05), np.median(d)),
}


def scale(ties, data, *arguments, **options):
    if ties is None:
        return metric_mds(data, *arguments, **options)
    return nonmetric_mds(data, *arguments, ties=ties, **options)


def cloud(size, seed=0):
    return np.random.default_rng(seed).normal(size=(size, 4)) * [1.5, 1, 0.7, 0.5]


def by_function(*names):
    return cases("nmds", lambda case: case["params"]["fn"] in names)


# ---- R's results, and the book's. ----


@pytest.mark.parametrize("case", by_function("monoMDS"))
def test_defaults_reach_the_best_of_200_starts(case):
    k, ties = case["params"]["k"], case["params"]["ties"]
    fit = nonmetric_mds(case_table(case), k, ties=ties, metric="precomputed")
    assert fit.stress <= case["result"]["stress"] + 1e-6
    assert fit.stress == pytest.approx(naive.stress(squareform(case_table(case)), fit.points, ties))


@pytest.mark.parametrize("case", by_function("isoMDS", "metaMDS"))
@pytest.mark.parametrize("ties", KINDS[1:])
def test_stress_of_rs_maps(case, ties):
    points = np.array(case["result"]["points"])
    options = {"ties": ties, "init": points, "max_iter": 0, "metric": "precomputed"}
    fit = nonmetric_mds(case_table(case), points.shape[1], **options)
    assert fit.stress == pytest.approx(case["result"][f"stress1_{ties}"], rel=1e-9)


@pytest.mark.parametrize("case", by_function("sammon"))
def test_sammon(case):
    given = squareform(case_table(case))
    fit = metric_mds(given, weights="sammon")
    assert fit.loss <= case["result"]["stress"] + 1e-7
    assert fit.loss == pytest.approx(((pdist(fit.points) - given) ** 2 / given).sum() / given.sum())


def test_the_voting_map_splits_by_party_but_for_rinaldo():
    first = nonmetric_mds(book_table("voting"), metric="precomputed").to_frame()["Axis1"]
    democrats = first[first.index.str.contains("(D)", regex=False)]
    republicans = first.drop(democrats.index)
    side = np.sign(democrats.mean())
    assert (side * republicans.drop("Rinaldo(R)")).max() < (side * democrats).min()
    rinaldo = republicans["Rinaldo(R)"]
    assert abs(rinaldo - democrats.mean()) < abs(rinaldo - republicans.mean())


def test_the_voles_need_random_starts():
    voles = fastmva.Dissimilarity(book_table("watervoles"))
    fit, classical = nonmetric_mds(voles), nonmetric_mds(voles, n_init=1, rng=5)
    assert len(fit.stresses) == 101
    assert classical.stress == fit.stresses[0] > fit.stress + 0.005
    assert fit.stress == fit.stresses[fit.best_start] == fit.stresses.min()
    assert 1 < fit.n_agreeing == (fit.stresses < fit.stress + 1e-5).sum() < 50
    assert f"{fit.n_agreeing} of 101 starts agree" in repr(fit)


def test_the_first_metric_step_is_guttmans():
    given, start = pdist(cloud(30)), cloud(30, 1)[:, :2]
    theirs = smacof(squareform(given), init=start, n_init=1, max_iter=1)[0]
    assert_allclose(pdist(metric_mds(given, init=start, max_iter=1).points), pdist(theirs), 1e-7)


# ---- What is reported is true of the points. ----


@pytest.mark.parametrize("ties", KINDS)
@pytest.mark.parametrize("coarsening", COARSENINGS)
@pytest.mark.parametrize("gaps", [False, True])
def test_the_map_is_a_minimum_of_the_stress_it_reports(ties, coarsening, gaps):
    rng = np.random.default_rng(1)
    given, weights = COARSENINGS[coarsening](pdist(cloud(200))), None
    if gaps:
        given[rng.random(len(given)) < 0.1] = np.nan
        weights = rng.lognormal(size=len(given)) * (rng.random(len(given)) > 0.1)
    fit = scale(ties, given, weights=weights, n_init=1, tol=1e-10)
    parts = naive.squared_residuals(given, fit.points, ties, weights)
    assert fit.stress == pytest.approx(np.sqrt(parts.sum()), rel=1e-10)
    assert_allclose(fit.item_stress**2, squareform(parts).sum(axis=0) / 2, rtol=1e-7, atol=1e-14)
    assert fit.stop_reason == "converged"
    nudge = 1e-4 * rng.normal(size=fit.points.shape)
    ahead, behind = (naive.stress(given, fit.points + n, ties, weights) for n in (nudge, -nudge))
    # Metric scaling holds the stress's denominator still, so only its loss is stationary.
    assert ties is None or min(ahead, behind) > fit.stress
    assert scale(ties, given, weights=weights, init=fit.points + nudge).loss > fit.loss * (1 - 1e-6)


@pytest.mark.parametrize("ties", KINDS)
@pytest.mark.parametrize("coarsening", COARSENINGS)
@pytest.mark.parametrize("max_iter", [0, 30])
def test_shepard(ties, coarsening, max_iter):
    given = COARSENINGS[coarsening](pdist(cloud(170)))
    given[::7] = np.nan
    fit = scale(ties, given, init="random", max_iter=max_iter)
    known = ~np.isnan(given)
    given, distances = given[known], pdist(fit.points)[known]
    columns = given, distances, naive.disparities(given, distances, np.ones(len(given)), ties)
    order = np.lexsort([distances, given])
    assert_allclose(fit.shepard(), [column[order] for column in columns], rtol=1e-9)


@pytest.mark.parametrize("ties", KINDS[:2])
@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_the_map_is_centred_turned_and_in_the_inputs_units(ties, k):
    table = 37 * np.random.default_rng(0).normal(size=(40, 7))
    fit = scale(ties, table, k, n_init=3)
    points, given = fit.points, pdist(table)
    assert fit.stress == pytest.approx(naive.stress(given, points, ties), rel=1e-10)
    assert_allclose(points.mean(axis=0), 0, atol=1e-10)
    variances = np.sort((points**2).sum(axis=0))[::-1]
    assert_allclose(points.T @ points, np.diag(variances), atol=1e-7)
    assert (points[np.abs(points).argmax(axis=0), range(k)] > 0).all()
    shrinkage = 1 if ties else 1 - fit.loss  # as at any minimum of SMACOF's loss
    assert (pdist(points) ** 2).sum() == pytest.approx(shrinkage * (given**2).sum(), rel=1e-4)


@pytest.mark.parametrize("ties", KINDS)
def test_reasons_to_stop(ties):
    flat = scale(ties, cloud(30)[:, :2], 3, n_init=1)
    assert (flat.stop_reason, flat.n_iter) == ("perfect fit", 0)
    assert_allclose(pdist(flat.points), pdist(cloud(30)[:, :2]), rtol=1e-8)
    hurried = scale(ties, cloud(30), max_iter=2)
    assert (hurried.stop_reason, hurried.n_iter) == ("iteration limit", 2)


# ---- Invariance. ----


@pytest.mark.parametrize("ties", KINDS)
@pytest.mark.parametrize(("size", "coarsening"), [(200, "mixed ties"), (460, "capped")])
def test_the_same_bits_on_any_number_of_threads(ties, size, coarsening):
    given, fits = COARSENINGS[coarsening](pdist(cloud(size))), []
    for threads in 1, 2, 5:  # with 3 starts, 5 threads share the pairs and fewer share the starts
        with fastmva.config(threads=threads):
            fits.append(scale(ties, given, n_init=3, max_iter=8))
    for fit in fits[1:]:
        assert_array_equal(fit.points, fits[0].points)
        assert_array_equal(fit.stresses, fits[0].stresses)


@pytest.mark.parametrize("ties", KINDS[:2])
@pytest.mark.parametrize("factor", [2.0**30, 2.0**-30, 2.0**600, 2.0**-600])
def test_units_do_not_matter(ties, factor):
    given, weights = pdist(cloud(20)), pdist(cloud(20, 1))
    fit = scale(ties, given * factor, weights=weights * factor, n_init=3)
    assert_array_equal(fit.points, scale(ties, given, weights=weights, n_init=3).points * factor)


def test_an_offset_does_not_matter():
    high, low = (nonmetric_mds(cloud(20).round(3) + shift, n_init=1) for shift in (1e8, -1e8))
    assert_allclose(high.points, low.points, atol=1e-6)


@pytest.mark.parametrize(
    "bend", [np.sqrt, np.exp, lambda d: 1e6 + d, lambda d: d**40 * (d > d.min())]
)
def test_only_the_order_matters(bend):
    given, start = pdist(cloud(150)), cloud(150)[:, :2]
    bent, plain = (nonmetric_mds(d, init=start, max_iter=0) for d in (bend(given), given))
    assert bent.stress == pytest.approx(plain.stress, rel=1e-9)


def test_names_are_matched_and_inputs_kept():
    names = [f"item{i}" for i in range(12)]
    given = fastmva.Dissimilarity(pdist(cloud(12)), names)
    weights = pd.DataFrame(squareform(pdist(cloud(12, 1))), names, names)
    start = pd.DataFrame(cloud(12, 2)[:, :2], names)
    fit = metric_mds(given, weights=weights.iloc[::-1, ::-1], init=start[::-1])
    plain = metric_mds(pdist(cloud(12)), weights=squareform(weights), init=start.to_numpy())
    assert_array_equal(fit.points, plain.points)
    assert_array_equal(given.condensed, pdist(cloud(12)))
    assert pickle.loads(pickle.dumps(fit)).to_frame().index.tolist() == names


# ---- Pitfalls. ----


@pytest.mark.parametrize("ties", KINDS)
def test_zero_is_data_and_only_nan_or_no_weight_is_missing(ties):
    zero, missing, weights = pdist(cloud(15)), pdist(cloud(15)), np.ones(105)
    far = zero.argmax()
    zero[far], missing[far], weights[far] = 0, np.nan, 0
    left_out = scale(ties, missing)
    assert len(left_out.shepard().distances) == 104
    assert scale(ties, zero, weights=weights).stress == pytest.approx(left_out.stress)
    assert scale(ties, zero).stress > 1.5 * left_out.stress


@pytest.mark.parametrize("ties", KINDS[:2])
def test_near_pairs_alone_give_the_whole_map(ties):
    true = pdist(np.random.default_rng(0).random((300, 2)))
    fit = scale(ties, np.where(true < 0.2, true, np.nan), n_init=1)
    assert_allclose(pdist(fit.points), true, atol=0.01)


@pytest.mark.parametrize("gap", [0, 1e-15])
def test_sammon_with_twins(gap):
    table = cloud(25)
    table[1] = table[0] + gap
    fit = metric_mds(table, weights="sammon", init="random", n_init=20)
    assert_allclose(fit.points[1], fit.points[0], atol=1e-3)
    assert fit.loss == pytest.approx(metric_mds(table, weights="sammon").loss, rel=1e-4)


def test_items_that_start_together_can_part():
    corners = np.indices((2, 2, 2)).reshape(3, 8).T * [1.2, 1.1, 1]
    assert pdist(metric_mds(corners, n_init=1).points).min() > 0.3


@pytest.mark.parametrize("gap", [20, 1000])
def test_far_clouds_give_a_warning(gap):
    table = np.r_[cloud(15), cloud(15, 1) + gap]
    with pytest.warns(UserWarning, match="degenerate"):
        assert nonmetric_mds(table, n_init=5).stress < 1e-4


@pytest.mark.parametrize("ties", KINDS)
def test_two_items(ties):
    assert_allclose(scale(ties, [3.0]).points, [[1.5, 0], [-1.5, 0]], atol=1e-6)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([1, -2, 3], {}, "gives -2.0 between items 0 and 2"),
        ([np.nan, 2, np.inf], {}, "gives inf between items 1 and 2"),
        ([0, 0, 0], {}, "nothing to map"),
        ([[1, 2]], {}, "takes 2 to 65,536 items, but data has 1"),
        ([1, np.nan, np.nan], {}, "join item 2 to the others"),
        ([np.nan] * 3, {}, "join items 1, 2 to the others"),
        ([1] * 6, {"weights": [1, 0, 0, 0, 0, 1]}, "join items 2, 3 to the others"),
        ([1, 2, 3], {"weights": [1, -1, 1]}, "weights must be finite and not negative"),
        ([1, 2, 3], {"weights": [1, np.nan, 1]}, "weights must be finite and not negative"),
        ([1, 2, 3], {"weights": [1, 1]}, "one for each pair"),
        ([1, 2, 3], {"weights": np.arange(9).reshape(3, 3)}, "weights must be symmetric"),
        ([1, 2, 3], {"weights": "samon"}, "Did you mean 'sammon'"),
        ([1, 2, 3], {"ties": "weak"}, "ties must be one of"),
        ([1, 2, 3], {"k": 4}, "k must be at most 3"),
        ([1, 2, 3], {"n_init": 0}, "n_init must be at least 1"),
        ([1, 2, 3], {"init": np.eye(3)}, "init must have a row for each item"),
        ([1, 2, 3], {"init": np.ones((3, 2))}, "same point"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(ValueError, match=message):
        nonmetric_mds(data, **options)


def test_a_job_too_large_is_refused():
    with fastmva.config(max_memory=1e5), pytest.raises(MemoryError, match="transform"):
        nonmetric_mds(cloud(120))
