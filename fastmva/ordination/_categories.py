"""Tables of categories, and their indicator matrices."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.tables import is_instance_of, is_sparse
from fastmva._base.types import Indices, Names


@dataclass(frozen=True, slots=True)
class Categories:
    """For each variable, the levels that occur, and each item's place among them."""

    levels: list[list[Any]]
    codes: list[Indices]
    names: Names | None
    variables: Names | None

    def indicator(self) -> Any:
        """A sparse matrix with a column for each level, and a 1 where an item has that level."""
        from scipy.sparse import csr_array

        starts = np.cumsum([0, *map(len, self.levels)])
        columns = (np.column_stack(self.codes) + starts[:-1]).ravel()
        row_starts = np.arange(0, len(columns) + 1, len(self.codes))
        shape = len(row_starts) - 1, starts[-1]
        return csr_array((np.ones(len(columns)), columns, row_starts), shape=shape)

    def level_names(self) -> Names:
        variables = range(len(self.levels)) if self.variables is None else self.variables
        pairs = zip(variables, self.levels, strict=True)
        return np.array([f"{name}:{level}" for name, levels in pairs for level in levels], object)


def read_categories(table: Any, argument: str = "table") -> Categories:
    """Levels are sorted, or in the order of a pandas categorical."""
    columns, names, variables = _split(table, argument)
    if not columns or not len(columns[0]):
        raise ValueError(f"{argument} has no {'rows' if columns else 'columns'}.")
    levels, codes = zip(*map(_factorise, columns), strict=True)
    missing = np.array(codes) < 0
    if missing.any():
        rows = listing("row", np.flatnonzero(missing.any(axis=0)), names)
        where = listing("column", np.flatnonzero(missing.any(axis=1)), variables)
        raise ValueError(
            f"{argument} has missing values in {rows} ({where}). "
            "Drop them, or make them a category of their own."
        )
    return Categories(list(levels), list(codes), names, variables)


def _split(table: Any, argument: str) -> tuple[list[Any], Names | None, Names | None]:
    if is_instance_of(table, "pandas", "DataFrame"):
        return [c for _, c in table.items()], table.index.to_numpy(), table.columns.to_numpy()
    if hasattr(table, "__arrow_c_stream__") and hasattr(table, "columns"):
        import narwhals as nw

        frame = nw.from_native(table, eager_only=True)
        return [c.to_list() for c in frame.iter_columns()], None, np.array(frame.columns, object)
    if is_sparse(table):
        raise TypeError(f"{argument} must hold categories. For indicators, use correspondence.")
    cells = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
    if cells.ndim != 2:
        raise ValueError(f"{argument} must have 2 dimensions, but has shape {cells.shape}.")
    # As a list, a masked cell is None.
    is_plain = type(cells) is np.ndarray and cells.dtype.kind in "biuUS"
    return list(cells.T) if is_plain else cells.T.tolist(), None, None


def _factorise(column: Any) -> tuple[list[Any], Indices]:
    """The levels and the codes of one variable. A missing value has the code -1."""
    codes: NDArray[Any]
    if is_instance_of(column, "pandas", "Series"):
        codes, found = column.factorize(sort=True)
        return found.tolist(), codes
    if isinstance(column, np.ndarray):
        found, codes = np.unique(column, return_inverse=True)
        return found.tolist(), codes
    present = [level for level in dict.fromkeys(column) if level is not None and level == level]
    levels = sorted(present, key=lambda level: (isinstance(level, str), level))
    position = {level: code for code, level in enumerate(levels)}
    return levels, np.fromiter(map(position.get, column, repeat(-1)), np.int64, len(column))
