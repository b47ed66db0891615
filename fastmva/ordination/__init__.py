"""Maps of items in a few dimensions."""

from fastmva.ordination._classical import ClassicalScaling, classical_mds
from fastmva.ordination._procrustes import Procrustes, procrustes

__all__ = ["ClassicalScaling", "Procrustes", "classical_mds", "procrustes"]
