"""Whether clusters hold when the items are resampled."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.arguments import read_count
from fastmva._base.results import format_table, to_frame
from fastmva._base.scaling import Scale
from fastmva._base.types import Floats, Indices, Names
from fastmva.distance._data import Data
from fastmva.validation.selection._items import read_items
from fastmva.validation.selection._methods import Method, read_method

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """What `stability` returns.

    Attributes
    ----------
    prediction_strength, strengths
        The mean prediction strength, and that of each split. Above 0.8 is usually taken as good.
    jaccard, jaccards
        Each cluster's mean Jaccard similarity to its best match, and a row of them for each
        bootstrap sample (NaN if it had none of the cluster). Above 0.75 is usually taken as stable.
    labels, sizes
        The clusters of all the items, which `jaccard` refers to.
    """

    method: str
    prediction_strength: float
    strengths: Floats
    jaccard: Floats
    jaccards: Floats
    labels: Indices
    sizes: Indices
    names: Names | None

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def dissolved(self) -> Indices:
        """In how many bootstrap samples each cluster's similarity was at most a half."""
        counts: Indices = (self.jaccards <= 0.5).sum(axis=0)
        return counts

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cluster."""
        return to_frame(self._columns()).rename_axis("cluster")

    def __repr__(self) -> str:
        columns = self._columns()
        return (
            f"Stability of {self.k:,} clusters ({self.method}) of {len(self.labels):,} items\n"
            f"Prediction strength {self.prediction_strength:.3f} ({len(self.strengths)} splits); "
            f"in {len(self.jaccards)} bootstrap samples:\n"
            + format_table(np.array(list(columns.values()), dtype=object).T, None, list(columns))
        )

    def _columns(self) -> dict[str, Floats | Indices]:
        return {"size": self.sizes, "jaccard": self.jaccard, "dissolved": self.dissolved}


def stability(
    data: Any,
    k: int,
    *,
    method: str = "kmeans",
    scale: Scale = False,
    n_splits: int = 20,
    n_bootstraps: int = 50,
    n_init: int | None = None,
    rng: Any = 0,
    metric: Any = None,
    **metric_options: Any,
) -> Stability:
    """Whether `k` clusters hold on items that they were not fitted to.

    For the prediction strength (Tibshirani and Walther 2005), two random halves are clustered. It
    is the least share, over one half's clusters, of the pairs that the other half's clusters also
    put together. For the Jaccard similarities (Hennig 2007), bootstrap samples are clustered, and
    each cluster of the whole is compared with the one most like it.

    Parameters
    ----------
    data
        A table, a condensed vector or a `Dissimilarity`.
    k
        The number of clusters, at most half the number of items.
    method
        ``"kmeans"``, ``"kmedoids"`` or a method of `hclust`.
    scale
        Divide each column by its standard deviation (True or ``"sd"``) or by its ``"range"``.
    n_splits, n_bootstraps
        How many splits into halves, and how many bootstrap samples.
    n_init
        The starts of each fit. By default, the method's own number, and 10 for resamples.
    rng
        A seed or a generator, as `numpy.random.default_rng` takes it.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(90, 3)) + 9 * np.eye(3).repeat(30, axis=0)
    >>> found = fastmva.stability(X, 3)
    >>> found.prediction_strength, found.jaccard
    (1.0, array([1., 1., 1.]))
    >>> fastmva.stability(X, 4).prediction_strength < 0.6
    True
    """
    items = read_items(data, scale, metric, metric_options)
    k = read_count(k, "k")
    if k > items.size // 2:
        raise ValueError(f"k is {k:,}, but half of data is only {items.size // 2:,} items.")
    clusterer = read_method(method, items, n_init, rng)
    splits = read_count(n_splits, "n_splits")
    bootstraps = read_count(n_bootstraps, "n_bootstraps")

    labels = clusterer.fit(items, [k])[0].labels
    refitter = clusterer.for_refits()
    strengths = np.array([_split_strength(items, k, refitter) for _ in range(splits)])
    jaccards = np.array(
        [_bootstrap_jaccards(items, k, labels, refitter) for _ in range(bootstraps)]
    )
    with np.errstate(invalid="ignore"):
        means = np.nansum(jaccards, axis=0) / np.isfinite(jaccards).sum(axis=0)
    strength, sizes = float(strengths.mean()), np.bincount(labels)
    return Stability(method, strength, strengths, means, jaccards, labels, sizes, items.names)


def _split_strength(items: Data, k: int, method: Method) -> float:
    """Each half predicts the other. A cluster with no pair of items has no strength."""
    halves = [np.sort(half) for half in np.array_split(method.rng.permutation(items.size), 2)]
    fits = [method.fit_some(items, half, k) for half in halves]
    strength = 0.0
    for own, other in ((0, 1), (1, 0)):
        predicted = method.classify(items, halves[other], fits[other], halves[own])
        counts = _cross_table(fits[own].labels, predicted, k)
        sizes = counts.sum(axis=1)
        shares = (counts * (counts - 1)).sum(axis=1) / np.maximum(sizes * (sizes - 1), 1)
        strength += shares.min() / 2
    return strength


def _bootstrap_jaccards(items: Data, k: int, labels: Indices, method: Method) -> Floats:
    """An item that is drawn several times counts once, lest its copies make a cluster."""
    drawn = np.unique(method.rng.integers(items.size, size=items.size))
    shared = _cross_table(labels[drawn], method.fit_some(items, drawn, k).labels, k)
    sizes = shared.sum(axis=1)
    either = sizes[:, None] + shared.sum(axis=0) - shared
    return np.where(sizes > 0, (shared / np.maximum(either, 1)).max(axis=1), np.nan)


def _cross_table(rows: Indices, columns: Indices, k: int) -> Indices:
    return np.bincount(rows * k + columns, minlength=k * k).reshape(k, k)
