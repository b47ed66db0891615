"""Isotonic regression, and scaling by stress."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fastmva

from .. import tables
from ..r import run_r
from ..workload import Target, Timed, Workload, peer

VEGAN = Target("Non-metric scaling from one start, beside vegan's monoMDS", worst=8)
SKLEARN = Target("Non-metric scaling from one start, beside scikit-learn", worst=100)
TIED = Target("Non-metric scaling with heavy ties, beside our own time without them", worst=0.5)
LARGE = Target("20 iterations for 10,000 items, beside 150 times those for 1,000", worst=1)
METRIC = Target("Metric scaling from one start", worst=20)
NOISY = Target("Isotonic regression of noisy values", worst=2)
EASY = Target("Isotonic regression of sorted, reversed and tiny input", worst=1)
OTHERS = Target("Scaling: the default starts, Sammon's mapping and new items")


def dissimilarities(size: int, levels: int | None = None) -> tuple[np.ndarray]:
    """Among points in 10 dimensions; with `levels`, rounded up to that many values."""
    given = fastmva.pdist(tables.blobs(size, 10))
    return (given if levels is None else np.ceil(given * (levels / given.max())),)


def with_start(size: int) -> tuple[np.ndarray, np.ndarray]:
    """The peers are given the classical start, which we find within our own time."""
    (given,) = dissimilarities(size)
    return given, fastmva.classical_mds(given).points


def one_start(method: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    return lambda given, *_: method(given, n_init=1, **options)


def mono_mds(given: np.ndarray, start: np.ndarray) -> Timed:
    setup = "library(vegan); d <- as.dist(square)"
    return run_r("monoMDS(d, start)$stress", setup, square=fastmva.squareform(given), start=start)


def sammon(given: np.ndarray, start: np.ndarray) -> Timed:
    call = "MASS::sammon(d, start, niter = 1000, tol = 1e-7, trace = FALSE)$stress"
    return run_r(call, "d <- as.dist(square)", square=fastmva.squareform(given), start=start)


def meta_mds(given: np.ndarray) -> Timed:
    call = "metaMDS(d, try = 100, trymax = 100, trace = 0)$stress"
    return run_r(call, "library(vegan); d <- as.dist(square)", square=fastmva.squareform(given))


def smacof(given: np.ndarray, start: np.ndarray, metric: bool) -> float:
    square = fastmva.squareform(given)
    options = {"init": start, "metric": metric, "normalized_stress": True}
    return peer("sklearn.manifold").smacof(square, **options)[1]


def no_higher(ours: Any, theirs: Any) -> bool:
    return bool(ours.stress <= np.min(theirs) * (1 + 1e-6))


def tied_and_untied(size: int, levels: int) -> tuple[np.ndarray, np.ndarray]:
    return dissimilarities(size, levels) + dissimilarities(size)


def twenty_iterations(table: np.ndarray) -> Any:
    return fastmva.nonmetric_mds(table, n_init=1, max_iter=20, tol=0)


def sequence(size: int, trend: float, noise: float, weighted: bool = False) -> tuple[Any, ...]:
    y = np.linspace(0, trend, size) + noise * tables.noise(size, 1)[:, 0]
    return y, 0.5 + tables.uniform(size, 1)[:, 0] if weighted else None


def isotonic(name: str, target: Target, *shape: Any) -> Workload:
    return Workload(
        f"isotonic_regression/{name}",
        target,
        partial(sequence, *shape),
        lambda y, weights: fastmva.isotonic_regression(y, weights=weights),
        {
            "scipy": lambda y, weights: peer("scipy.optimize").isotonic_regression(
                y, weights=weights
            )
        },
        lambda ours, theirs: np.allclose(ours.x, theirs.x, rtol=1e-9, atol=1e-12),
    )


def fitted_and_new(size: int) -> tuple[Any, np.ndarray]:
    table = tables.blobs(2 * size, 10)
    return fastmva.nonmetric_mds(table[:size], n_init=1), table[size:]


WORKLOADS = [
    Workload(
        "nonmetric_mds/vegan/1000",
        VEGAN,
        partial(with_start, 1000),
        one_start(fastmva.nonmetric_mds),
        {"monoMDS": mono_mds},
        no_higher,
    ),
    Workload(
        "nonmetric_mds/sklearn/1000",
        SKLEARN,
        partial(with_start, 1000),
        one_start(fastmva.nonmetric_mds),
        {"sklearn": partial(smacof, metric=False)},
        no_higher,
    ),
    *(
        Workload(
            f"nonmetric_mds/{levels}-levels/1000",
            TIED,
            partial(tied_and_untied, 1000, levels),
            one_start(fastmva.nonmetric_mds),
            {"untied": lambda _, untied: fastmva.nonmetric_mds(untied, n_init=1)},
            lambda ours, theirs: no_higher(ours, theirs.stress),
        )
        for levels in (5, 100, 10_000)
    ),
    Workload(
        "nonmetric_mds/10000",
        LARGE,
        lambda: (tables.blobs(10_000, 10),),
        twenty_iterations,
        {"small": lambda table: [twenty_iterations(table[:1000]) for _ in range(150)][-1]},
        lambda ours, theirs: ours.n_iter == theirs.n_iter == 20,
        peak_memory=2e9,
    ),
    Workload(
        "metric_mds/1000",
        METRIC,
        partial(with_start, 1000),
        one_start(fastmva.metric_mds),
        {"sklearn": partial(smacof, metric=True)},
        no_higher,
    ),
    isotonic("noisy/10000000", NOISY, 10_000_000, 10, 1),
    isotonic("noisy-weighted/10000000", NOISY, 10_000_000, 10, 1, True),
    isotonic("sorted/10000000", EASY, 10_000_000, 1, 0),
    isotonic("reversed/10000000", EASY, 10_000_000, -1, 0),
    isotonic("tiny/10", EASY, 10, 1, 1),
    Workload(
        "nonmetric_mds/default/50",
        OTHERS,
        partial(dissimilarities, 50),
        fastmva.nonmetric_mds,
        {"metaMDS": meta_mds},
        no_higher,
    ),
    Workload(
        "metric_mds/sammon/1000",
        OTHERS,
        partial(with_start, 1000),
        one_start(fastmva.metric_mds, weights="sammon"),
        {"MASS": sammon},
        lambda ours, theirs: ours.loss <= theirs[0] * (1 + 1e-6),
    ),
    Workload(
        "nonmetric_mds/transform/1000",
        OTHERS,
        partial(fitted_and_new, 1000),
        lambda fit, new: fit.transform(new),
    ),
]
