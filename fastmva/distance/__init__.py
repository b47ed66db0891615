"""Distances and similarities. By a change of import, this replaces `scipy.spatial.distance`."""

from typing import Any as _Any

from fastmva.distance._condensed import squareform
from fastmva.distance._dissimilarity import Dissimilarity
from fastmva.distance._named import dissimilarity, similarity
from fastmva.distance._pairwise import cdist, pdist

__all__ = ["Dissimilarity", "cdist", "dissimilarity", "pdist", "similarity", "squareform"]


def __getattr__(name: str) -> _Any:
    """SciPy's other names: the distances between two vectors, and the checks of matrices."""
    if not name.startswith("_"):
        from scipy.spatial import distance

        if name in distance.__all__:
            return getattr(distance, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
