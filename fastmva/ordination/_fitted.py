"""The `data` that a map was fitted to, kept so that new items can be measured against it."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.names import read_new_rows
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Names
from fastmva._native import distance as native
from fastmva.distance._data import Data, read_data
from fastmva.distance._metrics import prepare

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
        is_table = read.table is not None
        if is_table or read.size <= MOST_COPIED:
            data = copy.deepcopy(data)
        return cls(data, metric, copy.deepcopy(options), read.size, read.names, is_table)

    def reread(self) -> Data:
        return read_data(self.data, self.metric, self.options)

    def prepare(self, new: Any) -> tuple[native.Metric, Floats, Floats]:
        """The kernel of a fitted table, its rows, and the new rows as that kernel takes them."""
        table = self.reread().table
        assert table is not None
        rows = Table(read_new_rows(new, table.columns, table.values.shape[1]))
        metric = "euclidean" if self.metric is None else self.metric
        kernel, (fitted, prepared) = prepare([table, rows], metric, self.options)
        return kernel, fitted, prepared

    def measure(self, new: Any) -> Floats:
        """A row for each new item, of its dissimilarities to the fitted ones."""
        if self.is_table:
            kernel, fitted, rows = self.prepare(new)
            require_memory(24 * len(rows) * self.size, "Placing these items", "Take fewer at once.")
            measured = np.empty((len(rows), self.size))
            native.cdist(rows, fitted, kernel, measured)
        else:
            names = self.names
            # A file's header is read as text, even where its row names are read as numbers.
            if names is not None and all(isinstance(c, str) for c in getattr(new, "columns", ())):
                names = np.array(list(map(str, names)))
            measured = read_new_rows(new, names, self.size)
        bad = np.flatnonzero(~((measured >= 0) & (measured < np.inf)).all(axis=1))
        if len(bad):
            raise ValueError(
                f"new gives negative or infinite dissimilarities in {listing('row', bad)}. "
                "Mend or drop those items."
            )
        return measured
