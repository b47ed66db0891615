"""Distances between the rows of one table, or of two."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmva._native import distance as native
from fastmva.distance._request import Purpose
from fastmva.distance._shortcuts import shortcut
from fastmva.distance._writing import make_output, read_input, write_distances

MetricLike: TypeAlias = str | Callable[..., Any]

WITHIN = Purpose(is_method=False, arguments=("X",))
BETWEEN = Purpose(is_method=False, arguments=("XA", "XB"))


def pdist(
    X: Any,
    metric: MetricLike = "euclidean",
    *,
    out: NDArray[Any] | None = None,
    dtype: DTypeLike = np.float64,
    nan_policy: str = "raise",
    **metric_options: Any,
) -> NDArray[Any]:
    """The distances between all pairs of rows, as a condensed matrix.

    Parameters
    ----------
    X
        An array-like, a pandas or polars frame, or a SciPy sparse array.
    metric
        One of SciPy's names, one of the others in the manual, or a function of two rows.
    out
        A C-contiguous array of the result's shape and dtype, to write into.
    dtype
        float64 or float32. The arithmetic is in float64 either way.
    nan_policy
        With ``"omit"``, a pair is measured on the columns that both rows have, and sums are scaled
        up to all the columns.
    **metric_options
        ``w`` weights the columns; ``p`` is for minkowski, ``V`` for seuclidean, ``VI`` for
        mahalanobis, ``packed`` for binary coefficients, and ``types`` and ``ranges`` for gower.

    Returns
    -------
    ndarray
        The distances from row 0 to the rows after it, then those from row 1, and so on.

    Examples
    --------
    >>> fastmva.pdist([[0, 0], [3, 4], [6, 8]])
    array([ 5., 10.,  5.])
    >>> fastmva.pdist([[1, 2, np.nan], [2, 5, 7]], "cityblock", nan_policy="omit")
    array([6.])
    """
    kernel = shortcut(metric, metric_options, X) if nan_policy == "raise" else None
    if kernel is not None and (rows := native.plain_rows(X, kernel)) is not None:
        size = len(rows)
        out = make_output(out, (size * (size - 1) // 2,), dtype, rows)
        if native.pdist(native.Source(rows, size, kernel), out):
            return out
    metric_options["nan_policy"] = nan_policy
    table = read_input(X, "X", metric, metric_options)
    return write_distances([table], metric, metric_options, WITHIN, out, dtype)


def cdist(
    XA: Any,
    XB: Any,
    metric: MetricLike = "euclidean",
    *,
    out: NDArray[Any] | None = None,
    dtype: DTypeLike = np.float64,
    nan_policy: str = "raise",
    **metric_options: Any,
) -> NDArray[Any]:
    """The distance from each row of `XA` to each row of `XB`.

    Parameters
    ----------
    XA, XB
        Tables with the same columns, matched by position. What a metric estimates (variances,
        ranges, column totals) comes from the rows of both.
    metric, out, dtype, nan_policy, **metric_options
        As for `pdist`.

    Returns
    -------
    ndarray
        A row for each row of `XA`, and a column for each row of `XB`.

    Examples
    --------
    >>> fastmva.cdist([[0, 0]], [[3, 4], [6, 8]])
    array([[ 5., 10.]])
    """
    kernel = shortcut(metric, metric_options, XA, XB) if nan_policy == "raise" else None
    if kernel is not None and out is None and dtype is np.float64:
        distances = native.plain_cdist(XA, XB, kernel)
        if distances is not None:
            return distances
    if kernel is not None and (a := native.plain_rows(XA, kernel)) is not None:
        b = native.plain_rows(XB, kernel)
        if b is not None and a.shape[1] == b.shape[1]:
            out = make_output(out, (len(a), len(b)), dtype, a, b)
            if native.cdist(a, b, kernel, out):
                return out
    metric_options["nan_policy"] = nan_policy
    tables = [
        read_input(XA, "XA", metric, metric_options),
        read_input(XB, "XB", metric, metric_options),
    ]
    first, second = tables[0].values.shape[1], tables[1].values.shape[1]
    if first != second:
        raise ValueError(f"XA and XB must have the same columns, but have {first} and {second}.")
    return write_distances(tables, metric, metric_options, BETWEEN, out, dtype)
