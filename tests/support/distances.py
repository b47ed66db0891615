"""Each metric from its definition, one pair at a time."""

import itertools

import numpy as np
from scipy.spatial import distance
from scipy.stats import rankdata

SCIPY_REAL = [
    "braycurtis",
    "canberra",
    "chebyshev",
    "cityblock",
    "correlation",
    "cosine",
    "euclidean",
    "hamming",
    "jensenshannon",
    "mahalanobis",
    "minkowski",
    "seuclidean",
    "sqeuclidean",
]
SCIPY_BINARY = ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]

COEFFICIENTS = {
    "simple_matching": lambda a, b, c, d: (a + d) / (a + b + c + d),
    "sokal_sneath_1": lambda a, b, c, d: 2 * (a + d) / (2 * (a + d) + b + c),
    "rogers_tanimoto": lambda a, b, c, d: (a + d) / (a + d + 2 * (b + c)),
    "russell_rao": lambda a, b, c, d: a / (a + b + c + d),
    "jaccard": lambda a, b, c, d: a / (a + b + c),
    "dice": lambda a, b, c, d: 2 * a / (2 * a + b + c),
    "sokal_sneath_2": lambda a, b, c, d: a / (a + 2 * (b + c)),
    "ochiai": lambda a, b, c, d: a / np.sqrt((a + b) * (a + c)),
    "phi": lambda a, b, c, d: (a * d - b * c) / np.sqrt((a + b) * (c + d) * (a + c) * (b + d)),
    "yule": lambda a, b, c, d: (a * d - b * c) / (a * d + b * c),
}


def counts(x, y, weights=1):
    x, y = x != 0, y != 0
    return [np.sum(weights * cells) for cells in (x & y, x & ~y, ~x & y, ~x & ~y)]


def each_pair(table, measure):
    return np.array([measure(x, y) for x, y in itertools.combinations(table, 2)])


def by_definition(table, metric):
    """The condensed matrix of any metric on real values."""
    if metric in SCIPY_REAL:
        return distance.pdist(table, metric)
    if metric == "tanimoto":
        return each_pair(table, lambda x, y: 1 - x @ y / (x @ x + y @ y - x @ y))
    if metric == "czekanowski":
        return each_pair(table, lambda x, y: 1 - 2 * np.minimum(x, y).sum() / (x + y).sum())
    if metric == "spearman":
        return distance.pdist(rankdata(table, axis=1), "correlation")
    if metric == "chord":
        return distance.pdist(table / np.linalg.norm(table, axis=1, keepdims=True))
    shares = table / table.sum(axis=1, keepdims=True)
    if metric == "hellinger":
        return distance.pdist(np.sqrt(shares))
    assert metric == "chisquare"
    return distance.pdist(shares, w=table.sum() / table.sum(axis=0))


REAL = [*SCIPY_REAL, "tanimoto", "czekanowski", "spearman", "chord", "hellinger", "chisquare"]


def abundances(rows, columns, density=0.7, seed=0):
    """Values from 0 to 1 that every metric takes: no row or column is empty or constant."""
    rng = np.random.default_rng(seed)
    table = rng.random((rows, columns)) * (rng.random((rows, columns)) < density)
    steps = np.arange(max(rows, columns))
    table[steps % rows, steps % columns] = 1 + rng.random(len(steps))
    return table
