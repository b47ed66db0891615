"""k-medoids, on any dissimilarity."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.arguments import read_count
from fastmva._base.errors import name_of
from fastmva._base.results import format_table, to_frame
from fastmva._base.settings import memory_budget, require_memory
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import partition as native
from fastmva._native.distance import Source
from fastmva.distance._condensed import count_pairs
from fastmva.distance._data import Data, read_data
from fastmva.partition._medoid_rule import MedoidRule, make_rule, nearest_medoids
from fastmva.partition._starts import count_best, draw_seeds, too_few_distinct

if TYPE_CHECKING:
    import pandas as pd

#: On few columns, these are as quick to compute again as to read from memory.
CHEAP_KERNELS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev")
FEW_COLUMNS = 8


@dataclass(frozen=True, eq=False, repr=False)
class KMedoidsResult:
    """A partition around medoids.

    Attributes
    ----------
    labels
        Each item's cluster, from 0.
    medoids
        The position of each cluster's medoid, in ascending order.
    sizes
        How many items each cluster has.
    distances, loss
        Each item's dissimilarity from its medoid, and their sum.
    n_init, n_best
        How many starts were made, and how many of them reached `loss`.
    """

    labels: Indices
    medoids: Indices
    sizes: Indices
    distances: Floats
    loss: float
    n_init: int
    n_best: int
    names: Names | None
    _rule: MedoidRule

    @property
    def k(self) -> int:
        return len(self.medoids)

    def predict(self, new: Any) -> Indices:
        """The cluster whose medoid is nearest to each new item.

        After a fit to a table, `new` has its columns. After a fit to dissimilarities, it has one
        column for each fitted item, with the dissimilarities from that item.
        """
        return nearest_medoids(self._rule, new)

    def to_frame(self) -> "pd.DataFrame":
        """Each item's cluster, its distance from the medoid, and whether it is the medoid."""
        is_medoid = self.medoids[self.labels] == np.arange(len(self.labels))
        columns = {"cluster": self.labels, "distance": self.distances, "is_medoid": is_medoid}
        return to_frame(columns, self.names)

    def __repr__(self) -> str:
        medoids = [name_of(medoid, self.names) for medoid in self.medoids]
        means = np.bincount(self.labels, self.distances) / self.sizes
        cells = np.array([medoids, self.sizes, means], dtype=object).T
        return (
            f"k-medoids: {len(self.labels):,} items in {self.k:,} clusters\n"
            f"{format_table(cells, None, ['medoid', 'size', 'mean distance'])}\n"
            f"Sum of distances {self.loss:.7g}; {self.n_best} of {self.n_init} starts reached this"
        )


def kmedoids(
    data: Any,
    k: int,
    *,
    init: Any = None,
    n_init: int | None = None,
    rng: Any = 0,
    metric: Any = None,
    **metric_options: Any,
) -> KMedoidsResult:
    """Choose `k` items so that the dissimilarities from the nearest of them have a low sum.

    Each start ends, as PAM does, when no swap of a medoid for another item lowers the sum.

    Parameters
    ----------
    data
        A table, a condensed vector or a `Dissimilarity`.
    k
        The number of clusters, at most the number of distinct items.
    init
        The positions of `k` items to start from. By default they are drawn as in k-means++.
    n_init
        The number of starts, of which the best is kept. By default 2e8 / n^2 for n items, but from
        5 to 100; and 1 if `init` is given.
    rng
        A seed or a generator, as `numpy.random.default_rng` takes it.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.

    Examples
    --------
    >>> fit = fastmva.kmedoids([[0], [1], [3], [10], [11], [12]], 2)
    >>> fit.medoids, fit.labels, fit.loss
    (array([1, 4]), array([0, 0, 0, 1, 1, 1]), 5.0)
    >>> fit.predict([[7]])
    array([1])
    """
    items = read_data(data, metric, metric_options)
    k = read_count(k, "k")
    given = None if init is None else _read_medoids(init, k, items.size)
    seeds = draw_seeds(n_init, rng, items.size**2, given is not None)
    labels, medoids, distances, losses = find_medoids(stored_if_quicker(items), k, seeds, given)
    return KMedoidsResult(
        labels=labels,
        medoids=medoids,
        sizes=np.bincount(labels),
        distances=distances,
        loss=float(losses.min()),
        n_init=len(seeds),
        n_best=count_best(losses),
        names=items.names,
        _rule=make_rule(data, items, medoids, metric, metric_options),
    )


def find_medoids(
    items: Data, k: int, seeds: Indices, given: Indices | None = None
) -> tuple[Indices, Indices, Floats, Floats]:
    """The best start's labels, medoids and distances, and every start's loss."""
    size = items.size
    if k > size:
        raise ValueError(f"k is {k:,}, but {items.argument} has only {size:,} items.")
    needed = native.kmedoids_bytes(size, k)
    require_memory(needed, f"k-medoids of {size:,} items", "Ask for fewer clusters.")
    labels, medoids = np.empty(size, np.int64), np.empty(k, np.int64)
    distances, losses = np.empty(size), np.empty(len(seeds))
    distinct = items.run(native.kmedoids, given, seeds, labels, medoids, distances, losses)
    if distinct < k and not distances.any():
        raise too_few_distinct(k, distinct, items.argument, "items")
    return labels, medoids, distances, losses


def stored_if_quicker(items: Data) -> Data:
    """The same dissimilarities, for a method that reads each of them many times."""
    source = items.source
    if source.metric is None:
        return items
    is_cheap = source.metric.name in CHEAP_KERNELS and source.values.shape[1] < FEW_COLUMNS
    if is_cheap or 8 * count_pairs(items.size) > memory_budget() / 2:
        return items
    return Data(Source(items.condensed(), items.size), items.argument, items.names)


def _read_medoids(init: Any, k: int, size: int) -> Indices:
    given = np.asarray(init)
    if given.dtype.kind not in "iu":
        raise TypeError(f"init must hold the positions of items, not values of type {given.dtype}.")
    if given.shape != (k,) or len(np.unique(given)) < k or given.min() < 0 or given.max() >= size:
        raise ValueError(f"init must hold {k:,} different positions from 0 to {size - 1:,}.")
    return given.astype(np.int64)
