"""Fast, exact distances, clustering and ordination."""

import importlib
from typing import TYPE_CHECKING

from fastmva._about import show_config
from fastmva._base.settings import config
from fastmva._base.version import VERSION as __version__
from fastmva.distance import Dissimilarity, cdist, dissimilarity, pdist, similarity, squareform
from fastmva.hierarchy import SpanningTree, Tree, diana, hclust, linkage, mst
from fastmva.ordination import (
    Biplot,
    CalibratedAxis,
    ClassicalScaling,
    Components,
    Correspondence,
    Criteria,
    MultipleCorrespondence,
    Procrustes,
    ProfileMap,
    Profiles,
    TableComponents,
    classical_mds,
    correspondence,
    multiple_correspondence,
    pca,
    pca_from_covariance,
    procrustes,
)
from fastmva.ordination.scaling import (
    IsotonicFit,
    Shepard,
    StressScaling,
    isotonic_regression,
    metric_mds,
    nonmetric_mds,
)
from fastmva.partition import KMeansResult, KMedoidsResult, kmeans, kmedoids
from fastmva.partition.mixtures import Candidates, Mixture, mixture
from fastmva.validation import (
    LabelComparison,
    Medoids,
    Silhouette,
    compare_labels,
    medoids,
    silhouette,
)
from fastmva.validation.selection import KChoice, Stability, choose_k, stability

__all__ = [
    "Biplot",
    "CalibratedAxis",
    "Candidates",
    "ClassicalScaling",
    "Components",
    "Correspondence",
    "Criteria",
    "Dissimilarity",
    "IsotonicFit",
    "KChoice",
    "KMeansResult",
    "KMedoidsResult",
    "LabelComparison",
    "Medoids",
    "Mixture",
    "MultipleCorrespondence",
    "Procrustes",
    "ProfileMap",
    "Profiles",
    "Shepard",
    "Silhouette",
    "SpanningTree",
    "Stability",
    "StressScaling",
    "TableComponents",
    "Tree",
    "__version__",
    "cdist",
    "choose_k",
    "classical_mds",
    "compare_labels",
    "config",
    "correspondence",
    "diana",
    "dissimilarity",
    "hclust",
    "isotonic_regression",
    "kmeans",
    "kmedoids",
    "linkage",
    "medoids",
    "metric_mds",
    "mixture",
    "mst",
    "multiple_correspondence",
    "nonmetric_mds",
    "pca",
    "pca_from_covariance",
    "pdist",
    "procrustes",
    "show_config",
    "silhouette",
    "similarity",
    "squareform",
    "stability",
]

if TYPE_CHECKING:
    from fastmva import estimators as estimators
    from fastmva import plot as plot
else:

    def __getattr__(name: str) -> object:
        """The optional extras, which load scikit-learn and matplotlib."""
        if name in ("estimators", "plot"):
            return importlib.import_module(f"fastmva.{name}")
        raise AttributeError(f"module 'fastmva' has no attribute {name!r}")
