"""The clustering methods that can be judged, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices
from fastmva.distance._data import Data
from fastmva.hierarchy._agglomerate import GEOMETRIC, NAMES, agglomerate
from fastmva.hierarchy._tree import Tree
from fastmva.partition._kmeans_fit import Start, fit_kmeans, work_per_start
from fastmva.partition._kmeans_result import nearest_centres
from fastmva.partition._kmedoids import find_medoids, stored_if_quicker
from fastmva.partition._starts import TooFewDistinctError, draw_seeds
from fastmva.validation.selection._items import between, subset

#: Unless told otherwise, a fit to a resample or to reference data makes this many starts.
STARTS_PER_REFIT = 10
#: Held-out items are measured against a tree's items in blocks of this many pairs.
PAIRS_AT_ONCE = 1 << 20


class Partition(NamedTuple):
    labels: Indices
    #: The centres or the medoids, if the method has any.
    prototypes: Any = None


@dataclass(frozen=True)
class Method(ABC):
    name: str
    n_init: int | None
    rng: "np.random.Generator"

    @abstractmethod
    def fit(self, items: Data, ks: Sequence[int]) -> list[Partition]:
        """A partition for each of the `ks`, which ascend."""

    @abstractmethod
    def classify(self, items: Data, fitted: Indices, fit: Partition, others: Indices) -> Indices:
        """Put the `others` in the clusters of a `fit` to the `fitted` items."""

    def for_refits(self) -> "Method":
        return type(self)(self.name, self.n_init or STARTS_PER_REFIT, self.rng)

    def fit_some(self, items: Data, chosen: Indices, k: int) -> Partition:
        """Into k clusters, or as many as the `chosen` items allow."""
        some = subset(items, chosen)
        try:
            return self.fit(some, [min(k, len(chosen))])[0]
        except TooFewDistinctError as error:
            return self.fit(some, [error.distinct])[0]


class KMeans(Method):
    def fit(self, items: Data, ks: Sequence[int]) -> list[Partition]:
        """Half of each k's starts grow from the centres of the k before."""
        values, start, partitions = items.source.values, Start(), []
        for k in ks:
            seeds = draw_seeds(self.n_init, self.rng, work_per_start(values, k), is_given=False)
            fit = fit_kmeans(Table(values), k, start, seeds)
            partitions.append(Partition(fit.labels, fit.centers))
            start = Start(centres=fit.centers if k > 1 else None)
        return partitions

    def classify(self, items: Data, fitted: Indices, fit: Partition, others: Indices) -> Indices:
        return nearest_centres(items.source.values[others], fit.prototypes, None)


class KMedoids(Method):
    def fit(self, items: Data, ks: Sequence[int]) -> list[Partition]:
        items = stored_if_quicker(items)
        seeds = draw_seeds(self.n_init, self.rng, items.size**2, is_given=False)
        return [Partition(*find_medoids(items, k, seeds)[:2]) for k in ks]

    def classify(self, items: Data, fitted: Indices, fit: Partition, others: Indices) -> Indices:
        labels: Indices = between(items, others, fitted[fit.prototypes]).argmin(axis=1)
        return labels


class Linkage(Method):
    def fit(self, items: Data, ks: Sequence[int]) -> list[Partition]:
        cuts = Tree(agglomerate(items, self.name)).cut(ks)
        return [Partition(np.ascontiguousarray(labels)) for labels in cuts.T]

    def classify(self, items: Data, fitted: Indices, fit: Partition, others: Indices) -> Indices:
        """By the nearest member, the farthest, the mean dissimilarity or the centroid."""
        members = fitted[np.argsort(fit.labels, kind="stable")]
        sizes = np.bincount(fit.labels)
        starts = np.cumsum(sizes) - sizes
        has_centroids = self.name in GEOMETRIC
        unit = between(items, others[:1], members).max() or 1.0  # keeps squares in range
        scatters = _scatters(items, np.split(members, starts[1:]), unit) if has_centroids else 0
        labels = np.empty(len(others), np.int64)
        step = max(1, PAIRS_AT_ONCE // len(members))
        for first in range(0, len(others), step):
            entries = between(items, others[first : first + step], members) / unit
            if self.name in ("single", "complete"):
                fold = np.minimum if self.name == "single" else np.maximum
                scores = fold.reduceat(entries, starts, axis=1)
            else:
                terms = entries**2 if has_centroids else entries
                scores = np.add.reduceat(terms, starts, axis=1) / sizes - scatters
            labels[first : first + step] = scores.argmin(axis=1)
        return labels


def _scatters(items: Data, clusters: list[Indices], unit: float) -> Floats:
    """Each cluster's mean squared distance from its centroid."""

    def scatter(rows: Indices) -> float:
        some = subset(items, rows)
        if items.is_euclidean:
            points = some.source.values
            return float(((points - points[0]) / unit).var(axis=0).sum())
        return float(np.square(some.condensed() / unit).sum() / len(rows) ** 2)

    return np.array([scatter(rows) for rows in clusters])


def read_method(method: str, items: Data, n_init: int | None, rng: Any) -> Method:
    read_choice(method, "method", ("kmeans", "kmedoids", *NAMES))
    if method == "kmeans" and not items.is_euclidean:
        raise ValueError(
            'method="kmeans" needs a table and a Euclidean metric. For other dissimilarities, '
            'use method="kmedoids" or a linkage.'
        )
    kind = KMeans if method == "kmeans" else KMedoids if method == "kmedoids" else Linkage
    n_init = None if n_init is None else read_count(n_init, "n_init")
    return kind(NAMES.get(method, method), n_init, np.random.default_rng(rng))
