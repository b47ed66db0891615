"""Maps of items in a few dimensions."""

from fastmva.ordination._biplot import Biplot, CalibratedAxis
from fastmva.ordination._classical import ClassicalScaling, classical_mds
from fastmva.ordination._components import Components, TableComponents
from fastmva.ordination._correspondence import Correspondence, ProfileMap, correspondence
from fastmva.ordination._criteria import Criteria
from fastmva.ordination._multiple import MultipleCorrespondence, multiple_correspondence
from fastmva.ordination._pca import pca, pca_from_covariance
from fastmva.ordination._procrustes import Procrustes, procrustes
from fastmva.ordination._profiles import Profiles

__all__ = [
    "Biplot",
    "CalibratedAxis",
    "ClassicalScaling",
    "Components",
    "Correspondence",
    "Criteria",
    "MultipleCorrespondence",
    "Procrustes",
    "ProfileMap",
    "Profiles",
    "TableComponents",
    "classical_mds",
    "correspondence",
    "multiple_correspondence",
    "pca",
    "pca_from_covariance",
    "procrustes",
]
