"""Trees from data: from the bottom up, and from the top down."""

from typing import Any

import numpy as np

from fastmva._base.names import read_names
from fastmva._base.settings import memory_budget
from fastmva._native import trees as native
from fastmva._native.distance import Source
from fastmva.distance._condensed import count_pairs
from fastmva.distance._data import Data, read_data
from fastmva.hierarchy._agglomerate import agglomerate, read_method
from fastmva.hierarchy._tree import Tree

#: `diana` reads each pair several times. From this many columns, storing them costs less.
WIDE_TABLE = 48


def hclust(
    data: Any,
    method: str = "average",
    *,
    beta: float | None = None,
    up_to: float | None = None,
    metric: Any = None,
    names: Any = None,
    algorithm: str = "auto",
    **metric_options: Any,
) -> Tree:
    """Cluster by merging the two nearest clusters, over and over.

    Parameters
    ----------
    data
        A table, a condensed vector or a `Dissimilarity`.
    method
        Any method of `linkage`, or ``"flexible"`` (Lance and Williams 1967).
    beta
        The flexible method's parameter, -0.25 by default.
    up_to
        Makes only the merges up to this height, and gives a partial tree.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.
    names
        The items' names, in place of those that `data` has.
    algorithm
        As in `linkage`.

    Examples
    --------
    >>> tree = fastmva.hclust([[0], [1], [5], [7]])
    >>> tree
    Tree of 4 items (average): heights from 1 to 5.5
    >>> tree.cut(2)
    array([0, 0, 1, 1])
    """
    method = read_method(method)
    items = _read_named(data, metric, metric_options, names)
    Z = agglomerate(items, method, algorithm=algorithm, beta=beta, up_to=up_to)
    measure = _measure(items, metric, metric_options)
    return Tree(Z, items.names, method=method, size=items.size, up_to=up_to, **measure)


def diana(data: Any, *, metric: Any = None, names: Any = None, **metric_options: Any) -> Tree:
    """Cluster by splitting, as Kaufman and Rousseeuw (1990) do. Heights are diameters.

    The item farthest, on average, from the rest of its cluster starts a splinter group. Others
    follow one at a time, for as long as any is nearer to that group, on average, than to the rest.

    Parameters
    ----------
    data
        A table, a condensed vector or a `Dissimilarity`.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.
    names
        The items' names, in place of those that `data` has.

    Examples
    --------
    >>> fastmva.diana([[0], [1], [5], [7]], names=list("abcd")).to_newick()
    '((a:1,b:1):6,(c:2,d:2):5);'
    """
    items = _read_named(data, metric, metric_options, names)
    measure = _measure(items, metric, metric_options)
    is_wide = items.source.metric is not None and items.source.values.shape[1] >= WIDE_TABLE
    if is_wide and 8 * count_pairs(items.size) <= memory_budget() / 2:
        items = Data(Source(items.condensed(), items.size), items.argument, items.names)
    Z = np.empty((items.size - 1, 4))
    items.run(native.diana, Z)
    return Tree(Z, items.names, method="diana", **measure)


def _measure(items: Data, metric: Any, options: dict[str, Any]) -> dict[str, Any]:
    return {"metric": metric, "metric_options": options} if items.is_from_rows else {}


def _read_named(data: Any, metric: Any, options: dict[str, Any], names: Any) -> Data:
    if options.keys() & {"k", "n_clusters"} and not callable(metric):
        raise TypeError(
            "A tree holds every number of clusters. Build it, and then use its .cut(k)."
        )
    items = read_data(data, metric, options)
    if names is not None:
        items.names = read_names(names, items.size)
    return items
