"""The one reader of tables: anything array-like or a frame in, a checked array out."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.types import Floats, Names

FLOAT64 = np.dtype(np.float64)
FLOAT32 = np.dtype(np.float32)
NUMERIC_KINDS = "biuf"
FEW_CELLS = 2000


@dataclass(slots=True)
class Table:
    """Numbers, in C order as a rule, with the names of their rows and columns if they had any.

    `values` may be the user's own array, and so is never written to.
    """

    values: Floats
    names: Names | None = None
    columns: Names | None = None


def read_table(
    table: Any,
    argument: str = "table",
    *,
    missing: bool = False,
    empty: bool = False,
    keep_float32: bool = False,
) -> Table:
    """Read and check a table, of which a 1-D one is a single column.

    `missing` lets NaN through, and `empty` a table with no rows.
    """
    return check_table(read_numbers(table, argument, keep_float32), argument, missing, empty)


def read_in_place(table: Any, argument: str) -> Table:
    """For kernels that take float32 and either order, and that check the entries themselves."""
    read = read_numbers(table, argument, keep_float32=True, keep_order=True)
    return read if read.values.ndim == 2 and read.values.size else check_table(read, argument)


def check_table(table: Table, argument: str, missing: bool = False, empty: bool = False) -> Table:
    """The checks of `read_table`, on what `read_numbers` gave."""
    if table.values.ndim == 1:
        table = Table(table.values[:, None], table.names, table.columns)
    values = table.values
    if values.ndim != 2:
        raise ValueError(f"{argument} must have 1 or 2 dimensions, but has shape {values.shape}.")
    if values.size == 0 and (values.shape[1] == 0 or not empty):
        raise ValueError(f"{argument} has no {'rows' if values.shape[1] else 'columns'}.")
    if not _all_finite(values):
        _refuse(np.isinf(values), table, f"{argument} has infinite values", "")
        if not missing:
            hint = ' A call that takes a metric can skip them, with nan_policy="omit".'
            _refuse(np.isnan(values), table, f"{argument} has missing values (NaN)", hint)
    return table


def read_numbers(
    data: Any, argument: str, keep_float32: bool = False, keep_order: bool = False
) -> Table:
    """Numbers of any shape, with NaN for masked or null cells. Copies only if it must."""
    names = columns = None
    if type(data) is not np.ndarray:
        data, names, columns = _unwrap(data, argument)
    dtype = data.dtype
    if dtype is not FLOAT64 and dtype.kind not in NUMERIC_KINDS:
        data = _parse_objects(data, argument, names, columns)
    stays_narrow = keep_float32 and dtype.kind == "f" and dtype.itemsize == 4
    order: Literal["C", "F"] = "F" if keep_order and data.flags.fnc else "C"
    values: NDArray[Any] = np.asarray(data, FLOAT32 if stays_narrow else FLOAT64, order)
    return Table(values if values.flags.aligned else values.copy(), names, columns)


def bare_cells(data: Any) -> NDArray[Any] | None:
    """The cells of a list or a common frame, with no names and no checks; None for all else."""
    try:
        if type(data) is list:
            return None if _has_masked_rows(data) else np.asarray(data)
        if _is_plain_polars(data):
            cells: NDArray[Any] = data.to_numpy()
            return cells
        return _pandas_cells(data, "") if is_instance_of(data, "pandas", "DataFrame") else None
    except (TypeError, ValueError):
        return None


def is_instance_of(value: object, module: str, *classes: str) -> bool:
    """`isinstance`, without importing the module: if it is not loaded, `value` is not from it."""
    loaded = sys.modules.get(module)
    if loaded is not None:
        for name in classes:
            if isinstance(value, getattr(loaded, name)):
                return True
    return False


def is_sparse(value: object) -> bool:
    return is_instance_of(value, "scipy.sparse", "sparray", "spmatrix")


def _all_finite(values: Floats) -> bool:
    step = 1 << 17  # keeps the flags in the cache
    if values.size <= step:
        return b"\0" not in np.isfinite(values).tobytes()  # a third of the cost of `.all()`
    flat = values.reshape(-1)
    return all(np.isfinite(flat[at : at + step]).all() for at in range(0, flat.size, step))


def _refuse(cells: NDArray[np.bool_], table: Table, fault: str, hint: str) -> None:
    if cells.any():
        raise ValueError(f"{fault} in {_locate(cells, table)}. Drop or fill them first.{hint}")


def _locate(cells: NDArray[np.bool_], table: Table) -> str:
    rows = listing("row", np.flatnonzero(cells.any(axis=1)), table.names)
    return f"{rows} ({listing('column', np.flatnonzero(cells.any(axis=0)), table.columns)})"


def _unwrap(data: Any, argument: str) -> tuple[NDArray[Any], Names | None, Names | None]:
    if is_instance_of(data, "pandas", "DataFrame", "Series"):
        columns = data.columns.to_numpy() if data.ndim == 2 else None
        return _pandas_cells(data, argument), data.index.to_numpy(), columns
    if _is_plain_polars(data):
        return data.to_numpy(), None, np.array(data.columns, dtype=object)
    if is_instance_of(data, "fastmva", "Dissimilarity"):
        raise TypeError(
            f"{argument} must be an array or a frame, not a Dissimilarity, which suits calls "
            "such as hclust, kmedoids and classical_mds."
        )
    if argument != "Z" and is_instance_of(data, "fastmva", "Tree"):
        raise TypeError(
            f"{argument} must be an array or a frame, not a Tree. Pass its items' data."
        )
    if hasattr(data, "__arrow_c_stream__"):
        return _unwrap_frame(data, argument)
    if is_sparse(data):
        raise TypeError(f"{argument} is sparse, which this call does not take. Use .toarray().")
    if isinstance(data, list | tuple) and _has_masked_rows(data):
        data = np.ma.array(data)
    if is_instance_of(data, "numpy.ma", "MaskedArray") and data.mask.any():
        holder = FLOAT64 if data.dtype.kind in NUMERIC_KINDS else object
        return np.asarray(data.astype(holder).filled(np.nan)), None, None
    try:
        array = np.asarray(data)
    except ValueError as error:
        if hasattr(data, "__array__"):
            raise
        raise ValueError(f"{argument} has rows of different lengths.") from error
    if array.ndim == 0:
        raise TypeError(f"{argument} must be an array or a frame, not {type(data).__name__}.")
    # One word turns a whole list into text, which would hide where it is.
    return np.asarray(data, object) if array.dtype.kind in "USc" else array, None, None


# pandas is read directly, because narwhals refuses repeated column names.
def _pandas_cells(data: Any, argument: str) -> Any:
    if data.size <= FEW_CELLS:
        # Only one NumPy array underneath can be given out twice, and `dtypes` is slow.
        cells = data.to_numpy()
        if cells.dtype.kind in NUMERIC_KINDS and np.may_share_memory(cells, data.to_numpy()):
            return cells
    dtypes = list(data.dtypes) if data.ndim == 2 else [data.dtype]
    distinct = set(dtypes)
    if all(dtype.kind in NUMERIC_KINDS for dtype in distinct):
        same = len(distinct) == 1 and isinstance(dtypes[0], np.dtype)
        cells = data.to_numpy() if same else data.to_numpy(FLOAT64, na_value=np.nan)
    else:
        numeric = [dtype.kind in NUMERIC_KINDS or dtype == np.dtype(object) for dtype in dtypes]
        _refuse_columns(numeric, argument, data.columns.to_numpy() if data.ndim == 2 else None)
        cells = data.astype(object).to_numpy(na_value=np.nan)
    return cells


def _has_masked_rows(rows: Sequence[Any]) -> bool:
    is_plain = not rows or type(rows[0]) is list
    return not is_plain and is_instance_of(rows[0], "numpy.ma", "MaskedArray")


def _is_plain_polars(data: Any) -> bool:
    """Such a frame needs no cast, and so is spared the cost of narwhals."""
    polars = sys.modules.get("polars")
    if polars is None or type(data) is not polars.DataFrame:
        return False
    plain = {polars.Float64, polars.Float32, polars.Int64, polars.Boolean}
    return set(map(type, data.dtypes)) <= plain


def _unwrap_frame(data: Any, argument: str) -> tuple[NDArray[Any], None, Names | None]:
    import narwhals as nw

    given = nw.from_native(data, eager_only=True, allow_series=True)
    frame = given.to_frame() if isinstance(given, nw.Series) else given
    columns = np.array(frame.columns, dtype=object)
    dtypes = frame.schema.dtypes()
    _refuse_columns([d.is_numeric() or d == nw.Boolean for d in dtypes], argument, columns)
    if any(dtype not in (nw.Float32, nw.Float64) for dtype in dtypes):
        frame = frame.select(nw.all().cast(nw.Float64))
    values = frame.to_numpy()
    return (values[:, 0], None, None) if isinstance(given, nw.Series) else (values, None, columns)


def _refuse_columns(numeric: list[bool], argument: str, columns: Names | None) -> None:
    if not all(numeric):
        where = listing("column", np.flatnonzero(np.logical_not(numeric)), columns)
        raise TypeError(
            f"{argument} must hold real numbers, unlike {where}. Drop or encode them; "
            'a call that takes a metric can use them under "gower".'
        )


def _parse_objects(
    cells: NDArray[Any], argument: str, names: Names | None, columns: Names | None
) -> Floats:
    if cells.dtype.kind == "O":
        numbers = Real | Decimal | np.bool_ | None
        odd = np.vectorize(lambda cell: not isinstance(cell, numbers), otypes=[bool])(cells)
    else:
        odd = np.ones(cells.shape, bool)
    if odd.any():
        where = _locate(odd.reshape(len(np.atleast_1d(odd)), -1), Table(cells, names, columns))
        raise TypeError(f"{argument} must hold real numbers, but has {cells[odd][0]!r} in {where}.")
    try:
        return cells.astype(FLOAT64)
    except OverflowError:
        raise ValueError(f"{argument} has a number that is too large for float64.") from None
