"""Scaling by minimising stress: metric (de Leeuw 1977; Sammon 1969), non-metric (Kruskal 1964)."""

import math
import warnings
from typing import Any

import numpy as np

from fastmva._base.arguments import read_choice, read_count, read_number
from fastmva._base.types import Floats
from fastmva._native import scaling as native
from fastmva.distance._data import Data, read_data
from fastmva.ordination._axes import axis_signs
from fastmva.ordination._fitted import FittedData
from fastmva.ordination.scaling._problem import Problem, Ties, read_problem
from fastmva.ordination.scaling._result import StressScaling
from fastmva.ordination.scaling._starts import count_agreeing, starting_maps

#: A map is degenerate if its stress is below the first of these, and more than the second share
#: of its pairs have shrunk to the third share of their dissimilarity.
LOW_STRESS, MANY_PAIRS, SHRUNKEN = 0.01, 0.1, 0.05


def nonmetric_mds(
    data: Any,
    k: int = 2,
    *,
    ties: Ties = "primary",
    weights: Any = None,
    init: Any = None,
    n_init: int | None = None,
    max_iter: int = 1000,
    tol: float = 1e-7,
    rng: Any = 0,
    metric: Any = None,
    **metric_options: Any,
) -> StressScaling:
    """Non-metric scaling: the map whose distances best keep the order of the dissimilarities.

    It minimises Kruskal's stress-1 from several starts, and returns the best.

    Parameters
    ----------
    data
        A table of observations, a condensed vector or a `Dissimilarity`. NaN marks a missing
        dissimilarity.
    k
        The number of axes, at most the number of items.
    ties
        With ``"primary"``, equal dissimilarities may get different disparities; with
        ``"secondary"``, they may not.
    weights
        One for each pair, condensed or square, or ``"sammon"``. A weight of 0 leaves a pair out.
    init
        The first start: an (n, k) table, an earlier result, ``"random"``, or by default
        ``"classical"``. The other starts are random.
    n_init
        The number of starts. By default ``1 + min(100, 5000 // n)``, or 1 if `init` is given.
    max_iter, tol
        A start stops after this many iterations, or when two in a row each lower the loss by less
        than `tol` of it.
    rng
        A seed or generator for the random starts.
    metric, **metric_options
        As for `pdist`; Euclidean by default. ``"precomputed"`` marks a square matrix.

    Examples
    --------
    Cubes of distances are in the same order as the distances, so a perfect map exists.

    >>> points = np.random.default_rng(0).random((20, 2))
    >>> fit = fastmva.nonmetric_mds(fastmva.pdist(points) ** 3)
    >>> round(fit.stress, 6), fit.stop_reason
    (0.0, 'perfect fit')
    """
    read_choice(ties, "ties", ("primary", "secondary"))
    items, fitted = _read(data, metric, metric_options)
    return _scale(items, fitted, k, ties, weights, init, n_init, max_iter, tol, rng)


def metric_mds(
    data: Any,
    k: int = 2,
    *,
    weights: Any = None,
    init: Any = None,
    n_init: int | None = None,
    max_iter: int = 1000,
    tol: float = 1e-7,
    rng: Any = 0,
    metric: Any = None,
    **metric_options: Any,
) -> StressScaling:
    """Metric scaling: the map whose distances are nearest to the dissimilarities.

    It minimises SMACOF's loss, the weighted sum of their squared differences, from several starts,
    and returns the best.

    Parameters
    ----------
    weights
        One for each pair, condensed or square. A weight of 0 leaves a pair out. ``"sammon"``
        weights each by its inverse dissimilarity, which gives Sammon's mapping.
    data, k, init, n_init, max_iter, tol, rng, metric, **metric_options
        As for `nonmetric_mds`.

    Examples
    --------
    Four items that are all 1 apart make a square.

    >>> fit = fastmva.metric_mds([1, 1, 1, 1, 1, 1])
    >>> np.sort(fastmva.pdist(fit.points)).round(2)
    array([0.85, 0.85, 0.85, 0.85, 1.21, 1.21])
    >>> round(fit.stress, 4)
    0.1716
    """
    items, fitted = _read(data, metric, metric_options)
    return _scale(items, fitted, k, None, weights, init, n_init, max_iter, tol, rng)


def _read(data: Any, metric: Any, options: dict[str, Any]) -> tuple[Data, FittedData]:
    items = read_data(data, metric, options)
    # Only a table is needed again: the result keeps its own dissimilarities.
    return items, FittedData.of(data if items.is_from_rows else None, metric, options, items)


def _scale(
    data: Data,
    fitted: FittedData,
    k: int,
    ties: Ties | None,
    weights: Any,
    init: Any,
    n_init: int | None,
    max_iter: int,
    tol: float,
    rng: Any,
) -> StressScaling:
    max_iter, tol = read_count(max_iter, "max_iter", least=0), read_number(tol, "tol", 0, 1)
    problem = read_problem(data, weights, ties)
    maps = starting_maps(problem, data, read_count(k, "k", most=data.size), init, n_init, rng)
    stresses, item_residuals = np.empty(len(maps)), np.empty(data.size)
    iterations, stops = np.empty((2, len(maps)), np.int64)
    outputs = maps, stresses, iterations, stops, item_residuals
    best, residuals, distances, dissimilarities = native.fit_maps(
        problem.dissimilarities, problem.weights, ties, max_iter, tol, *outputs
    )

    points = _on_principal_axes(maps[best].T)
    if ties:
        points *= math.sqrt(dissimilarities / distances)
    fit = StressScaling(
        points=points * problem.unit,
        stress=float(stresses[best]),
        item_stress=np.sqrt(item_residuals / (2 * distances)),
        loss=residuals / (distances if ties else dissimilarities),
        stop_reason=native.STOPS[stops[best]],
        n_iter=int(iterations[best]),
        stresses=stresses,
        best_start=best,
        n_agreeing=count_agreeing(maps, stresses, best),
        ties=ties,
        names=data.names,
        _problem=problem,
        _fitted=fitted,
    )
    if ties and fit.stress < LOW_STRESS and _has_collapsed(points, problem):
        warnings.warn(
            "The map is degenerate: its stress is near zero because groups of items have shrunk "
            "to points. Map each group on its own, or use metric_mds.",
            stacklevel=3,
        )
    return fit


def _on_principal_axes(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    turned: Floats = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    return turned * axis_signs(turned)


def _has_collapsed(points: Floats, problem: Problem) -> bool:
    given, distances = problem.sample(points)
    return bool((distances < SHRUNKEN * given).sum() > MANY_PAIRS * (given > 0).sum())
