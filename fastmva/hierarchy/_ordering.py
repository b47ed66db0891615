"""The optimal order of a tree's leaves (Bar-Joseph, Gifford and Jaakkola 2001)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats, Indices
from fastmva._native import trees as native
from fastmva.distance._data import Data, read_data
from fastmva.hierarchy._matrix import read_linkage, require_same_items, swap_children


def optimal_leaf_ordering(
    Z: ArrayLike, y: Any, metric: Any = None, **metric_options: Any
) -> Floats:
    """Turn a tree's branches so that the sum of dissimilarities between neighbours is least.

    Parameters
    ----------
    Z
        A linkage matrix or a `Tree`.
    y
        A table, a condensed vector or a `Dissimilarity`.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.

    Returns
    -------
    ndarray
        Z, with the children of some rows exchanged.

    Examples
    --------
    >>> fastmva.hierarchy.optimal_leaf_ordering([[0, 1, 1, 2], [2, 3, 4, 3]], [[0], [1], [5]])
    array([[1., 0., 1., 2.],
           [2., 3., 4., 3.]])
    """
    return order_optimally(read_linkage(Z), read_data(y, metric, metric_options, "y"))


def order_optimally(Z: Floats, data: Data) -> Floats:
    return swap_children(Z, optimal_swaps(Z, data))


def optimal_swaps(Z: Floats, data: Data) -> Indices:
    """1 for each row of Z whose children are to change places, and else 0."""
    require_same_items(Z, data)
    job = f"The optimal order of {data.size:,} leaves"
    require_memory(10 * data.size**2, job, "Keep the tree's own order, or use fewer items.")
    swapped = np.empty(len(Z), np.int64)
    data.run(native.optimal_order, Z, swapped)
    return swapped
