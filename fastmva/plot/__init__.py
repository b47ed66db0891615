"""Figures of results. Each is one call, which takes `ax=` and returns the Axes or the Figure."""

from importlib.util import find_spec

if _missing := [name for name in ("matplotlib", "textalloc") if find_spec(name) is None]:
    raise ImportError(
        f"fastmva.plot needs {' and '.join(_missing)}. "
        'Install the plot extra: pip install "fastmva[plot]"'
    )

from fastmva.plot._biplot import biplot
from fastmva.plot._clusters import bic, elbow, silhouette
from fastmva.plot._dendrogram import dendrogram
from fastmva.plot._fit import scree, shepard
from fastmva.plot._heatmap import heatmap
from fastmva.plot._maps import correspondence, ordination, procrustes
from fastmva.plot._pairs import pairs
from fastmva.plot._style import COLORS

__all__ = [
    "COLORS",
    "bic",
    "biplot",
    "correspondence",
    "dendrogram",
    "elbow",
    "heatmap",
    "ordination",
    "pairs",
    "procrustes",
    "scree",
    "shepard",
    "silhouette",
]
