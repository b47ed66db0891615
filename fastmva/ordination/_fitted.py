"""The `data` that a map was fitted to, kept so that new items can be measured against it."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.names import in_column_order, read_new_rows, require_width
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Names
from fastmva.distance._data import Data, read_data
from fastmva.distance._metrics import prepare
from fastmva.distance._request import Purpose
from fastmva.distance._writing import read_input, write_distances

#: A matrix of more items than this is kept as it lies; copying it would cost more than the fit.
MOST_COPIED = 1000


@dataclass(frozen=True, slots=True)
class FittedData:
    """The arguments of the call. Unlike a `Data`, they pickle."""

    data: Any
    metric: Any
    options: dict[str, Any]
    size: int
    names: Names | None
    is_table: bool

    @classmethod
    def of(cls, data: Any, metric: Any, options: dict[str, Any], read: Data) -> "FittedData":
        is_table = read.is_from_rows
        if is_table or read.size <= MOST_COPIED:
            data = copy.deepcopy(data)
        return cls(data, metric, copy.deepcopy(options), read.size, read.names, is_table)

    def reread(self) -> Data:
        return read_data(self.data, self.metric, self.options)

    def as_points(self, new: Any) -> Floats:
        """New rows, in the space where the fitted table's metric is Euclidean."""
        table = self._table()
        rows = Table(read_new_rows(new, table.columns, table.values.shape[1]))
        return prepare([table, rows], self.metric or "euclidean", self.options).tables[1]

    def measure(self, new: Any, missing: bool = False) -> Floats:
        """A row for each new item, of its dissimilarities to the fitted ones."""
        measured = self._measure_rows(new) if self.is_table else self._read_given(new, missing)
        if len(bad := np.flatnonzero((measured < 0).any(axis=1))):
            raise ValueError(
                f"new gives negative dissimilarities in {listing('row', bad)}. "
                "Mend or drop those items."
            )
        return measured

    def _table(self) -> Table:
        return read_input(self.data, "data", self.metric or "euclidean", self.options)

    def _measure_rows(self, new: Any) -> Floats:
        table, metric = self._table(), self.metric or "euclidean"
        rows = read_input(in_column_order(new, table.columns), "new", metric, self.options)
        require_width(rows.values.shape[1], table.values.shape[1])
        needed = 24 * rows.values.shape[0] * self.size
        require_memory(needed, "Placing these items", "Take fewer at once.")
        return np.ascontiguousarray(
            write_distances([table, rows], metric, self.options, Purpose()).T
        )

    def _read_given(self, new: Any, missing: bool) -> Floats:
        names = self.names
        # A file's header is read as text, even where its row names are read as numbers.
        if names is not None and all(isinstance(c, str) for c in getattr(new, "columns", ())):
            names = np.array(list(map(str, names)))
        return read_new_rows(new, names, self.size, missing=missing)
