"""Textbook ordinations, and comparisons that allow for the sign of an axis."""

import numpy as np
from numpy.testing import assert_allclose


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def assert_same_axes(ours, theirs, tolerance=1e-9):
    """Equal but for the sign of each column, to a share of that column's largest entry."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    assert ours.shape == theirs.shape
    sizes = np.abs(theirs).max(axis=0)
    ours, theirs = ours / sizes, theirs / sizes
    assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, rtol=0, atol=tolerance)


def assert_sign_rule(points):
    for axis in points.T:
        assert axis[np.abs(axis) >= (1 - 1e-8) * np.abs(axis).max()][0] > 0


def doubly_centred(square):
    products = -0.5 * square**2
    return products - products.mean(axis=0) - products.mean(axis=1)[:, None] + products.mean()


def naive_classical(square, k):
    """All eigenvalues, and the points on k axes."""
    values, vectors = np.linalg.eigh(doubly_centred(square))
    return values[::-1], vectors[:, ::-1][:, :k] * np.sqrt(values[::-1][:k])


def naive_components(table, k):
    """Standard deviations, loadings and scores."""
    left, values, right = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
    return values[:k] / np.sqrt(len(table) - 1), right[:k].T, left[:, :k] * values[:k]


def naive_correspondence(counts, k):
    """All inertias, and the principal coordinates of rows and of columns."""
    shares = counts / counts.sum()
    rows, columns = shares.sum(axis=1, keepdims=True), shares.sum(axis=0, keepdims=True)
    residuals = (shares - rows * columns) / np.sqrt(rows * columns)
    left, values, right = np.linalg.svd(residuals, full_matrices=False)
    return (
        values**2,
        left[:, :k] * values[:k] / np.sqrt(rows),
        right[:k].T * values[:k] / np.sqrt(columns.T),
    )
