"""Kruskal's stress by the book, on SciPy's isotonic regression."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist


def disparities(given, distances, weights, ties):
    """In the order of the pairs. No pair may be missing."""
    if ties is None:
        return given
    if ties == "secondary":
        group = np.unique(given, return_inverse=True)[1]
        totals = np.bincount(group, weights)
        means = np.bincount(group, weights * distances) / totals
        return isotonic_regression(means, weights=totals).x[group]
    order = np.lexsort([distances, given])
    fitted = np.empty(len(given))
    fitted[order] = isotonic_regression(distances[order], weights=weights[order]).x
    return fitted


def squared_residuals(given, points, ties, weights=None):
    """Each pair's part in the squared stress."""
    weights = np.ones(len(given)) if weights is None else weights
    known = ~np.isnan(given) & (weights > 0)
    given, distances, weights = given[known], pdist(points)[known], weights[known]
    parts = np.zeros(len(known))
    parts[known] = weights * (distances - disparities(given, distances, weights, ties)) ** 2
    return parts / (weights @ distances**2)


def stress(given, points, ties, weights=None):
    return np.sqrt(squared_residuals(given, points, ties, weights).sum())
