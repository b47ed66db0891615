"""The partitions from which EM starts."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fastmva._base.labels import by_first_appearance
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices
from fastmva.hierarchy import Tree, hclust
from fastmva.partition._kmeans_fit import Start, fit_kmeans
from fastmva.partition._starts import TooFewDistinctError
from fastmva.partition.mixtures._merging import Merger
from fastmva.partition.mixtures._models import Model
from fastmva.partition.mixtures._rows import Rows

#: k-means of the standardised table sees this many rows, so as to find small groups.
SAMPLE_ROWS = 20_000
#: The fewest and the most rows that Ward's clustering and the other starts see.
TREE_ROWS, OTHER_ROWS = (300, 2_000), (1_000, SAMPLE_ROWS)
KMEANS_RUNS = 3
#: EM carries on from where k-means stops, so k-means need not converge.
KMEANS_PASSES = 20
#: Merging takes a determinant for each pair of groups.
MOST_GROUPS_TO_MERGE, MOST_COLUMNS_TO_MERGE = 64, 100
#: Tails are heavy if the kurtosis is this many times a Gaussian's.
HEAVY_TAILS = 1.5
#: Views are rounded to this, so that a change of units cannot break their ties another way.
GRID = 2.0**-26
#: Directions with a smaller share of the largest variance are noise, and are not whitened.
LEAST_VARIANCE = 1e-12


class Starts:
    """Labels for the rows of `sample`, of which -1 leaves a row out."""

    def __init__(
        self, rows: Rows, grid: list[tuple[Model, int]], rng: "np.random.Generator"
    ) -> None:
        count, d = rows.values.shape
        self._most = max(k for _, k in grid)
        # The starts may cost a share of what EM will, but must have rows enough for each group.
        work, least = count * sum(k for _, k in grid), 5 * self._most * (d + 1)
        self._tree_rows = _clip(max(2 * math.isqrt(work), least), *TREE_ROWS)
        self._other_rows = max(_clip(max(work // 12, 4 * least), *OTHER_ROWS), 10 * self._most)
        self.sample = rows
        if count > self._tree_rows:
            size = min(count, max(SAMPLE_ROWS, self._other_rows))
            self.sample = rows.take(rng.choice(count, size, replace=False))
        self._seeds = rng.integers(2**63, size=KMEANS_RUNS)
        self._found: dict[tuple[int, bool], list[Indices]] = {}

    def __call__(self, model: Model, k: int) -> list[Indices]:
        """The distinct starts for a candidate. Only spherical models see the columns' units."""
        key = k, model.is_spherical
        if key not in self._found:
            distinct = {labels.tobytes(): labels for labels in self._make(*key)}.values()
            self._found[key] = [self._padded(labels) for labels in distinct]
        return self._found[key]

    def _make(self, k: int, in_units: bool) -> Iterator[Indices]:
        """Labels for the first rows of the sample."""
        if k == 1:
            yield np.zeros(len(self.sample.values), np.int64)
        elif in_units:
            yield from self(Model("VVV"), k)
            yield from self._kmeans(self._centred, k, KMEANS_RUNS)
        else:
            for view, tree in zip(self._views, self._trees, strict=True):
                yield from self._kmeans(view, k, KMEANS_RUNS)
                if k <= len(view[: self._tree_rows]):
                    yield by_first_appearance(tree.cut(k))
            for merger in self._mergers:
                yield by_first_appearance(merger.cut(k))
            if self._ranks_by_radius is not None:
                yield self._ranks_by_radius * k // len(self._ranks_by_radius)

    def _padded(self, labels: Indices) -> Indices:
        lacking = len(self.sample.values) - len(labels)
        return np.concatenate([labels, np.full(lacking, -1)]) if lacking else labels

    def _mean(self, values: Floats) -> Floats:
        weights = np.ones(len(values)) if self.sample.weights is None else self.sample.weights
        means: Floats = np.einsum("i,ij->j", weights, values) / weights.sum()
        return means

    def _weights_of(self, view: Floats) -> Floats | None:
        return None if self.sample.weights is None else self.sample.weights[: len(view)]

    def _kmeans(self, view: Floats, k: int, runs: int) -> list[Indices]:
        """One partition, or none if there are too few distinct rows."""
        try:
            fit = fit_kmeans(
                Table(view),
                k,
                Start(),
                self._seeds[:runs],
                # Transfers are dear, and matter only to small groups.
                algorithm="hartigan" if len(view) < OTHER_ROWS[0] else "lloyd",
                weights=self._weights_of(view),
                max_iter=KMEANS_PASSES,
            )
        except TooFewDistinctError:
            return []
        return [by_first_appearance(fit.labels)]

    @cached_property
    def _mergers(self) -> list[Merger]:
        """More groups than are wanted, and how they merge. In one column, Ward does as well."""
        view, count = self._views[0][: self._other_rows], 2 * self._most + 2
        size, d = view.shape
        most = min(MOST_GROUPS_TO_MERGE, size // (d + 1))
        if count > most or not 1 < d <= MOST_COLUMNS_TO_MERGE:
            return []
        return [Merger(view, groups) for groups in self._kmeans(view, count, 1)]

    @cached_property
    def _ranks_by_radius(self) -> Indices | None:
        """Heavy tails are fitted by components that lie one within another, so start from shells.

        Other starts give the farthest rows groups of their own, which collapse.
        """
        view = self._views[-1]
        squares = np.einsum("ij,ij->i", view, view)
        mean = squares.mean()
        if not np.mean(squares**2) > HEAVY_TAILS * mean * (mean + 2):
            return None
        # Means and deviations are those of the tails.
        rows = self._views[0][: len(view)]
        offsets = np.abs(rows - np.median(rows, axis=0))
        offsets /= np.maximum(offsets.mean(axis=0), GRID)
        ranks: Indices = np.einsum("ij,ij->i", offsets, offsets).argsort(kind="stable").argsort()
        return ranks

    @cached_property
    def _centred(self) -> Floats:
        return self.sample.values - self._mean(self.sample.values)

    @cached_property
    def _views(self) -> list[Floats]:
        """The sample standardised, and its first rows whitened too."""
        deviations = np.sqrt(self._mean(self._centred**2))
        standardised = _on_grid(self._centred / np.where(deviations > 0, deviations, 1))
        first = standardised[: self._other_rows]
        count, d = first.shape
        if not 1 < d < count or (first == first[0]).all():
            return [standardised]
        variances, axes = np.linalg.eigh(
            np.cov(first.T, aweights=self._weights_of(first), bias=True)
        )
        real = variances > LEAST_VARIANCE * variances[-1]
        # The symmetric root, unlike the axes, has no arbitrary signs.
        whitener = axes[:, real] / np.sqrt(variances[real]) @ axes[:, real].T
        return [standardised, _on_grid(first @ whitener)]

    @cached_property
    def _trees(self) -> list[Tree]:
        return [hclust(view[: self._tree_rows], "ward", metric="euclidean") for view in self._views]


def _on_grid(values: Floats) -> Floats:
    return np.rint(values / GRID) * GRID


def _clip(count: int, least: int, most: int) -> int:
    return min(max(count, least), most)
