"""Joins small groups of rows, two at a time, at the least loss of Gaussian likelihood.

This is model-based agglomeration (Fraley 1998, "Algorithms for model-based Gaussian hierarchical
clustering"), begun from groups in place of single rows.
"""

import numpy as np

from fastmva._base.types import Floats, Indices

#: Keeps the scatter of a flat group invertible; the columns have unit variance.
LEAST_VARIANCE = 1e-6
MOST_MOVES = 4


class Merger:
    """The rows have `groups`, which are numbered from 0 and none of which is empty."""

    def __init__(self, values: Floats, groups: Indices) -> None:
        self._groups, self._count, d = groups, groups.max() + 1, values.shape[1]
        # With y = (1, x), the sum of yy' has a determinant of the size times that of the scatter.
        extended = np.column_stack([np.ones(len(values)), values])
        members = (extended[groups == g] for g in range(self._count))
        self._sums = sums = np.array([rows.T @ rows for rows in members])
        within = sums.sum(axis=0) - (sums[:, 0].T / sums[:, 0, 0]) @ sums[:, 0]
        # Each scatter gains that of d typical rows, or a group of few would seem too tight to join.
        self._prior = d * (within / len(values) + np.diag([0] + [LEAST_VARIANCE] * d))
        self._owners: dict[int, Indices] = {}
        self._branches = list(np.eye(self._count, dtype=bool))
        self._agglomerate()

    def cut(self, k: int) -> Indices:
        """Labels for the rows. Early merges were blind to k, so a few branches may change sides."""
        owners = np.unique(self._owners[k], return_inverse=True)[1]
        for _ in range(MOST_MOVES):
            if not self._move_a_branch(owners, k):
                break
        return owners[self._groups]

    def _cost(self, sums: Floats) -> Floats:
        """Minus twice the classification log-likelihood of a cluster, but for a constant."""
        n, d = sums[..., 0, 0], len(self._prior) - 1
        log_scatters = np.linalg.slogdet(sums + self._prior)[1] - np.log(n)
        costs: Floats = n * (log_scatters - d * np.log(n + d) - 2 * np.log(n))
        return costs

    def _agglomerate(self) -> None:
        count, sums, cost = self._count, self._sums.copy(), self._cost
        own, losses, owners = cost(sums), np.full((count, count), np.inf), np.arange(count)
        for a in range(count - 1):
            losses[a, a + 1 :] = cost(sums[a] + sums[a + 1 :]) - own[a] - own[a + 1 :]
        for left in range(count - 1, 1, -1):
            a, b = divmod(int(losses.argmin()), count)
            self._owners[left] = owners = np.where(owners == b, a, owners)
            self._branches.append(owners == a)
            sums[a] += sums[b]
            own[a] += own[b] + losses[a, b]
            is_live = owners == np.arange(count)
            renewed = np.where(is_live, cost(sums[a] + sums) - own[a] - own, np.inf)
            losses[b] = losses[:, b] = np.inf
            losses[:a, a], losses[a, a + 1 :] = renewed[:a], renewed[a + 1 :]

    def _move_a_branch(self, owners: Indices, k: int) -> bool:
        """Makes the move that gains most, and returns whether there was one."""
        branches, clusters = np.array(self._branches), owners == np.arange(k)[:, None]
        homes = owners[branches.argmax(axis=1)]
        is_part = (branches <= clusters[homes]).all(axis=1) & (branches < clusters[homes]).any(
            axis=1
        )
        branches, homes = branches[is_part], homes[is_part]
        parts, wholes = (
            np.einsum("bg,gij->bij", 1.0 * m, self._sums) for m in (branches, clusters)
        )
        own = self._cost(wholes)
        joining = np.array([self._cost(whole + parts) for whole in wholes]) - own[:, None]
        changes = joining + self._cost(wholes[homes] - parts) - own[homes]
        changes[homes, np.arange(len(homes))] = 0
        cluster, branch = divmod(int(changes.argmin()), len(homes))
        owners[branches[branch]] = cluster if changes.min() < 0 else homes[branch]
        return bool(changes.min() < 0)
