"""Distances and similarities. By a change of import, this replaces `scipy.spatial.distance`."""

from fastmva.distance._condensed import squareform
from fastmva.distance._dissimilarity import Dissimilarity
from fastmva.distance._pairwise import cdist, pdist

__all__ = ["Dissimilarity", "cdist", "pdist", "squareform"]
