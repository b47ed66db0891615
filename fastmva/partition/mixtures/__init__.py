"""Model-based clustering by Gaussian mixtures."""

from fastmva.partition.mixtures._candidates import Candidates
from fastmva.partition.mixtures._mixture import mixture
from fastmva.partition.mixtures._result import Mixture

__all__ = ["Candidates", "Mixture", "mixture"]
