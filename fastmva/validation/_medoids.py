"""What stands for each cluster of a partition: its medoid and its mean."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.labels import read_labels
from fastmva._base.results import format_table, to_frame
from fastmva._base.settings import memory_budget
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import validation as native
from fastmva.distance._data import read_data

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Medoids:
    """What `medoids` returns. ``np.asarray`` of it gives the medoids.

    Attributes
    ----------
    clusters, sizes
        The distinct labels, and each one's number of items.
    medoids
        The position of each cluster's medoid among the items.
    sums
        Each medoid's sum of dissimilarities to its cluster.
    means
        Each cluster's mean of each column, in the table's own units; None unless `data` is a
        dense table of numbers and the metric is given by name.
    names, columns
        The names of all the items and of the columns, or None.
    """

    clusters: Names
    sizes: Indices
    medoids: Indices
    sums: Floats
    means: Floats | None
    names: Names | None
    columns: Names | None

    @property
    def loss(self) -> float:
        """The sum of the items' dissimilarities to their medoids."""
        return float(self.sums.sum())

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cluster: its size, its medoid's name and its means."""
        import pandas as pd

        means = pd.DataFrame(self.means, self.clusters, self.columns)
        return pd.concat([to_frame(self._summary(), self.clusters), means], axis=1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Indices:
        return np.array(self.medoids, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        summary = self._summary()
        cells = np.array(list(summary.values()), dtype=object).T
        table = format_table(cells, self.clusters, list(summary))
        return f"Medoids of {len(self.clusters):,} clusters: loss {self.loss:.6g}\n{table}"

    def _summary(self) -> dict[str, Names]:
        named = self.medoids if self.names is None else self.names[self.medoids]
        return {"size": self.sizes, "medoid": named}


def medoids(data: Any, labels: Any, *, metric: Any = None, **metric_options: Any) -> Medoids:
    """Each cluster's most central item, and its means.

    A medoid has the least sum of dissimilarities to its cluster; of equals, it is the first.

    Parameters
    ----------
    data
        A table, a condensed vector or a `Dissimilarity`.
    labels
        Each item's cluster, of any type. A Series is matched to the items by name.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.

    Examples
    --------
    >>> found = fastmva.medoids([[0], [1], [5], [20], [30]], [0, 0, 0, 1, 1])
    >>> found.medoids, found.means.ravel()
    (array([1, 3]), array([ 2., 25.]))
    """
    items = read_data(data, metric, metric_options)
    codes, clusters, names = read_labels(labels, items.size, items.names)
    sums = np.empty(items.size)
    items.run(native.sums_within, codes, memory_budget() / 2, sums)
    sizes = np.bincount(codes)
    order = np.lexsort((sums, codes))
    central = order[np.cumsum(sizes) - sizes]
    means = columns = None
    if (table := items.table) is not None:
        means = _group_means(table.values[order].astype(np.float64, copy=False), sizes)
        columns = table.columns
    return Medoids(clusters, sizes, central, sums[central], means, names, columns)


def _group_means(grouped: Floats, sizes: Indices) -> Floats:
    """Of runs of rows, which it overwrites, leaving out NaN.

    It sums offsets from each run's first row, to keep their digits.
    """
    starts = np.cumsum(sizes) - sizes
    origins = np.nan_to_num(grouped[starts])
    grouped -= np.repeat(origins, sizes, axis=0)
    counts = sizes[:, None]
    if (missing := np.isnan(grouped)).any():
        grouped[missing] = 0
        counts = counts - np.add.reduceat(missing, starts)
    means: Floats = origins + np.add.reduceat(grouped, starts) / np.where(counts, counts, np.nan)
    return means
