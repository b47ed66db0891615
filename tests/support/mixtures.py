"""Gaussian mixtures written plainly, and tables to fit them to."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

MODELS = "EII VII EEI VEI EVI VVI EEE VEE EVE VVE EEV VEV EVV VVV".split()  # noqa: SIM905


def clouds(n, d, k, separation=2.0, seed=0):
    """Rows from k Gaussians that differ in every way, and their labels."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % k
    rows = rng.normal(size=(n, d))
    for g in range(k):
        shear = np.eye(d) + rng.normal(size=(d, d)) / (3 * np.sqrt(d))
        rows[labels == g] = rows[labels == g] @ shear + separation * rng.normal(size=d)
    return rows, labels


def log_joint(rows, proportions, means, covariances):
    """log(proportion x density), for each row and component."""
    parts = zip(proportions, means, covariances, strict=True)
    return np.column_stack(
        [np.log(p) + multivariate_normal(m, c).logpdf(rows) for p, m, c in parts]
    )


def log_joint_of(fit, rows):
    return log_joint(rows, fit.proportions, fit.means, fit.covariances)


def plain_em(rows, labels, model, iterations):
    """The log-likelihood, means and covariances under VII, VVI, EEE or VVV."""
    n, d = rows.shape
    memberships = np.eye(labels.max() + 1)[labels]
    for _ in range(iterations):
        sizes = memberships.sum(axis=0)
        means = memberships.T @ rows / sizes[:, None]
        own = [np.cov(rows.T, aweights=z, bias=True).reshape(d, d) for z in memberships.T]
        covariances = {
            "VII": [np.eye(d) * np.trace(c) / d for c in own],
            "VVI": [np.diag(np.diag(c)) for c in own],
            "EEE": [np.average(own, axis=0, weights=sizes)] * len(own),
            "VVV": own,
        }[model]
        joint = log_joint(rows, sizes / n, means, covariances)
        densities = logsumexp(joint, axis=1, keepdims=True)
        memberships = np.exp(joint - densities)
    return densities.sum(), means, np.array(covariances)
