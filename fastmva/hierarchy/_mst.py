"""The minimum spanning tree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.results import to_frame
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import hierarchy as native
from fastmva.distance._data import read_data
from fastmva.hierarchy._budget import plan

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class SpanningTree:
    """The result of `mst`.

    Attributes
    ----------
    edges
        The two items of each of the n - 1 edges, the lower number first.
    lengths
        The edges' dissimilarities, ascending.
    names
        The items' names, or None.
    """

    edges: Indices
    lengths: Floats
    names: Names | None = None

    def to_frame(self) -> "pd.DataFrame":
        """A row for each edge: its two items, by name if they have names, and its length."""
        ends = self.edges if self.names is None else self.names[self.edges]
        return to_frame({"from": ends[:, 0], "to": ends[:, 1], "length": self.lengths})

    def __repr__(self) -> str:
        return (
            f"Minimum spanning tree of {len(self.edges) + 1:,} items\n"
            f"total length {self.lengths.sum():.6g}, longest edge {self.lengths.max(initial=0):.6g}"
        )


def mst(data: Any, *, metric: Any = None, **metric_options: Any) -> SpanningTree:
    """The shortest set of edges that connects all the items.

    A dissimilarity of zero is an edge like any other. Beyond the input, memory is O(n).

    Parameters
    ----------
    data
        A table of observations, a condensed matrix or a `Dissimilarity`.
    metric, **metric_options
        As in `linkage`.

    Examples
    --------
    >>> tree = fastmva.mst([[0], [10], [1]])
    >>> tree.edges.tolist(), tree.lengths.tolist()
    ([[0, 2], [1, 2]], [1.0, 9.0])
    """
    is_usual = type(data) is np.ndarray and metric is None and not metric_options
    if is_usual and (found := native.plain_mst(data)):
        return SpanningTree(*found)
    items = read_data(data, metric, metric_options)
    budget = plan(items, f"The spanning tree of {items.size:,} items")
    edges, lengths = np.empty((items.size - 1, 2), np.int64), np.empty(items.size - 1)
    with budget.limit_threads():
        items.run(native.mst, edges, lengths)
    return SpanningTree(edges, lengths, items.names)
