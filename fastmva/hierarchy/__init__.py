"""Hierarchical clustering. By a change of import, this replaces `scipy.cluster.hierarchy`."""

from importlib import import_module
from typing import Any

from fastmva.hierarchy._cophenetic import cophenet as cophenet
from fastmva.hierarchy._cuts import cut_tree as cut_tree
from fastmva.hierarchy._dendrogram import dendrogram as dendrogram
from fastmva.hierarchy._dendrogram import set_link_color_palette as set_link_color_palette
from fastmva.hierarchy._hclust import diana, hclust
from fastmva.hierarchy._linkage import linkage
from fastmva.hierarchy._mst import SpanningTree, mst
from fastmva.hierarchy._ordering import optimal_leaf_ordering as optimal_leaf_ordering
from fastmva.hierarchy._scipy import FORWARDED as _FORWARDED
from fastmva.hierarchy._scipy import is_isomorphic as is_isomorphic
from fastmva.hierarchy._shorthands import average as average
from fastmva.hierarchy._shorthands import centroid as centroid
from fastmva.hierarchy._shorthands import complete as complete
from fastmva.hierarchy._shorthands import fclusterdata as fclusterdata
from fastmva.hierarchy._shorthands import linkage_vector as linkage_vector
from fastmva.hierarchy._shorthands import median as median
from fastmva.hierarchy._shorthands import single as single
from fastmva.hierarchy._shorthands import ward as ward
from fastmva.hierarchy._shorthands import weighted as weighted
from fastmva.hierarchy._tree import Tree

# These are also at the top of the package. The names that only mirror SciPy's stay here.
__all__ = ["SpanningTree", "Tree", "diana", "hclust", "linkage", "mst"]


def __getattr__(name: str) -> Any:
    if name not in _FORWARDED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("scipy.cluster.hierarchy"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_FORWARDED})
