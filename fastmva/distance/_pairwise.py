"""Distances between the rows of one table, or of two."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastmva._base.errors import name_of
from fastmva._base.settings import SMALL_JOB, require_memory
from fastmva._base.tables import FLOAT32, FLOAT64, Table, read_table
from fastmva._native import distance as native
from fastmva.distance._condensed import count_pairs, pairs_at
from fastmva.distance._metrics import prepare


def pdist(
    X: ArrayLike,
    metric: str = "euclidean",
    *,
    out: NDArray[Any] | None = None,
    dtype: DTypeLike = np.float64,
    **metric_options: Any,
) -> NDArray[Any]:
    """The distances between all pairs of rows, as a condensed matrix.

    Examples
    --------
    >>> fastmva.pdist([[0, 0], [3, 4], [6, 8]])
    array([ 5., 10.,  5.])
    """
    table = read_table(X, "X", empty=True)
    kernel, (rows,) = prepare([table], metric, metric_options)
    out = _output(out, (count_pairs(len(rows)),), dtype, table)
    if not native.pdist(native.Source(rows, len(rows), kernel), out):
        i, j = pairs_at(np.isfinite(out).argmin(keepdims=True), len(rows))
        raise _overflow(name_of(i[0], table.names), name_of(j[0], table.names), out)
    return out


def cdist(
    XA: ArrayLike,
    XB: ArrayLike,
    metric: str = "euclidean",
    *,
    out: NDArray[Any] | None = None,
    dtype: DTypeLike = np.float64,
    **metric_options: Any,
) -> NDArray[Any]:
    """The distance from each row of `XA` to each row of `XB`.

    Examples
    --------
    >>> fastmva.cdist([[0, 0]], [[3, 4], [6, 8]])
    array([[ 5., 10.]])
    """
    a, b = read_table(XA, "XA", empty=True), read_table(XB, "XB", empty=True)
    if a.values.shape[1] != b.values.shape[1]:
        raise ValueError(
            f"XA and XB must have the same columns, but have {a.values.shape[1]} "
            f"and {b.values.shape[1]}."
        )
    kernel, (rows, columns) = prepare([a, b], metric, metric_options)
    out = _output(out, (len(rows), len(columns)), dtype, a, b)
    if not native.cdist(rows, columns, kernel, out):
        i, j = divmod(int(np.isfinite(out).argmin()), len(columns))
        raise _overflow(name_of(i, a.names), name_of(j, b.names), out)
    return out


def _output(
    out: NDArray[Any] | None, shape: tuple[int, ...], dtype: DTypeLike, *inputs: Table
) -> NDArray[Any]:
    dtype = FLOAT64 if dtype is np.float64 else np.dtype(dtype)
    if dtype is not FLOAT64 and dtype not in (FLOAT32, FLOAT64):
        raise ValueError(f"dtype must be float64 or float32, not {dtype}.")
    if out is None:
        needed = math.prod(shape) * dtype.itemsize
        if needed >= SMALL_JOB:
            remedy = "Most methods take the table itself, and then need no matrix."
            require_memory(needed, "The result", remedy, budgeted=False)
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}.")
    if out.shape != shape or out.dtype != dtype or not out.flags.carray:
        raise ValueError(f"out must be a writable, C-contiguous {dtype} array of shape {shape}.")
    if any(np.may_share_memory(out, table.values) for table in inputs):
        raise ValueError("out must not overlap the input.")
    return out


def _overflow(first: str, second: str, out: NDArray[Any]) -> ValueError:
    return ValueError(
        f"The distance between rows {first} and {second} is too large for {out.dtype}. "
        "Rescale the table."
    )
