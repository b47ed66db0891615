"""Metric and non-metric multidimensional scaling."""

from fastmva.ordination.scaling._isotonic import IsotonicFit, isotonic_regression
from fastmva.ordination.scaling._mds import metric_mds, nonmetric_mds
from fastmva.ordination.scaling._result import Shepard, StressScaling

__all__ = [
    "IsotonicFit",
    "Shepard",
    "StressScaling",
    "isotonic_regression",
    "metric_mds",
    "nonmetric_mds",
]
