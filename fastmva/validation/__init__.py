"""How good a clustering is."""

from fastmva.validation._compare import LabelComparison, compare_labels
from fastmva.validation._medoids import Medoids, medoids
from fastmva.validation._silhouette import Silhouette, silhouette

__all__ = ["LabelComparison", "Medoids", "Silhouette", "compare_labels", "medoids", "silhouette"]
