"""The partitions from which EM starts."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fastmva._base.labels import by_first_appearance
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices
from fastmva.hierarchy import Tree, hclust
from fastmva.partition._kmeans import Start, _fit
from fastmva.partition.mixtures._models import Model
from fastmva.partition.mixtures._rows import Rows

KMEANS_ROWS = 20_000
KMEANS_RUNS = 3
#: EM carries on from where k-means stops, so k-means need not converge.
KMEANS_PASSES = 20
TREE_ROWS = 2_000
#: Views are rounded to this, so that a change of units cannot break their ties another way.
GRID = 2.0**-26
#: Directions with a smaller share of the largest variance are noise, and are not whitened.
LEAST_VARIANCE = 1e-12


class Starts:
    """Labels for the rows of `sample`, of which -1 leaves a row out."""

    def __init__(self, rows: Rows, ks: list[int], rng: "np.random.Generator") -> None:
        self.sample = rows
        count = len(rows.values)
        if count > TREE_ROWS:
            size = min(count, max(KMEANS_ROWS, 10 * max(ks)))
            self.sample = rows.take(rng.choice(count, size, replace=False))
        self._seeds = rng.integers(2**63, size=KMEANS_RUNS)
        self._found: dict[tuple[int, bool], list[Indices]] = {}

    def __call__(self, model: Model, k: int) -> list[Indices]:
        """The distinct starts for a candidate. Only spherical models see the columns' units."""
        key = k, model.is_spherical
        if key not in self._found:
            self._found[key] = list({s.tobytes(): s for s in self._make(*key)}.values())
        return self._found[key]

    def _make(self, k: int, in_units: bool) -> Iterator[Indices]:
        if k == 1:
            yield np.zeros(len(self.sample.values), np.int64)
        elif in_units:
            yield from self(Model("VVV"), k)
            yield from self._kmeans(self._centred, k)
        else:
            for view, tree in zip(self._views, self._trees, strict=True):
                yield from self._kmeans(view, k)
                if k <= len(view[:TREE_ROWS]):
                    labels = np.full(len(view), -1)
                    labels[:TREE_ROWS] = by_first_appearance(tree.cut(k))
                    yield labels

    def _kmeans(self, view: Floats, k: int) -> Iterator[Indices]:
        if _has_distinct_rows(view, k):
            start, weights = Start(spreads_seeds=True), self.sample.weights
            fit = _fit(
                Table(view), k, "hartigan", start, self._seeds, False, weights, KMEANS_PASSES
            )
            yield by_first_appearance(fit.labels)

    @cached_property
    def _centred(self) -> Floats:
        values, weights = self.sample
        centred: Floats = values - np.average(values, axis=0, weights=weights)
        return centred

    @cached_property
    def _views(self) -> list[Floats]:
        """The sample standardised, and then whitened too."""
        weights = self.sample.weights
        deviations = np.sqrt(np.average(self._centred**2, axis=0, weights=weights))
        standardised = _on_grid(self._centred / np.where(deviations > 0, deviations, 1))
        count, d = standardised.shape
        if not 1 < d < count or not standardised.any():
            return [standardised]
        variances, axes = np.linalg.eigh(np.cov(standardised.T, aweights=weights, bias=True))
        real = variances > LEAST_VARIANCE * variances[-1]
        # The symmetric root, unlike the axes, has no arbitrary signs.
        whitener = axes[:, real] / np.sqrt(variances[real]) @ axes[:, real].T
        return [standardised, _on_grid(standardised @ whitener)]

    @cached_property
    def _trees(self) -> list[Tree]:
        return [hclust(view[:TREE_ROWS], "ward", metric="euclidean") for view in self._views]


def _on_grid(values: Floats) -> Floats:
    return np.rint(values / GRID) * GRID


def _has_distinct_rows(values: Floats, count: int) -> bool:
    return any(len(np.unique(rows, axis=0)) >= count for rows in (values[: 10 * count], values))
