"""k-means: its arguments, and its result from the kernel's sums."""

import math
import warnings
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fastmva._base.arguments import read_choice, read_count, read_weights
from fastmva._base.labels import read_labels
from fastmva._base.names import read_new_rows
from fastmva._base.scaling import Scale, column_scales
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table, read_table
from fastmva._base.types import Floats, Indices
from fastmva._native import partition as native
from fastmva.partition._kmeans_result import KMeansResult, nearest_centres
from fastmva.partition._starts import count_best, draw_seeds, too_few_distinct

OUT_OF_RANGE = "table is out of range: its sums of squares overflow. Rescale it."


class Start(NamedTuple):
    """Where a start comes from: given centres, given labels, or else drawn rows."""

    centres: Floats | None = None
    labels: Indices | None = None
    spreads_seeds: bool = False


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
    rows = read_table(table, keep_float32=True)
    k = read_count(k, "k")
    read_choice(algorithm, "algorithm", ("hartigan", "lloyd", "macqueen"))
    max_iter = read_count(max_iter, "max_iter")
    start = _read_start(init, rows, k)
    size, columns = rows.values.shape
    seeds = draw_seeds(n_init, rng, size * k * (columns + 8), not isinstance(init, str))
    if weights is not None:
        weights = read_weights(weights, "weights", size)

    if weights is None or weights.all():
        fit = _fit(rows, k, algorithm, start, seeds, scale, weights, max_iter)
    else:
        counts = weights > 0
        counted = Table(rows.values[counts], rows.names, rows.columns)
        start = start if start.labels is None else Start(labels=start.labels[counts])
        fit = _fit(counted, k, algorithm, start, seeds, scale, weights[counts], max_iter)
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


def _scales(rows: Table, scale: Scale, weights: Floats | None) -> Floats | None:
    """Weights shape the standard deviations as repeated rows would."""
    if weights is None or not read_choice(scale, "scale", (False, True, "sd", "range")):
        return column_scales(rows, scale)
    ranges = column_scales(rows, "range")
    if scale == "range":
        return ranges
    shares = (rows.values - rows.values[0].astype(np.float64)) / ranges
    shares -= np.average(shares, axis=0, weights=weights)
    variances = np.average(shares**2, axis=0, weights=weights) * len(shares) / (len(shares) - 1)
    deviations: Floats = ranges * np.sqrt(variances)
    return deviations


def _fit(
    rows: Table,
    k: int,
    algorithm: str,
    start: Start,
    seeds: Indices,
    scale: Scale,
    weights: Floats | None,
    max_iter: int,
) -> KMeansResult:
    """Every row has a positive weight."""
    size, columns = rows.values.shape
    noun = "rows" if weights is None else "rows of positive weight"
    if k > size:
        raise too_few_distinct(k, len(np.unique(rows.values, axis=0)), "table", noun)
    require_memory(size * (4 * columns + 100), f"k-means of {size:,} rows", "Use fewer rows.")
    weight_exponent = 0
    if weights is not None:
        weight_exponent = math.frexp(weights.max())[1]
        weights = np.maximum(np.ldexp(weights, -weight_exponent), 1e-300)
    scales = _scales(rows, scale, weights)

    labels, centres, wss = np.empty(size, np.int64), np.empty((k, columns)), np.empty(k)
    within, between, losses = np.empty(columns), np.empty(columns), np.empty(len(seeds))
    out = labels, centres, wss, within, between, losses
    try:
        outcome = native.kmeans(
            rows.values, scales, weights, k, algorithm, max_iter, *start, seeds, out
        )
    except ArithmeticError:
        raise ValueError(OUT_OF_RANGE) from None
    if outcome["distinct_rows"] < k:
        raise too_few_distinct(k, outcome["distinct_rows"], "table", noun)

    exponent = weight_exponent - 2 * int(math.log2(outcome["magnification"]))
    try:
        total_wss = math.ldexp(losses.min(), exponent)
        between_ss = math.ldexp(between.sum(), exponent)
    except OverflowError:
        raise ValueError(OUT_OF_RANGE) from None
    with np.errstate(all="ignore"):
        f_ratios = between * (size - k) / (within * (k - 1))
        wss = np.ldexp(wss, exponent)
    return KMeansResult(
        labels=labels,
        centers=centres,
        sizes=np.bincount(labels, minlength=k),
        wss=wss,
        total_wss=total_wss,
        between_ss=between_ss,
        f_ratios=f_ratios,
        algorithm=algorithm,
        n_iter=outcome["iterations"],
        stop_reason="converged" if outcome["converged"] else "max_iter",
        n_init=len(seeds),
        n_best=count_best(losses),
        scales=scales,
        names=rows.names,
        columns=rows.columns,
    )
