"""Writing out all the distances within a table, or between two."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmva._base.errors import name_of
from fastmva._base.settings import SMALL_JOB, require_memory
from fastmva._base.tables import FLOAT32, FLOAT64, Table
from fastmva._native import distance as native
from fastmva.distance._binary import UNBOUNDED
from fastmva.distance._callables import call_on_pairs, read_any_rows
from fastmva.distance._cells import stored
from fastmva.distance._condensed import count_pairs, pairs_at
from fastmva.distance._metrics import prepare, read_metric, read_rows
from fastmva.distance._request import Purpose

NO_OVERLAP = "they have no values in common, or too few for the metric"


def read_input(data: Any, argument: str, metric: Any, options: dict[str, Any]) -> Table:
    name = read_metric(metric)
    return (
        read_any_rows(data, argument) if name is None else read_rows(data, argument, name, options)
    )


def write_distances(
    tables: list[Table],
    metric: Any,
    options: dict[str, Any],
    purpose: Purpose,
    out: NDArray[Any] | None = None,
    dtype: DTypeLike = np.float64,
) -> NDArray[Any]:
    """A condensed matrix for one table, or a rectangle for two."""
    sizes = tables[0].values.shape[0], tables[-1].values.shape[0]
    shape = (count_pairs(sizes[0]),) if len(tables) == 1 and not purpose.from_one else sizes
    inputs = () if out is None else [stored(table.values) for table in tables]
    out = make_output(out, shape, dtype, *inputs)
    if callable(metric) and read_metric(metric) is None:
        call_on_pairs(metric, tables, options, out)
        return out
    kernel, rows = prepare(tables, metric, options, purpose)
    if len(tables) == 1:
        finite = native.pdist(native.Source(rows[0], sizes[0], kernel), out)
    else:
        finite = native.cdist(rows[0], rows[1], kernel, out)
    if not finite:
        _refuse(np.isnan(out) if metric == UNBOUNDED else ~np.isfinite(out), out, tables, purpose)
    return out


def make_output(
    out: NDArray[Any] | None, shape: tuple[int, ...], dtype: DTypeLike, *inputs: NDArray[Any]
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
    for values in inputs:
        if np.may_share_memory(out, values):
            raise ValueError("out must not overlap the input.")
    return out


def _refuse(
    bad: NDArray[np.bool_], out: NDArray[Any], tables: list[Table], purpose: Purpose
) -> None:
    position = int(bad.argmax())
    if not bad.flat[position]:
        return
    size = tables[-1].values.shape[0]
    i, j = (
        divmod(position, size)
        if out.ndim == 2
        else np.ravel(pairs_at(np.array([position]), size)).tolist()
    )
    pair = f"{purpose.item}s {name_of(i, tables[0].names)} and {name_of(j, tables[-1].names)}"
    if np.isnan(out.flat[position]):
        raise ValueError(f"The distance between {pair} is not defined: {NO_OVERLAP}. Drop one.")
    raise ValueError(
        f"The distance between {pair} is infinite, or too large for {out.dtype}. "
        "Rescale the table, or choose another metric."
    )
