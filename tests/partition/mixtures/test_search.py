"""The choice among models, numbers of components and starts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import fastmva
from fastmva import mixture
from tests.support.mixtures import MODELS, clouds
from tests.support.reference import book_table, case_table, cases

pytestmark = pytest.mark.kernel


def noise(n, d):
    return np.random.default_rng(0).normal(size=(n, d))


@pytest.mark.parametrize("case", cases("mclust_bic"))
def test_search_is_at_least_as_good_as_mclust(case):
    expected = case["result"]
    fit = mixture(case_table(case))
    candidates = fit.candidates
    assert fit.converged
    assert fit.bic >= expected["best"]["bic"] - 1e-6
    assert fit.bic == pytest.approx(np.nanmax(candidates.bic))
    assert candidates.model.tolist() == case["params"]["models"] * 9
    assert_array_equal(candidates.n_parameters, np.ravel(expected["n_parameters"]))
    assert_allclose(candidates.bic[candidates.k == 1], expected["bic"][0], rtol=1e-9)


@pytest.mark.parametrize("criterion", ["bic", "aic", "icl"])
def test_each_criterion_chooses_its_own_best(criterion):
    table = book_table("faithful")
    fit = mixture(table, range(1, 6), ["EEE", "VVV"], criterion=criterion)
    assert fit.converged
    assert getattr(fit, criterion) == np.nanmax(getattr(fit.candidates, criterion))
    assert fit.aic == pytest.approx(2 * fit.loglik - 2 * fit.n_parameters)
    assert fit.bic == pytest.approx(2 * fit.loglik - np.log(len(table)) * fit.n_parameters)
    assert fit.icl == pytest.approx(fit.bic + 2 * np.log(1 - fit.uncertainty).sum())
    assert fit.k in {"icl": [2], "bic": [3], "aic": [4, 5]}[criterion]


def test_rounding_is_not_taken_for_clusters():
    fit = mixture(np.round(noise(300, 1)), range(1, 8))
    assert (fit.model, fit.k) == ("E", 1)
    collapsed = fit.candidates.reason == "a component collapsed"
    assert collapsed[fit.candidates.k == 7].all()
    assert np.isnan(fit.candidates.bic[collapsed]).all()


@pytest.mark.parametrize("step", [1, 0.1, 1e-9])
def test_rounding_is_found_in_any_units(step):
    assert mixture(np.round(noise(300, 2)) * step, range(1, 6)).k == 1


def test_a_rare_flag_is_not_taken_for_a_collapse():
    rows, labels = clouds(600, 2, 2, separation=20)
    flags = np.random.default_rng(1).random(600) < 0.05
    fit = mixture(np.column_stack([rows, flags]), 2, "VVV")
    assert adjusted_rand_score(fit.labels, labels) == 1


def test_a_few_rows_that_happen_to_align_are_not_a_cluster():
    values = np.r_[noise(200, 1)[:, 0], 3.5, 3.5 + 1e-7]
    with pytest.raises(ValueError, match="collapsed"):
        mixture(values, models="V", init=values >= 3.5)


@pytest.mark.parametrize("model", ["EVE", "VVE", "EEV", "VEV"])
def test_a_component_with_its_own_axes_or_shape_needs_more_rows_than_columns(model):
    rows = np.r_[noise(100, 3), noise(3, 3) + 50]
    with pytest.raises(ValueError, match="collapsed"):
        mixture(rows, models=model, init=rows[:, 0] > 25)


@pytest.mark.parametrize("angle", [0, 0.8])
def test_long_thin_parallel_clouds(angle):
    labels = np.arange(400) % 2
    rows = noise(400, 2) * [30, 0.3] + np.outer(labels, [0, 3])
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    assert_array_equal(mixture(rows @ turn).labels, labels)


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_units_never_change_the_clusters_of_vvv(k):
    iris = book_table("iris").iloc[:, :4].to_numpy()
    fit, other = (mixture(iris * units, k, "VVV") for units in (1, [1e-9, 2.54, 1e12, 1 / 3]))
    assert_array_equal(fit.labels, other.labels)


@pytest.mark.parametrize(("factor", "offset"), [(2.0**30, 0), (2.0**-30, 0), (1, 1e8)])
def test_a_common_scale_or_offset_changes_nothing(factor, offset):
    moved = clouds(300, 3, 3)[0] * factor + offset
    fit, other = mixture((moved - offset) / factor, range(1, 5)), mixture(moved, range(1, 5))
    assert (fit.model, fit.k) == (other.model, other.k)
    assert_array_equal(fit.labels, other.labels)
    assert other.loglik + moved.size * np.log(factor) == pytest.approx(fit.loglik, abs=1e-4)


def test_large_tables_start_from_a_sample_and_leave_losers_early():
    rows, labels = clouds(21_000, 4, 3)
    order = np.argsort(labels, kind="stable")
    fit = mixture(rows[order], range(2, 6), ["EII", "VVV"])
    assert (fit.model, fit.k, fit.converged) == ("VVV", 3, True)
    assert fit.loglik == pytest.approx(mixture(rows, 3, "VVV", init=labels).loglik, abs=0.01)
    early = fit.candidates.reason == "stopped early, far behind the best"
    assert early.any()
    assert not fit.candidates.converged[early].any()
    assert (fit.candidates.bic[early] < fit.bic - 10).all()


def test_heavy_tails_are_fitted_by_components_one_within_another():
    rows = np.random.default_rng(0).standard_t(1.5, size=(2000, 12))
    fit = mixture(rows, 3, "VVV")
    assert fit.converged
    assert fit.sizes.min() > 50
    assert fit.loglik > GaussianMixture(3, random_state=0).fit(rows).score(rows) * len(rows)


@pytest.mark.parametrize("seed", range(4))
def test_too_few_components_join_the_clouds_that_it_is_likeliest_to_join(seed):
    rng, labels = np.random.default_rng(seed), np.arange(1500) % 5
    rows = rng.normal(size=(1500, 6)) * rng.uniform(0.5, 1.5, (5, 6))[labels]
    rows += 5 * rng.normal(size=(5, 6))[labels]
    splits = (chosen >> labels & 1 for chosen in range(1, 16))
    best = max(mixture(rows, 2, "VVV", init=split).loglik for split in splits)
    assert mixture(rows, 2, "VVV").loglik >= best - 0.01


def test_a_small_far_group_in_a_large_table_is_found():
    rows, labels = noise(12_000, 4), np.minimum(np.arange(12_000) // 5990, 2)
    rows += np.array([[0, 0, 0, 0], [9, 9, 9, 9], [90, -90, 90, 0]])[labels]
    for seed in range(3):
        assert_array_equal(mixture(rows, 3, "VVV", rng=seed).labels, labels)


def test_rows_of_no_weight_are_only_labelled():
    rows = clouds(200, 2, 2)[0]
    fit = mixture(np.r_[rows, [[1e9, -1e9]]], range(1, 4), weights=[1] * 200 + [0])
    assert fit.bic == pytest.approx(mixture(rows, range(1, 4)).bic, rel=1e-9)
    assert len(fit.labels) == 201


def test_candidates_that_need_more_rows_are_left_out():
    frame = mixture(noise(12, 20), [1, 2, 13]).candidates.to_frame()
    impossible = (frame.k == 13) | ~frame.model.str.endswith("I")
    assert_array_equal(frame.reason == "too few rows", impossible)
    assert frame.loglik[impossible].isna().all()


def test_dependent_columns_rule_out_the_full_models():
    rows = noise(200, 2)
    candidates = mixture(np.column_stack([rows, rows @ [0.3, 1.7]]), [1, 2]).candidates
    assert_array_equal(np.isnan(candidates.bic), np.isin(candidates.model, MODELS[6:]))


def test_classification_under_eii_is_k_means():
    iris = book_table("iris").iloc[:, :4]
    fit = mixture(iris, 3, "EII", likelihood="classification")
    assert fit.covariances[0, 0, 0] * iris.size == pytest.approx(78.85144)


def test_threads_that_share_the_fits_give_the_same_bits():
    rows = clouds(2500, 3, 3)[0]
    fits = []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            fits.append(mixture(rows, range(1, 5)))
    for fit in fits[1:]:
        assert_array_equal(fit.candidates.loglik, fits[0].candidates.loglik)
        assert_array_equal(fit.probabilities, fits[0].probabilities)
