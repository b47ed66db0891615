"""How far new items are from the medoids of a fit."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.names import as_one_row, in_column_order, read_new_rows, require_width
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import distance as native
from fastmva.distance._callables import call_on_pairs
from fastmva.distance._data import Data
from fastmva.distance._metrics import prepare, read_metric
from fastmva.distance._writing import read_input

#: These metrics take statistics from the whole of the fitted table.
FITTED_METRICS = ("seuclidean", "mahalanobis", "chisquare", "gower")


@dataclass(frozen=True)
class ByLookUp:
    """New items come as their dissimilarities from the `size` fitted ones."""

    medoids: Indices
    size: int
    names: Names | None

    def distances(self, new: Any) -> Floats:
        return read_new_rows(new, self.names, self.size)[:, self.medoids]


@dataclass(frozen=True)
class ByMetric:
    """New items come as rows, and are measured against the `medoids` among those of `table`."""

    medoids: Indices
    table: Table
    metric: Any
    options: dict[str, Any]

    def distances(self, new: Any) -> Floats:
        rows = self._read(new)
        distances = np.empty((rows.values.shape[0], len(self.medoids)))
        if read_metric(self.metric) is None:
            call_on_pairs(self.metric, [rows, self.table], self.options, distances)
        elif len(distances):
            kernel, (fitted, given) = prepare([self.table, rows], self.metric, self.options)
            native.cdist(given, fitted[self.medoids], kernel, distances)
        return distances

    def _read(self, new: Any) -> Table:
        new = in_column_order(as_one_row(new, self.table.values.shape[1]), self.table.columns)
        rows = read_input(new, "new", self.metric, self.options)
        require_width(rows.values.shape[1], self.table.values.shape[1])
        return rows


MedoidRule: TypeAlias = ByLookUp | ByMetric


def make_rule(
    data: Any, items: Data, medoids: Indices, metric: Any, options: dict[str, Any]
) -> MedoidRule:
    """Keeps a copy of as much of `data` as the metric needs."""
    if not items.is_from_rows:
        return ByLookUp(medoids, items.size, items.names)
    metric = "euclidean" if metric is None else metric
    table = items.table or read_input(data, "data", metric, options)
    if read_metric(metric) in FITTED_METRICS:
        return ByMetric(medoids, deepcopy(table), metric, deepcopy(options))
    kept = Table(table.values[medoids], None, table.columns)
    return ByMetric(np.arange(len(medoids)), kept, metric, deepcopy(options))


def nearest_medoids(rule: MedoidRule, new: Any) -> Indices:
    distances = rule.distances(new)
    faulty = np.flatnonzero(~((distances >= 0) & (distances < np.inf)).all(axis=1))
    if len(faulty):
        raise ValueError(
            "Dissimilarities must be finite and not negative, unlike those of "
            f"{listing('row', faulty)} of new."
        )
    labels: Indices = distances.argmin(axis=1)
    return labels
