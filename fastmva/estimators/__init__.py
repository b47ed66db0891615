"""Estimators for scikit-learn, with its names for parameters and attributes."""

from importlib.util import find_spec as _find_spec

if _find_spec("sklearn") is None:
    raise ImportError("fastmva.estimators needs scikit-learn: pip install 'fastmva[sklearn]'")

from fastmva.estimators._agglomerative import AgglomerativeClustering
from fastmva.estimators._kmeans import KMeans
from fastmva.estimators._kmedoids import KMedoids
from fastmva.estimators._mds import MDS
from fastmva.estimators._mixture import GaussianMixture

__all__ = ["MDS", "AgglomerativeClustering", "GaussianMixture", "KMeans", "KMedoids"]
