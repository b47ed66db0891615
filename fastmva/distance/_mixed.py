"""Reading a table whose columns are of different kinds."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.tables import NUMERIC_KINDS, Table, check_table, is_instance_of, is_sparse
from fastmva._base.types import Floats
from fastmva.distance._cells import Cells, read_sparse


class Column(NamedTuple):
    #: Numbers, or positions among the `levels`; NaN where missing.
    values: Floats
    #: The type that its dtype suggests.
    kind: str
    levels: list[Any] | None = None
    #: Whether the levels came in an order of their own, not just as they were met.
    has_order: bool = False


@dataclass(slots=True)
class MixedTable(Table):
    parts: tuple[Column, ...] = ()


@dataclass(slots=True)
class SparseTable(Table):
    """Its columns are made dense one at a time."""

    are_truths: bool = False


def column_reader(table: Table) -> Callable[[int], Column]:
    if isinstance(table, MixedTable):
        return table.parts.__getitem__
    if not isinstance(table, SparseTable):
        return lambda k: Column(table.values[:, k], "numeric")
    cells: Cells = table.values
    by_column = cells.tocsc()

    def read(k: int) -> Column:
        values, run = np.zeros(cells.shape[0]), slice(*by_column.indptr[k : k + 2])
        values[by_column.indices[run]] = by_column.data[run]
        return _numbers(values, table.are_truths)

    return read


def read_mixed(data: Any, argument: str) -> Table:
    """A frame, an array-like of any cells or a sparse table. Some cells may be missing."""
    if is_sparse(data):
        cells = read_sparse(data, argument, missing=True).values
        return SparseTable(cells, are_truths=data.dtype.kind == "b")
    names = columns = None
    if is_instance_of(data, "pandas", "DataFrame", "Series"):
        frame = data if data.ndim == 2 else data.to_frame()
        names, columns = frame.index.to_numpy(), frame.columns.to_numpy()
        parts = [_read_pandas(series) for _, series in frame.items()]
    elif hasattr(data, "__arrow_c_stream__"):
        import narwhals as nw

        given = nw.from_native(data, eager_only=True, allow_series=True)
        series = [given] if isinstance(given, nw.Series) else list(given.iter_columns())
        columns = np.array([one.name for one in series], dtype=object)
        parts = [_read_series(one) for one in series]
    else:
        parts = [_read_array(cells) for cells in _as_columns(data, argument)]
    if not parts:
        raise ValueError(f"{argument} has no columns.")
    if unfit := [k for k, part in enumerate(parts) if part is None]:
        raise TypeError(
            f"{argument} must hold real numbers, times or categories, unlike "
            f"{listing('column', unfit, columns)}. Drop or encode them."
        )
    read = tuple(part for part in parts if part is not None)
    table = MixedTable(np.column_stack([part.values for part in read]), names, columns, read)
    check_table(table, argument, missing=True, empty=True)
    return table


def _as_columns(data: Any, argument: str) -> NDArray[Any]:
    cells = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if is_instance_of(cells, "numpy.ma", "MaskedArray"):
        cells = np.array(cells.tolist(), dtype=object).reshape(cells.shape)
    if cells.ndim not in (1, 2):
        raise ValueError(f"{argument} must have 1 or 2 dimensions, but has shape {cells.shape}.")
    return np.atleast_2d(np.asarray(cells).T)


def _read_pandas(series: Any) -> Column | None:
    dtype = series.dtype
    if is_instance_of(dtype, "pandas", "CategoricalDtype"):
        codes = series.cat.codes.to_numpy()
        kind = "ordered" if dtype.ordered else "nominal"
        return Column(np.where(codes < 0, np.nan, codes), kind, dtype.categories.tolist(), True)
    if dtype.kind in NUMERIC_KINDS:
        return _numbers(series.to_numpy(np.float64, na_value=np.nan), dtype.kind == "b")
    if dtype.kind in "mM":
        return _read_array(series.to_numpy(f"{dtype.kind}8[us]"))
    return _read_objects(series.to_numpy(object, na_value=None).tolist())


def _read_series(series: Any) -> Column | None:
    import narwhals as nw

    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        return _numbers(series.cast(nw.Float64).to_numpy(), dtype == nw.Boolean)
    if dtype in (nw.Date, nw.Datetime, nw.Duration):
        return _read_array(series.to_numpy())
    if dtype == nw.Enum:
        return _categories(series.to_list(), list(dtype.categories))._replace(has_order=True)
    return _read_objects(series.to_list())


def _read_array(cells: NDArray[Any]) -> Column | None:
    kind = cells.dtype.kind
    if kind in NUMERIC_KINDS:
        return _numbers(cells, kind == "b")
    if kind in "mM":
        spans = cells - np.datetime64(0, "s") if kind == "M" else cells
        return Column(spans / np.timedelta64(1, "s"), "numeric")
    return _read_objects(cells.tolist())


def _read_objects(cells: list[Any]) -> Column | None:
    """None if the cells can be neither numbers nor categories."""
    try:
        levels = [cell for cell in dict.fromkeys(cells) if cell is not None and cell == cell]
    except TypeError:
        return None
    if all(isinstance(level, Real | Decimal | np.bool_) for level in levels):
        are_truths = bool(levels) and all(isinstance(level, bool | np.bool_) for level in levels)
        return _numbers(np.array(cells, dtype=np.float64), are_truths)
    return (
        None if any(isinstance(level, complex) for level in levels) else _categories(cells, levels)
    )


def _numbers(values: NDArray[Any], are_truths: bool) -> Column:
    return Column(values.astype(np.float64, copy=False), "asymmetric" if are_truths else "numeric")


def _categories(cells: list[Any], levels: list[Any]) -> Column:
    codes = {level: code for code, level in enumerate(levels)}
    return Column(np.array(list(map(codes.get, cells)), dtype=np.float64), "nominal", levels)
