"""k-means: the public call, and its arguments."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from fastmva._base.arguments import read_choice, read_count, read_weights
from fastmva._base.labels import read_labels
from fastmva._base.names import read_new_rows
from fastmva._base.scaling import Scale
from fastmva._base.tables import Table
from fastmva.partition._kmeans_fit import Start, fit_kmeans, work_per_start
from fastmva.partition._kmeans_result import KMeansResult, nearest_centres
from fastmva.partition._points import read_points
from fastmva.partition._starts import draw_seeds


def kmeans(
    table: Any,
    k: int,
    *,
    algorithm: Literal["hartigan", "lloyd", "macqueen"] = "hartigan",
    init: Any = "k-means++",
    n_init: int | None = None,
    scale: Scale = False,
    weights: Any = None,
    max_iter: int = 300,
    rng: Any = 0,
) -> KMeansResult:
    """Divide the rows into `k` clusters with a low sum of squares about their means.

    Parameters
    ----------
    table
        One row for each item.
    k
        The number of clusters, at most the number of distinct rows.
    algorithm
        ``"hartigan"`` ends when no transfer of one row lowers the sum of squares. ``"lloyd"`` and
        ``"macqueen"`` end when every row is with its nearest centre, which is a weaker condition;
        the first moves the centres after each pass, and the second after each row.
    init
        ``"k-means++"``, ``"random"`` (rows), `k` centres in the table's own units, or a vector
        with `k` distinct labels.
    n_init
        The number of starts, of which the best is kept. By default 2e8 / (n k (p + 8)) for n rows
        and p columns, but from 5 to 100; and 1 if `init` holds centres or labels.
    scale
        Divide each column by its standard deviation (True or ``"sd"``) or by its ``"range"``.
    weights
        One for each row. A row of weight 0 has no say, and is labelled by its nearest centre.
    max_iter
        The most iterations: passes over the rows, or for ``"hartigan"`` rounds of ten passes. If
        the best start needed more, there is a warning.
    rng
        A seed or a generator, as `numpy.random.default_rng` takes it.

    Examples
    --------
    >>> fit = fastmva.kmeans([[0, 0], [0, 2], [9, 0], [9, 4]], 2, init=[[0, 0], [9, 9]])
    >>> fit.labels, fit.total_wss
    (array([0, 0, 1, 1]), 10.0)
    >>> fit.predict([[8, 1]])
    array([1])
    """
    rows = read_points(table)
    k = read_count(k, "k")
    read_choice(algorithm, "algorithm", ("hartigan", "lloyd", "macqueen"))
    max_iter = read_count(max_iter, "max_iter")
    start = _read_start(init, rows, k)
    size = len(rows.values)
    seeds = draw_seeds(n_init, rng, work_per_start(rows.values, k), not isinstance(init, str))
    if weights is not None:
        weights = read_weights(weights, "weights", size)

    run = partial(fit_kmeans, algorithm=algorithm, scale=scale, max_iter=max_iter)
    if weights is None or weights.all():
        fit = run(rows, k, start, seeds, weights=weights)
    else:
        counts = weights > 0
        counted = Table(rows.values[counts], rows.names, rows.columns)
        start = start if start.labels is None else Start(labels=start.labels[counts])
        fit = run(counted, k, start, seeds, weights=weights[counts])
        labels = np.empty(size, np.int64)
        labels[counts] = fit.labels
        labels[~counts] = nearest_centres(rows.values[~counts], fit.centers, fit.scales)
        fit = replace(fit, labels=labels, sizes=np.bincount(labels, minlength=k))
    if not fit.converged:
        message = f"kmeans had not converged after max_iter={max_iter} iterations. Allow more."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return fit


def _read_start(init: Any, rows: Table, k: int) -> Start:
    if isinstance(init, str):
        return Start(spreads_seeds=read_choice(init, "init", ("k-means++", "random")) != "random")
    size, columns = rows.values.shape
    is_vector = np.ndim(init) == 1
    # For a table of one column, k numbers are its centres.
    if not is_vector or (columns == 1 and len(init) == k < size):
        centres = read_new_rows(init, rows.columns, columns, "init")
        if len(centres) != k:
            raise ValueError(f"init has {len(centres):,} centres, but k is {k:,}.")
        return Start(centres=centres)
    given = read_labels(init, size, rows.names, "init")
    if len(given.clusters) != k:
        raise ValueError(f"init has {len(given.clusters):,} distinct labels, but k is {k:,}.")
    return Start(labels=np.ascontiguousarray(given.codes, np.int64))
