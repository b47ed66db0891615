"""Single fits, from given labels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from scipy.stats import norm

import fastmva
from fastmva import mixture
from tests.support.mixtures import MODELS, clouds, log_joint_of, plain_em
from tests.support.reference import case_table, cases

pytestmark = pytest.mark.kernel


def fit_case(case, **options):
    params = case["params"]
    return mixture(case_table(case), models=params["model"], init=params["start_labels"], **options)


@pytest.mark.parametrize("case", cases("mclust_em", lambda case: case["params"]["model"] != "VVE"))
def test_reaches_the_fit_of_mclust(case):
    expected = case["result"]
    fit = fit_case(case)
    assert fit.converged
    assert fit.n_parameters == expected["n_parameters"]
    assert fit.loglik == pytest.approx(expected["loglik"], rel=1e-6)
    assert fit.bic == pytest.approx(expected["bic"], rel=1e-6)

    fit = fit_case(case, tol=1e-13)
    assert fit.icl == pytest.approx(expected["icl"], abs=0.01)
    assert_array_equal(fit.labels + 1, expected["labels"])
    for name in ("proportions", "means", "covariances"):
        ours = getattr(fit, name)
        assert_allclose(ours, np.reshape(expected[name], ours.shape), atol=1e-4 * ours.max())


@pytest.mark.parametrize("case", cases("mclust_em", lambda case: case["params"]["model"] == "VVE"))
def test_vve_reaches_a_true_maximum(case):
    refined = case["result"]["loglik_refined"]
    fit = fit_case(case)
    assert fit.n_parameters == case["result"]["n_parameters"]
    assert fit.loglik >= refined - 1e-8 * abs(refined)


@pytest.mark.parametrize("model", ["VII", "VVI", "EEE", "VVV"])
@pytest.mark.parametrize(("n", "d"), [(33, 2), (257, 3), (300, 4), (1100, 5), (700, 11), (600, 37)])
def test_tol_zero_runs_exactly_max_iter_plain_iterations(model, n, d):
    rows, labels = clouds(n, d, 3, separation=0.5)
    loglik, means, covariances = plain_em(rows, labels, model, 6)
    fit = mixture(rows, models=model, init=labels, tol=0, max_iter=6)
    assert (fit.n_iter, fit.converged) == (6, False)
    assert fit.loglik == pytest.approx(loglik, rel=1e-12)
    assert_allclose(fit.means, means, atol=1e-11)
    assert_allclose(fit.covariances, covariances, atol=1e-11)


@pytest.mark.parametrize("model", MODELS)
def test_parameters_obey_the_model_and_give_the_likelihood(model):
    rows, labels = clouds(500, 7, 3)
    fit = mixture(rows, models=model, init=labels)
    assert fit.loglik == pytest.approx(logsumexp(log_joint_of(fit, rows), axis=1).sum(), rel=1e-12)

    covariances = fit.covariances
    volumes = np.linalg.det(covariances) ** (1 / 7)
    spectra = np.linalg.eigvalsh(covariances)
    if model[2] == "I":
        spectra = np.diagonal(covariances, axis1=1, axis2=2)
        assert_array_equal(covariances, spectra[:, None] * np.eye(7))
    shapes = spectra / volumes[:, None]
    products = covariances[0] @ covariances
    assert np.allclose(volumes, volumes[0], rtol=1e-10) == (model[0] == "E")
    assert np.allclose(shapes, shapes[0], rtol=1e-10) == (model[1] != "V")
    assert np.allclose(shapes, 1, rtol=1e-10) == (model[1] == "I")
    assert np.allclose(products, products.transpose(0, 2, 1), atol=1e-10) == (model[2] != "V")


@pytest.mark.filterwarnings("ignore:The best mixture has not converged")
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("likelihood", ["mixture", "classification"])
@pytest.mark.parametrize("tol", [0, 1e-9])
def test_likelihood_never_falls(model, likelihood, tol):
    rows, labels = clouds(400, 3, 3, separation=0.7)
    options = {"models": model, "init": labels, "likelihood": likelihood, "tol": tol}
    path = [mixture(rows, max_iter=count, **options).loglik for count in range(1, 30)]
    assert np.diff(path).min() > -1e-10
    assert path[-1] > path[0]


def overlapping():
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(size=3000), rng.normal(1.2, 1.3, size=2000)]
    return values, values > np.median(values)


def test_heavy_overlap_is_not_stopped_early():
    values, labels = overlapping()

    def loss(p):
        parts = np.log(expit([p[0], -p[0]])) + norm.logpdf(values[:, None], p[1:3], np.exp(p[3:]))
        return -np.logaddexp(*parts.T).sum()

    best = -minimize(loss, [0.4, 0, 1.2, 0, 0.26]).fun
    fit = mixture(values, models="V", init=labels)
    assert fit.converged
    assert fit.loglik > best - 1e-7 * len(values)
    unaided = mixture(values, models="V", init=labels, tol=0, max_iter=3 * fit.n_iter)
    assert unaided.loglik < fit.loglik


@pytest.mark.filterwarnings("ignore:The best mixture has not converged")
def test_the_likelihood_never_falls_late_in_a_slow_run():
    values = overlapping()[0]
    options = {"models": "V", "init": np.digitize(values, [-1, 0.5, 2])}
    path = [mixture(values, max_iter=count, **options).loglik for count in range(28, 80)]
    assert np.diff(path).min() > -1e-10
    assert path[-1] > path[5]


@pytest.mark.parametrize("seed", range(4))
def test_a_flat_likelihood_is_climbed_within_the_default_iterations(seed):
    """Six clouds overlap in one column, where plain EM needs many thousands of iterations."""
    rng, labels = np.random.default_rng(seed), np.arange(4000) % 6
    values = rng.normal(2 * rng.normal(size=6)[labels], rng.uniform(0.5, 1.5, 6)[labels])
    start = np.digitize(values, np.quantile(values, [1 / 3, 2 / 3]))
    fit = mixture(values, models="V", init=start)
    assert fit.converged
    unaided = mixture(values, models="V", init=start, tol=0, max_iter=5000)
    assert fit.loglik > unaided.loglik - 1e-7 * len(values)


def test_a_fit_cut_short_says_so():
    values, labels = overlapping()
    with pytest.warns(RuntimeWarning, match="not converged in 9 iterations"):
        fit = mixture(values, models="V", init=labels, max_iter=9)
    assert (fit.n_iter, fit.converged) == (9, False)
    assert fit.candidates.reason.tolist() == ["not converged within max_iter"]
    assert "Not converged" in repr(fit)


@pytest.mark.parametrize("model", ["EII", "EEE", "VVV"])
def test_classification_likelihood_gives_the_classical_criteria(model):
    n, d, k = 300, 3, 3
    rows, start = clouds(n, d, k, separation=1)
    fit = mixture(rows, models=model, init=start, likelihood="classification")
    groups = [rows[fit.labels == g] for g in range(k)]
    scatters = [len(group) * np.cov(group.T, bias=True) for group in groups]
    criterion = {
        "EII": n * d * np.log(np.trace(sum(scatters)) / (n * d)),
        "EEE": n * np.linalg.slogdet(sum(scatters) / n)[1],
        "VVV": sum(len(g) * np.linalg.slogdet(np.cov(g.T, bias=True))[1] for g in groups),
    }[model]
    constant = n * np.log(k) + n * d * (1 + np.log(2 * np.pi)) / 2
    assert fit.converged
    assert fit.loglik == pytest.approx(-criterion / 2 - constant, rel=1e-12)
    assert_array_equal(fit.proportions, 1 / k)
    assert_array_equal(fit.labels, log_joint_of(fit, rows).argmax(axis=1))
    assert fit.n_parameters == mixture(rows, models=model, init=start).n_parameters - (k - 1)


@pytest.mark.parametrize("model", MODELS)
def test_weights_count_as_repeats(model):
    rows, labels = clouds(200, 3, 2)
    counts = np.random.default_rng(1).integers(4, size=200)
    options = {"models": model, "tol": 0, "max_iter": 8}
    weighted = mixture(rows, init=labels, weights=counts, **options)
    repeated = mixture(rows.repeat(counts, axis=0), init=labels.repeat(counts), **options)
    for name in ("bic", "icl", "proportions", "means", "covariances"):
        assert_allclose(getattr(weighted, name), getattr(repeated, name), rtol=1e-7)
    assert_array_equal(weighted.labels.repeat(counts), repeated.labels)


@pytest.mark.parametrize("model", ["VVI", "EEE", "VVV"])
def test_tight_groups_far_apart_keep_their_digits(model):
    rows, labels = clouds(400, 3, 2, separation=1e7)
    loglik, _, covariances = plain_em(rows, labels, model, 3)
    fit = mixture(rows, models=model, init=labels)
    assert fit.loglik == pytest.approx(loglik, rel=1e-9)
    assert_allclose(fit.covariances, covariances, atol=1e-8)


@pytest.mark.parametrize("model", ["VII", "EEE", "VVE", "VVV"])
def test_threads_that_share_the_rows_give_the_same_bits(model):
    rows, labels = clouds(20_000, 6, 4, separation=1)
    fits = []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            fits.append(mixture(rows, models=model, init=labels))
    for fit in fits[1:]:
        assert fit.loglik == fits[0].loglik
        assert_array_equal(fit.probabilities, fits[0].probabilities)
