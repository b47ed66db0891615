"""Flat clusters from a tree."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats, Indices
from fastmva._native import trees as native
from fastmva.hierarchy._matrix import read_linkage


def cut_tree(
    Z: ArrayLike, n_clusters: ArrayLike | None = None, height: ArrayLike | None = None
) -> Indices:
    """Cut a tree in several places, as SciPy's `cut_tree` does.

    Parameters
    ----------
    Z
        A linkage matrix or a `Tree`.
    n_clusters
        One or more numbers of clusters.
    height
        One or more heights. Unlike `Tree.cut` and `fcluster`, this leaves out a merge at exactly
        that height.

    Returns
    -------
    ndarray
        A column of labels for each cut, numbered from 0 by first appearance. With neither
        argument, there is one for each number of clusters from n down to 1.

    Examples
    --------
    >>> Z = [[0, 2, 1, 2], [1, 3, 4, 3]]
    >>> fastmva.hierarchy.cut_tree(Z, n_clusters=[2, 3]).T
    array([[0, 1, 0],
           [0, 1, 2]])
    """
    Z = read_linkage(Z)
    size = len(Z) + 1
    if height is not None:
        if n_clusters is not None:
            raise ValueError("Give either n_clusters or height, not both.")
        return cut_at_heights(Z, size, np.nextafter(read_heights(height), -np.inf))
    counts = np.arange(size, 0, -1) if n_clusters is None else n_clusters
    ranks = np.empty(len(Z))
    native.ranks(Z, ranks)
    return cut_into(Z, size, read_cluster_counts(counts, "n_clusters", size), ranks)


def cut_into(Z: Floats, size: int, counts: Floats, ranks: Floats) -> Indices:
    """A column of labels for each count of clusters, making the merges in order of rank."""
    return _cut(Z, size, ranks, size - 1 - counts)


def cut_at_heights(Z: Floats, size: int, heights: Floats) -> Indices:
    """A column of labels for each height, from the subtrees that lie wholly at or below it."""
    peaks = np.empty(len(Z))
    native.peaks(Z, size, peaks)
    return _cut(Z, size, peaks, heights)


def read_cluster_counts(counts: Any, argument: str, size: int) -> Floats:
    values = _read_numbers(counts, argument)
    wrong = values[(values < 1) | (values > size) | (values != np.floor(values))]
    if len(wrong):
        raise ValueError(f"{argument} must be a whole number from 1 to {size:,}, not {wrong[0]:g}.")
    return values


def read_heights(heights: Any) -> Floats:
    values = _read_numbers(heights, "height")
    if np.isnan(values).any():
        raise ValueError("height must be a number, not NaN.")
    return values


def _read_numbers(numbers: Any, argument: str) -> Floats:
    values = np.asarray(numbers)
    if values.dtype.kind not in "iuf" or values.ndim > 1:
        raise TypeError(f"{argument} must be a number or a sequence of them, not {numbers!r}.")
    return values.astype(np.float64).reshape(-1)


def _cut(Z: Floats, size: int, keys: Floats, limits: Floats) -> Indices:
    job = f"Cutting {size:,} leaves {len(limits):,} times"
    require_memory(8 * size * len(limits), job, "Ask for fewer cuts.", budgeted=False)
    labels = np.empty((len(limits), size), np.int64)
    native.cut(Z, size, keys, limits, labels)
    return labels.T
