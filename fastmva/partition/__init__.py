"""Clustering into a given number of groups."""

from fastmva.partition._kmeans import kmeans
from fastmva.partition._kmeans_result import KMeansResult
from fastmva.partition._kmedoids import KMedoidsResult, kmedoids

__all__ = ["KMeansResult", "KMedoidsResult", "kmeans", "kmedoids"]
