"""Joins small groups of rows, two at a time, at the least loss of Gaussian likelihood.

This is model-based agglomeration (Fraley 1998, "Algorithms for model-based Gaussian hierarchical
clustering"), begun from groups in place of single rows.
"""

import numpy as np

from fastmva._base.types import Floats, Indices

#: Keeps the scatter of a flat group invertible; the columns have unit variance.
LEAST_VARIANCE = 1e-6


def merge_groups(values: Floats, labels: Indices) -> dict[int, Indices]:
    """For each smaller number of groups, the one that each of the first groups is then in."""
    count, d = labels.max() + 1, values.shape[1]
    # With y = (1, x), the sum of yy' has a determinant of the size times that of the scatter.
    extended = np.column_stack([np.ones(len(values)), values])
    sums = np.array([rows.T @ rows for rows in (extended[labels == g] for g in range(count))])
    sizes = sums[:, 0, 0]
    within = sums.sum(axis=0) - (sums[:, 0].T / sizes) @ sums[:, 0]
    # Each scatter gains that of d typical rows, or a group of few would seem too tight to join.
    prior = d * (within / len(values) + np.diag([0] + [LEAST_VARIANCE] * d))

    def cost(products: Floats) -> Floats:
        n = products[..., 0, 0]
        log_scatters = np.linalg.slogdet(products + prior)[1] - np.log(n)
        costs: Floats = n * (log_scatters - d * np.log(n + d) - 2 * np.log(n))
        return costs

    own, losses = cost(sums), np.full((count, count), np.inf)
    for a in range(count - 1):
        losses[a, a + 1 :] = cost(sums[a] + sums[a + 1 :]) - own[a] - own[a + 1 :]
    owners, found = np.arange(count), {}
    for left in range(count - 1, 1, -1):
        a, b = divmod(int(losses.argmin()), count)
        found[left] = owners = np.where(owners == b, a, owners)
        sums[a] += sums[b]
        own[a] += own[b] + losses[a, b]
        renewed = np.where(owners == np.arange(count), cost(sums[a] + sums) - own[a] - own, np.inf)
        losses[b] = losses[:, b] = np.inf
        losses[:a, a], losses[a, a + 1 :] = renewed[:a], renewed[a + 1 :]
    return found
