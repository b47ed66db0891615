"""How far new items are from the medoids of a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.names import read_new_rows
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import distance as native
from fastmva.distance._data import Data
from fastmva.distance._metrics import prepare


@dataclass(frozen=True)
class MedoidRule:
    medoids: Indices
    size: int
    names: Names | None
    table: Table | None
    metric: Any
    options: dict[str, Any]

    @classmethod
    def of(
        cls, items: Data, medoids: Indices, metric: Any, options: dict[str, Any]
    ) -> "MedoidRule":
        return cls(medoids, items.size, items.names, items.table, metric or "euclidean", options)

    def distances(self, new: Any) -> Floats:
        """One row for each new item, and one column for each medoid."""
        if self.table is None:
            distances = read_new_rows(new, self.names, self.size)[:, self.medoids]
        else:
            rows = Table(read_new_rows(new, self.table.columns, self.table.values.shape[1]))
            kernel, (fitted, given) = prepare([self.table, rows], self.metric, self.options)
            distances = np.empty((len(given), len(self.medoids)))
            if len(given):
                native.cdist(given, fitted[self.medoids], kernel, distances)
        faulty = np.flatnonzero(~((distances >= 0) & (distances < np.inf)).all(axis=1))
        if len(faulty):
            raise ValueError(
                "Dissimilarities must be finite and not negative, unlike those of "
                f"{listing('row', faulty)} of new."
            )
        return distances
