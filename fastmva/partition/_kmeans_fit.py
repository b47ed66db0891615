"""k-means of a table that has been read: the call to the kernel, and the result from its sums."""

import math
from typing import NamedTuple

import numpy as np

from fastmva._base.scaling import Scale, column_scales
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices
from fastmva._native import partition as native
from fastmva.partition._kmeans_result import KMeansResult
from fastmva.partition._starts import count_best, too_few_distinct

OUT_OF_RANGE = "table is out of range: its sums of squares overflow. Rescale it."


class Start(NamedTuple):
    """Where a start comes from: given centres, given labels, or else drawn rows.

    If there are fewer than k centres, every other start keeps them and draws only the rest.
    """

    centres: Floats | None = None
    labels: Indices | None = None
    spreads_seeds: bool = True


def work_per_start(values: Floats, k: int) -> int:
    return k * (values.size + 8 * len(values))


def fit_kmeans(
    rows: Table,
    k: int,
    start: Start,
    seeds: Indices,
    *,
    algorithm: str = "hartigan",
    scale: Scale = False,
    weights: Floats | None = None,
    max_iter: int = 300,
) -> KMeansResult:
    """One start for each seed. Every row must have a positive weight."""
    size, columns = rows.values.shape
    noun = "rows" if weights is None else "rows of positive weight"
    if k > size:
        raise too_few_distinct(k, len(np.unique(rows.values, axis=0)), "table", noun)
    require_memory(size * (4 * columns + 100), f"k-means of {size:,} rows", "Use fewer rows.")
    weight_exponent = 0
    if weights is not None:
        weight_exponent = math.frexp(weights.max())[1]
        weights = np.maximum(np.ldexp(weights, -weight_exponent), 1e-300)
    scales = column_scales(rows, scale, weights=weights)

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
