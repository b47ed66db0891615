"""How faithfully a tree's heights keep the dissimilarities."""

import math
import warnings
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats
from fastmva._native import trees as native
from fastmva.distance._condensed import count_pairs
from fastmva.distance._data import Data, read_data
from fastmva.distance._dissimilarity import Dissimilarity
from fastmva.hierarchy._matrix import read_linkage, require_finite_heights, require_same_items


@overload
def cophenet(Z: ArrayLike, Y: None = None) -> Floats: ...
@overload
def cophenet(Z: ArrayLike, Y: ArrayLike | Dissimilarity) -> tuple[np.float64, Floats]: ...
def cophenet(Z: ArrayLike, Y: Any = None) -> Floats | tuple[np.float64, Floats]:
    """The height at which each pair of leaves first shares a cluster, as a condensed matrix.

    For the correlation alone, `Tree.cophenetic_correlation` needs no matrix.

    Parameters
    ----------
    Z
        A linkage matrix or a `Tree`.
    Y
        Condensed dissimilarities. If given, the result is their correlation with the heights,
        and then the heights.

    Examples
    --------
    >>> fastmva.hierarchy.cophenet([[0, 2, 1, 2], [1, 3, 4, 3]])
    array([4., 1., 4.])
    """
    Z = read_linkage(Z)
    if Y is None:
        return _heights(Z)
    if not isinstance(Y, Dissimilarity) and np.ndim(Y) != 1:
        raise ValueError(f"Y must be a condensed matrix, but has shape {np.shape(Y)}.")
    return np.float64(correlate(Z, read_data(Y, None, {}, "Y"))), _heights(Z)


def correlate(Z: Floats, data: Data) -> float:
    require_same_items(Z, data)
    require_finite_heights(Z, "The cophenetic correlation")
    correlation = data.run(native.cophenetic_correlation, Z)
    if math.isnan(correlation):
        message = (
            "The cophenetic correlation is undefined: all heights or dissimilarities are equal."
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return correlation


def _heights(Z: Floats) -> Floats:
    pairs = count_pairs(len(Z) + 1)
    remedy = "Tree.cophenetic_correlation needs no matrix."
    require_memory(8 * pairs, "The cophenetic matrix", remedy, budgeted=False)
    heights = np.empty(pairs)
    native.cophenet(Z, heights)
    return heights
