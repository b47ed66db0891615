"""Gaussian mixtures, against scikit-learn and R's mclust."""

import warnings
from functools import partial
from typing import Any

import numpy as np

import fastmva

from .. import tables
from ..r import run_r
from ..workload import Target, Workload, peer

ITERATIONS = 30
SKLEARN_NAMES = {"VVV": "full", "EEE": "tied", "VVI": "diag", "VII": "spherical"}

FULL = Target("mixture: 30 iterations, full covariances", worst=15)
DIAGONAL = Target("mixture: 30 iterations, diagonal covariances", worst=5)
WIDE = Target("mixture: 30 iterations, 64 columns", worst=5)
SEARCH = Target("mixture: the default search", worst=5)
OTHERS = Target("mixture: new rows, and one model with its starts")


def sklearn_copy(fit: fastmva.Mixture, iterations: int) -> Any:
    """An estimator that starts from the parameters of `fit`."""
    precisions = np.linalg.inv(fit.covariances)
    diagonals = np.diagonal(precisions, axis1=1, axis2=2)
    start = {"VVV": precisions, "EEE": precisions[0], "VVI": diagonals, "VII": diagonals[:, 0]}
    return peer("sklearn.mixture").GaussianMixture(
        fit.k,
        covariance_type=SKLEARN_NAMES[fit.model],
        tol=0,
        reg_covar=0,
        max_iter=iterations,
        init_params="random_from_data",
        weights_init=fit.proportions,
        means_init=fit.means,
        precisions_init=start[fit.model],
    )


def sklearn_fit(table: np.ndarray, first: fastmva.Mixture, iterations: int) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return sklearn_copy(first, iterations).fit(table)


def make_start(model: str, rows: int, columns: int, k: int) -> tuple[Any, ...]:
    """A table, labels that are far from final, and the M-step on them."""
    table = tables.blobs(rows, columns, k)
    labels = fastmva.cdist(table, table[:k]).argmin(axis=1)
    return table, labels, fastmva.mixture(table, k, model, init=labels, tol=0, max_iter=1)


def iterations(model: str, rows: int, columns: int, k: int, target: Target) -> Workload:
    # Our first iteration is the M-step that scikit-learn is given.
    options = {"tol": 0, "max_iter": ITERATIONS + 1}
    return Workload(
        f"mixture/{model}/{rows}x{columns}",
        target,
        partial(make_start, model, rows, columns, k),
        lambda table, labels, _: fastmva.mixture(table, k, model, init=labels, **options).means,
        {"sklearn": lambda table, _, first: sklearn_fit(table, first, ITERATIONS).means_},
        lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=1e-7),
    )


def search(rows: int, columns: int) -> Workload:
    call, setup = "Mclust(x, verbose = FALSE)$bic", "library(mclust); set.seed(0)"
    return Workload(
        f"mixture/search/{rows}x{columns}",
        SEARCH,
        lambda: (tables.blobs(rows, columns, 5),),
        lambda table: fastmva.mixture(table).bic,
        {"R mclust": lambda table: run_r(call, setup, x=table)},
        lambda ours, theirs: ours >= theirs[0] - 1e-9 * abs(theirs[0]),
    )


def log_density(rows: int, columns: int, k: int) -> Workload:
    def sklearn_densities(table: np.ndarray, fit: fastmva.Mixture) -> np.ndarray:
        estimator = sklearn_copy(fit, 0)
        estimator.weights_, estimator.means_ = fit.proportions, fit.means
        estimator.precisions_cholesky_ = np.linalg.cholesky(estimator.precisions_init)
        return estimator.score_samples(table)

    return Workload(
        f"mixture/log_density/{rows}x{columns}",
        OTHERS,
        lambda: make_start("VVV", rows, columns, k)[::2],
        lambda table, fit: fit.log_density(table),
        {"sklearn": sklearn_densities},
    )


def from_scratch(rows: int, columns: int, k: int) -> Workload:
    def sklearn_loglik(table: np.ndarray) -> float:
        estimator = peer("sklearn.mixture").GaussianMixture(k, random_state=0).fit(table)
        return estimator.lower_bound_ * len(table)

    return Workload(
        f"mixture/with_starts/{rows}x{columns}",
        OTHERS,
        lambda: (tables.blobs(rows, columns, k),),
        lambda table: fastmva.mixture(table, k, "VVV").loglik,
        {"sklearn": sklearn_loglik},
        lambda ours, theirs: ours >= theirs - 1e-9 * abs(theirs),
        peak_memory=2 * 8 * rows * (columns + k) if rows >= 100_000 else None,
    )


WORKLOADS = [
    *(iterations(model, 50_000, 10, 8, FULL) for model in ("VVV", "EEE")),
    *(iterations(model, 50_000, 10, 8, DIAGONAL) for model in ("VVI", "VII")),
    iterations("VVV", 20_000, 64, 10, WIDE),
    search(5_000, 10),
    log_density(200_000, 10, 8),
    from_scratch(4_000, 10, 3),
    from_scratch(1_000_000, 10, 8),
    Workload(
        "mixture/sample/500000x10",
        OTHERS,
        lambda: make_start("VVV", 2_000, 10, 8)[2:],
        lambda fit: fit.sample(500_000),
    ),
]
