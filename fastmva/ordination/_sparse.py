"""Sparse tables: reading them, and centring them without filling them in."""

from typing import Any

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.names import require_width
from fastmva._base.scaling import Scale, column_scales
from fastmva._base.tables import NUMERIC_KINDS, Table
from fastmva._base.types import Floats
from fastmva._native.ordination import summarise_sparse
from fastmva.ordination._centring import SAFE_RANGE, CentredTable, require_representable
from fastmva.ordination._matrices import SparseMatrix, sparse_parts


def read_sparse(table: Any, argument: str = "table") -> Any:
    """A checked float64 copy in compressed rows, with no repeated or zero entries."""
    from scipy.sparse import csr_array

    if table.dtype.kind not in NUMERIC_KINDS:
        raise TypeError(f"{argument} must hold real numbers, not {table.dtype}.")
    if table.ndim != 2 or not all(table.shape):
        raise ValueError(f"{argument} must have rows and columns, but has shape {table.shape}.")
    given = csr_array(table.astype(np.float64, copy=False))
    index = np.int32 if max(*given.shape, given.nnz) < 2**31 else np.int64
    parts: Any = given.data.copy(), given.indices.astype(index), given.indptr.astype(index)
    values = csr_array(parts, given.shape)
    values.check_format()  # SciPy trusts the indices from here on
    values.sum_duplicates()
    if not values.data.all():
        values.eliminate_zeros()
    if (bad := ~np.isfinite(values.data)).any():
        raise ValueError(
            f"{argument} has missing or infinite values in {locate(values, bad)}. "
            "Drop or fill them first."
        )
    return values


def locate(values: Any, entries: Any) -> str:
    rows = np.unique(values.indptr.searchsorted(np.flatnonzero(entries), "right") - 1)
    columns = np.unique(values.indices[entries])
    return f"{listing('row', rows)} ({listing('column', columns)})"


def centre_sparse(values: Any, scale: Scale) -> CentredTable:
    """Centre what `read_sparse` gave, in place."""
    size, width = values.shape
    entries, columns, parts = values.data, values.indices, sparse_parts(values)
    sums, squares, lowest, highest, stored = summarise_sparse(parts, np.zeros(width))
    zeros = size - stored
    lowest = np.where(zeros, np.minimum(lowest, 0), lowest)
    highest = np.where(zeros, np.maximum(highest, 0), highest)
    with np.errstate(over="ignore"):
        ranges = highest - lowest
    require_representable(ranges, "table")
    if scale:
        column_scales(Table(np.array([lowest, highest])), "range")  # names any constant columns

    # Only a column with no zeros can have a mean that dwarfs its spread, and it can be shifted.
    shift = np.where(zeros, 0, lowest)
    widest = float(ranges.max()) or 1.0
    unit = 1.0 if scale or 1 / SAFE_RANGE < widest * widest < SAFE_RANGE / size else widest
    weight = 1 / ranges if scale else np.full(width, 1 / unit)
    if scale or unit != 1 or shift.any():
        entries -= shift[columns]
        entries *= weight[columns]
        sums, squares = summarise_sparse(parts, np.zeros(width))[:2]
    means = sums / size
    squares = squares - sums * means
    if (sums * means > squares).any():  # then that difference cost digits
        squares = summarise_sparse(parts, means)[1] + zeros * means**2
    if scale and scale != "range":
        spreads = np.sqrt(squares / (size - 1))
        entries /= spreads[columns]
        weight, means, squares = weight / spreads, means / spreads, squares / spreads**2
    matrix = SparseMatrix(values, np.ones(size), means)
    centring = np.array([shift, weight, means])
    return CentredTable(matrix, centring, squares, 1 / weight if scale else None, unit)


def centre_like(values: Any, centring: Floats) -> SparseMatrix:
    """Centre what `read_sparse` gave as another table was, in place."""
    shift, weight, offset = centring
    size = values.shape[0]
    # As in `centre_sparse`, a column with no zeros is shifted before any product.
    exact = np.where(np.bincount(values.indices, minlength=len(shift)) == size, shift, 0)
    values.data = (values.data - exact[values.indices]) * weight[values.indices]
    return SparseMatrix(values, np.ones(size), (shift - exact) * weight + offset)


def read_new_sparse(new: Any, count: int) -> Any:
    """Sparse rows for `transform`, with the `count` columns of a fit."""
    values = read_sparse(new, "new")
    require_width(values.shape[1], count)
    return values
