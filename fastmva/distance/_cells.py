"""Tables that are dense or sparse, and what the metrics do alike to both."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.tables import NUMERIC_KINDS, Table
from fastmva._base.types import Floats

#: A 2-D array, or a SciPy CSR array in canonical form.
Cells: TypeAlias = Any


def is_dense(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray)


def read_sparse(data: Any, argument: str, missing: bool) -> Table:
    """A checked CSR copy of a sparse table."""
    if data.dtype.kind not in NUMERIC_KINDS:
        raise TypeError(f"{argument} must hold real numbers, not {data.dtype}.")
    cells = to_sparse(data.reshape(-1, 1) if data.ndim == 1 else data)
    if not cells.shape[1]:
        raise ValueError(f"{argument} has no columns.")
    cells.check_format()
    cells.sum_duplicates()
    cells.eliminate_zeros()
    bad = np.isinf(cells.data) if missing else ~np.isfinite(cells.data)
    if bad.any():
        fault = "infinite values" if np.isinf(cells.data).any() else "missing values (NaN)"
        rows = listing("row", rows_with(cells, bad))
        raise ValueError(f"{argument} has {fault} in {rows}. Drop or fill them first.")
    return Table(cells)


def to_sparse(cells: Any) -> Cells:
    from scipy import sparse

    return sparse.csr_array(cells, dtype=np.float64, copy=True)


def stack(tables: Sequence[Cells]) -> Cells:
    if len(tables) == 1:
        return tables[0]
    if is_dense(tables[0]):
        return np.concatenate(tables)
    from scipy import sparse

    return sparse.vstack(tables, format="csr")


def stored(cells: Cells) -> Floats:
    """The values that a table holds: a sparse one leaves out its zeros."""
    values: Floats = cells if is_dense(cells) else cells.data
    return values


def with_stored(cells: Cells, values: NDArray[Any]) -> Cells:
    """A table of the same layout, with other values."""
    if is_dense(cells):
        return values
    return type(cells)((values, cells.indices, cells.indptr), shape=cells.shape)


def by_row(cells: Cells, values: NDArray[Any]) -> NDArray[Any]:
    """One value for each row, lined up with `stored(cells)`."""
    return values[:, None] if is_dense(cells) else np.repeat(values, np.diff(cells.indptr))


def by_column(cells: Cells, values: Floats) -> Floats:
    """One value for each column, lined up with `stored(cells)`."""
    return values if is_dense(cells) else values[cells.indices]


def in_units(cells: Cells, origins: Floats, units: Floats) -> Cells:
    """A new table. A sparse one keeps its zeros, so its columns with any must have the origin 0."""
    values = stored(cells) - by_column(cells, origins)
    values /= by_column(cells, units)
    return with_stored(cells, values)


def rows_with(cells: Cells, flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The rows in which any of the stored values is flagged."""
    if is_dense(cells):
        return np.flatnonzero(flags.any(axis=1))
    return np.unique(by_row(cells, np.arange(cells.shape[0]))[flags])


def row_extremes(cells: Cells) -> tuple[Floats, Floats]:
    """The least and the greatest value of each row, with NaN left out."""
    if is_dense(cells):
        return np.fmin.reduce(cells, axis=1), np.fmax.reduce(cells, axis=1)
    return cells.nanmin(axis=1).toarray().ravel(), cells.nanmax(axis=1).toarray().ravel()
