"""Silhouette widths (Rousseeuw 1987)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.labels import Labels, read_labels
from fastmva._base.results import format_table, to_frame
from fastmva._base.settings import memory_budget
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import validation as native
from fastmva.distance._data import Data, read_data

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Silhouette:
    """What `silhouette` returns.

    Attributes
    ----------
    widths
        Each item's width, from -1 to 1.
    labels, neighbors
        The label of each item's own cluster, and of the nearest other one.
    mean
        The mean of all widths.
    clusters, sizes, cluster_means
        The distinct labels, and each one's number of items and mean width.
    names
        The items' names, or None.
    """

    widths: Floats
    labels: Names
    neighbors: Names
    mean: float
    clusters: Names
    sizes: Indices
    cluster_means: Floats
    names: Names | None

    def to_frame(self) -> "pd.DataFrame":
        """A row for each item."""
        columns = {"label": self.labels, "neighbor": self.neighbors, "width": self.widths}
        return to_frame(columns, self.names)

    def __repr__(self) -> str:
        cells = np.array([self.sizes, self.cluster_means], dtype=object).T
        return (
            f"Silhouette of {len(self.widths):,} items in {len(self.clusters):,} clusters: "
            f"mean width {self.mean:.4g}\n"
            + format_table(cells, self.clusters, ["size", "mean width"])
        )


def silhouette(data: Any, labels: Any, *, metric: Any = None, **metric_options: Any) -> Silhouette:
    """How much nearer each item is to its own cluster than to the next one.

    An item's width is (b - a) / max(a, b), where a is its mean dissimilarity to the rest of its
    cluster and b the least of its mean dissimilarities to the other clusters. It is 0 for an item
    that is alone in its cluster. No matrix of dissimilarities is made.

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
    >>> fastmva.silhouette([[0], [1], [4], [6]], ["a", "a", "b", "b"])
    Silhouette of 4 items in 2 clusters: mean width 0.6537
      size mean width
    a    2      0.775
    b    2    0.53247
    """
    items = read_data(data, metric, metric_options)
    return silhouettes(items, [read_labels(labels, items.size, items.names)])[0]


def silhouettes(data: Data, partitions: Sequence[Labels]) -> list[Silhouette]:
    """The silhouettes of several partitions, from one pass over the dissimilarities."""
    if any(len(partition.clusters) < 2 for partition in partitions):
        raise ValueError("labels has one cluster, but a silhouette needs at least two.")
    codes = np.array([partition.codes for partition in partitions], dtype=np.int64)
    widths, neighbors = np.empty(codes.shape), np.empty_like(codes)
    data.run(native.silhouettes, codes, memory_budget() / 2, widths, neighbors)
    return list(map(_summarize, partitions, widths, neighbors))


def _summarize(partition: Labels, widths: Floats, neighbors: Indices) -> Silhouette:
    codes, clusters, names = partition
    sizes = np.bincount(codes)
    means = np.bincount(codes, widths) / sizes
    mean = float(widths.mean())
    return Silhouette(
        widths, clusters[codes], clusters[neighbors], mean, clusters, sizes, means, names
    )
