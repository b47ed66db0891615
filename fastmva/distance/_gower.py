"""Gower's coefficient (1971, Biometrics 27): each column is coded so that its term is
min(|x - y|, 1)."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from fastmva._base.arguments import read_choice, read_number, read_weights
from fastmva._base.errors import first_few, name_of
from fastmva._base.names import match_names
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices, Names
from fastmva.distance._cells import Cells
from fastmva.distance._mixed import Column, column_reader
from fastmva.distance._request import Prepared, Request

TYPES = ("numeric", "ordered", "nominal", "symmetric", "asymmetric")


def gower(request: Request) -> Prepared:
    first, options = request.tables[0], request.options
    names, count = first.columns, first.values.shape[1]
    types = _by_column(options.get("types"), "types", names, count)
    ranges = _by_column(options.get("ranges"), "ranges", names, count)
    weights = read_weights(
        [1 if w is None else w for w in _by_column(options.get("w"), "w", names, count)],
        "w",
        count,
        "column",
    )
    readers = [_columns_like(first, table, request) for table in request.tables]
    sizes = [table.values.shape[0] for table in request.tables]
    fitted = sizes[0] if request.purpose.is_method else sum(sizes)
    coded: list[Any] = []
    signed_weights = []
    for k in np.flatnonzero(weights).tolist():
        where = f"Column {name_of(k, names)}"
        column = _join([read(k) for read in readers], where)
        kind = column.kind if types[k] is None else read_choice(types[k], "A type", TYPES)
        codes = _code(column, kind, ranges[k], fitted, where)
        coded.append(codes if request.is_dense else _keeping_zeros(codes, column.values))
        signed_weights.append(-weights[k] if kind == "asymmetric" else weights[k])  # see the kernel
    rows = np.column_stack(coded) if request.is_dense else _as_sparse(coded, sum(sizes))
    tables = [rows[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    return request.kernel("gower", tables, np.array(signed_weights) / weights.max())


def _keeping_zeros(codes: Floats, values: Floats) -> tuple[Floats, Indices]:
    """The codes that are not 0 once zeros have that code, and their rows."""
    zero = int((values == 0).argmax())
    moved = codes - codes[zero] if values[zero] == 0 else codes
    rows = np.flatnonzero(moved)
    return moved[rows], rows


def _as_sparse(columns: list[Any], height: int) -> Cells:
    from scipy import sparse

    values, rows = map(np.concatenate, zip(*columns, strict=True))
    starts = np.cumsum([0, *(len(column[0]) for column in columns)])
    return sparse.csc_array((values, rows, starts), shape=(height, len(columns))).tocsr()


def _by_column(given: Any, argument: str, names: Names | None, count: int) -> list[Any]:
    """From a mapping, with None for the columns that it leaves out, or from a sequence."""
    if given is None:
        return [None] * count
    if isinstance(given, Mapping):
        keys = list(range(count)) if names is None else names.tolist()
        if unknown := [repr(key) for key in given if key not in keys]:
            raise ValueError(
                f"{argument} names columns that the table lacks: {first_few(unknown)}."
            )
        return [given.get(key) for key in keys]
    if np.ndim(given) != 1 or len(given) != count:
        raise ValueError(
            f"{argument} must be a mapping, or have one entry for each column ({count})."
        )
    return list(given)


def _columns_like(first: Table, table: Table, request: Request) -> Callable[[int], Column]:
    """A method matches new columns by name; `cdist` goes by position."""
    read = column_reader(table)
    if not request.purpose.is_method:
        return read
    order = match_names(first.columns, table.columns, request.purpose.arguments[-1], "column")
    return read if order is None else lambda k: read(order[k])


def _join(parts: list[Column], where: str) -> Column:
    """One column of all the tables, coded by the levels of the first and then any new ones."""
    first = parts[0]
    if first.levels is None:
        return first._replace(values=np.concatenate([_numbers(part, where) for part in parts]))
    codes = {level: code for code, level in enumerate(first.levels)}
    values = [first.values]
    for part in parts[1:]:
        if part.levels is None:
            levels = np.unique(part.values[~np.isnan(part.values)])
            positions = np.where(np.isnan(part.values), np.nan, levels.searchsorted(part.values))
            part = Column(positions, part.kind, levels.tolist())
        values.append(
            _look_up(part, [codes.setdefault(level, len(codes)) for level in part.levels or ()])
        )
    has_order = first.has_order and len(codes) == len(first.levels)
    return Column(np.concatenate(values), first.kind, list(codes), has_order)


def _look_up(column: Column, meanings: Sequence[Any]) -> Floats:
    positions = np.nan_to_num(column.values, nan=len(meanings)).astype(np.intp)
    return np.array([*meanings, np.nan], dtype=np.float64)[positions]


def _numbers(column: Column, where: str) -> Floats:
    if column.levels is None:
        return column.values
    if not all(isinstance(level, Real) and math.isfinite(level) for level in column.levels):
        raise TypeError(
            f"{where} must hold finite numbers to have its type, but holds {column.levels[0]!r}."
        )
    return _look_up(column, column.levels)


def _code(column: Column, kind: str, span: Any, fitted: int, where: str) -> Floats:
    if span is not None and kind != "numeric":
        raise ValueError(f"{where} is {kind}, and so cannot be given a range.")
    if kind == "numeric":
        return _over_range(_numbers(column, where), span, fitted)
    if kind == "ordered":
        return _over_range(_ranks(column, fitted, where), None, fitted)
    values = _numbers(column, where) if kind == "asymmetric" else column.values
    missing = np.isnan(values)
    levels = np.unique(values[~missing])
    if kind != "nominal" and len(levels) > 2:
        raise ValueError(
            f"{where} has {len(levels)} different values, so it cannot be {kind} binary."
        )
    if kind != "asymmetric":
        return np.where(missing, np.nan, levels.searchsorted(values))
    if np.count_nonzero(levels) > 1:
        raise ValueError(f"{where} is asymmetric binary, so it must mark absence by 0 or False.")
    return np.abs(np.sign(values))


def _ranks(column: Column, fitted: int, where: str) -> Floats:
    if column.has_order:
        return column.values
    if column.levels is not None and not all(isinstance(level, Real) for level in column.levels):
        raise TypeError(
            f"{where} is ordered, but the order of its values is not known. "
            "Make it a pandas Categorical or a polars Enum that lists them all."
        )
    values = _numbers(column, where)
    sample = values[:fitted]
    levels = np.unique(sample[~np.isnan(sample)])
    return np.interp(values, levels, np.arange(len(levels))) if len(levels) > 1 else values


def _over_range(values: Floats, span: Any, fitted: int) -> Floats:
    halves = values / 2  # whose differences cannot overflow
    low, high = np.fmin.reduce(halves[:fitted]), np.fmax.reduce(halves[:fitted])
    unit = high - low if span is None else read_number(span, "A range", least=0) / 2
    if not unit > 0:  # any difference at all is then the greatest
        return np.where(np.isnan(values), np.nan, np.unique(values).searchsorted(values))
    with np.errstate(over="ignore"):
        scaled: Floats = np.clip((halves - np.nan_to_num(low)) / unit, -1e300, 1e300)
    return scaled
