"""The textbook algorithms for k-means, and the conditions at which k-means and PAM stop."""

import numpy as np
from scipy.spatial.distance import cdist


def blobs(rows, columns, count, spread=2.0, seed=0):
    rng = np.random.default_rng(seed)
    centres = spread * rng.normal(size=(count, columns))
    return centres[rng.integers(count, size=rows)] + rng.normal(size=(rows, columns))


def means(X, labels, weights=None):
    weights = np.ones(len(X)) if weights is None else weights
    members = (labels == j for j in range(labels.max() + 1))
    return np.array([np.average(X[rows], axis=0, weights=weights[rows]) for rows in members])


def nearest(X, centres):
    return cdist(X, centres, "sqeuclidean").argmin(axis=1)


def plain_lloyd(X, centres):
    """The labels, and the number of passes."""
    labels, passes = nearest(X, centres), 2
    while not np.array_equal(labels, moved := nearest(X, means(X, labels))):
        labels, passes = moved, passes + 1
    return labels, passes


def plain_macqueen(X, centres):
    labels = nearest(X, centres)
    centres, before = means(X, labels), None
    while not np.array_equal(labels, before):
        before = labels.copy()
        for i, row in enumerate(X):
            old, labels[i] = labels[i], ((centres - row) ** 2).sum(axis=1).argmin()
            for j in {old, labels[i]} if old != labels[i] else ():
                centres[j] = X[labels == j].mean(axis=0)
    return labels


def best_transfer_ratio(X, labels, weights=None):
    """The least that a transfer adds to the sum of squares, over what it takes away."""
    weights = np.ones(len(X)) if weights is None else weights
    totals = np.bincount(labels, weights)
    squared = cdist(X, means(X, labels, weights), "sqeuclidean")
    rows = np.flatnonzero(np.bincount(labels)[labels] > 1)
    own = labels[rows]
    taken = squared[rows, own] * totals[own] / (totals[own] - weights[rows])
    added = squared * totals / (totals + weights[:, None])
    added[rows, own] = np.inf
    return (added[rows].min(axis=1)[taken > 0] / taken[taken > 0]).min()


def best_swap_loss(square, medoids):
    """The least loss after one medoid is swapped for any item."""
    others = (np.delete(medoids, j) for j in range(len(medoids)))
    kept = (square[rest].min(axis=0, initial=np.inf) for rest in others)
    return min(np.minimum(square, distances).sum(axis=1).min() for distances in kept)
