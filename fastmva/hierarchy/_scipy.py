"""SciPy's other names: those that are forwarded to it, and one that it gets wrong."""

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.labels import by_first_appearance, read_labels

FORWARDED = frozenset(
    {
        "ClusterNode",
        "ClusterWarning",
        "DisjointSet",
        "correspond",
        "fcluster",
        "from_mlab_linkage",
        "inconsistent",
        "is_monotonic",
        "is_valid_im",
        "is_valid_linkage",
        "leaders",
        "leaves_list",
        "maxRstat",
        "maxdists",
        "maxinconsts",
        "num_obs_linkage",
        "to_mlab_linkage",
        "to_tree",
    }
)


def is_isomorphic(T1: ArrayLike, T2: ArrayLike) -> bool:
    """Whether two sets of labels are the same partition.

    Parameters
    ----------
    T1, T2
        Each item's cluster.

    Examples
    --------
    >>> fastmva.hierarchy.is_isomorphic([1, 1, 2], [7, 7, 3])
    True
    >>> fastmva.hierarchy.is_isomorphic([1, 2, 3, 4], [1, 2, 1, 2])
    False
    """
    if np.shape(T1) == np.shape(T2) == (0,):
        return True
    first = read_labels(T1, argument="T1").codes
    second = read_labels(T2, len(first), argument="T2").codes
    return np.array_equal(by_first_appearance(first), by_first_appearance(second))
