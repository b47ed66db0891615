"""The other ways in which SciPy and fastcluster call `linkage`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmva._base.types import Floats
from fastmva.hierarchy._linkage import linkage

#: The option that fastcluster's `extraarg` stands for.
EXTRA_ARGUMENTS = {"minkowski": "p", "seuclidean": "V", "mahalanobis": "VI"}


def _linkage_by(method: str) -> Callable[[Any], Floats]:
    def shorthand(y: Any) -> Floats:
        return linkage(y, method)

    shorthand.__name__ = shorthand.__qualname__ = method
    shorthand.__doc__ = f"""Short for ``linkage(y, "{method}")``.

    Parameters
    ----------
    y
        A table, a condensed vector or a `Dissimilarity`.

    Examples
    --------
    >>> fastmva.hierarchy.{method}([[0, 0], [3, 4]])
    array([[0., 1., 5., 2.]])
    """
    return shorthand


single = _linkage_by("single")
complete = _linkage_by("complete")
average = _linkage_by("average")
weighted = _linkage_by("weighted")
centroid = _linkage_by("centroid")
median = _linkage_by("median")
ward = _linkage_by("ward")


def linkage_vector(
    X: Any, method: str = "single", metric: Any = "euclidean", extraarg: Any = None
) -> Floats:
    """`linkage` of observations, under fastcluster's name and signature.

    Parameters
    ----------
    X
        A table with a row for each item.
    method, metric
        As in `linkage`.
    extraarg
        Minkowski's ``p``, ``V`` for seuclidean or ``VI`` for mahalanobis.

    Examples
    --------
    >>> fastmva.hierarchy.linkage_vector([[0, 0], [3, 4]], metric="minkowski", extraarg=1)
    array([[0., 1., 7., 2.]])
    """
    if np.ndim(X) != 2:
        raise ValueError(f"X must be a 2-D table of observations, but has shape {np.shape(X)}.")
    if extraarg is not None and metric not in EXTRA_ARGUMENTS:
        raise TypeError(f"The {metric} metric takes no extraarg.")
    options: dict[str, Any] = {} if extraarg is None else {EXTRA_ARGUMENTS[metric]: extraarg}
    return linkage(X, method, metric, **options)


def fclusterdata(
    X: Any,
    t: float,
    criterion: Any = "inconsistent",
    metric: Any = "euclidean",
    depth: int = 2,
    method: str = "single",
    R: ArrayLike | None = None,
) -> NDArray[np.int32]:
    """`linkage` of observations, cut by SciPy's `fcluster`. Its labels start at 1.

    Parameters
    ----------
    X
        A table with a row for each item.
    t, criterion, depth, R
        As in `fcluster`.
    metric, method
        As in `linkage`.

    Examples
    --------
    >>> fastmva.hierarchy.fclusterdata([[0], [1], [5]], 2, "distance")
    array([1, 1, 2], dtype=int32)
    """
    from scipy.cluster.hierarchy import fcluster

    if np.ndim(X) != 2:
        raise TypeError(f"X must be a 2-D table of observations, but has shape {np.shape(X)}.")
    statistics = None if R is None else np.asarray(R, np.float64)
    return fcluster(linkage(X, method, metric), t, criterion, depth, statistics)
