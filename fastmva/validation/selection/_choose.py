"""Criteria for the number of clusters, side by side."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.labels import Labels
from fastmva._base.results import format_table, to_frame
from fastmva._base.scaling import Scale
from fastmva._base.types import Floats, Indices, Names
from fastmva.distance._data import Data
from fastmva.validation._silhouette import silhouettes
from fastmva.validation.selection._gap import (
    first_within_an_error,
    gap_statistic,
    within_sum_of_squares,
)
from fastmva.validation.selection._items import read_items
from fastmva.validation.selection._methods import Method, read_method

if TYPE_CHECKING:
    import pandas as pd

CRITERIA = ("wss", "calinski_harabasz", "silhouette", "gap")


@dataclass(frozen=True, eq=False, repr=False)
class KChoice:
    """What `choose_k` returns. A criterion is None if it does not apply or was not asked for.

    Attributes
    ----------
    ks
        The numbers of clusters, in ascending order.
    labels
        A column of labels for each k.
    wss, calinski_harabasz, silhouette, gap, gap_se
        Each criterion at each k, and the gap's standard error. NaN where it is not defined.
    """

    ks: Indices
    method: str
    labels: Indices
    names: Names | None
    wss: Floats | None = None
    calinski_harabasz: Floats | None = None
    silhouette: Floats | None = None
    gap: Floats | None = None
    gap_se: Floats | None = None

    @property
    def best(self) -> dict[str, int]:
        """The k that each criterion favours."""
        positions = {
            name: int(np.nanargmax(values))
            for name, values in self._columns().items()
            if name in ("calinski_harabasz", "silhouette") and not np.isnan(values).all()
        }
        if self.gap is not None and self.gap_se is not None:
            positions["gap"] = first_within_an_error(self.gap, self.gap_se)
        return {name: int(self.ks[position]) for name, position in positions.items()}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each k."""
        return to_frame(self._columns(), self.ks).rename_axis("k")

    def __repr__(self) -> str:
        columns = self._columns()
        favoured = ", ".join(f"{k} by {name}" for name, k in self.best.items())
        return (
            f"Numbers of clusters ({self.method}) for {len(self.labels):,} items\n"
            + format_table(np.column_stack(list(columns.values())), self.ks, list(columns))
            + (f"\nBest: {favoured}" if favoured else "")
        )

    def _columns(self) -> dict[str, Floats]:
        columns = {name: getattr(self, name) for name in (*CRITERIA, "gap_se")}
        return {name: values for name, values in columns.items() if values is not None}


def choose_k(
    data: Any,
    ks: Iterable[int],
    *,
    method: str = "kmeans",
    criteria: str | Iterable[str] | None = None,
    scale: Scale = False,
    n_init: int | None = None,
    n_references: int = 20,
    rng: Any = 0,
    metric: Any = None,
    **metric_options: Any,
) -> KChoice:
    """Cluster into each number of clusters, and tabulate how well each does.

    Parameters
    ----------
    data
        A table, a condensed vector or a `Dissimilarity`.
    ks
        The numbers of clusters to try, such as ``range(1, 11)``.
    method
        ``"kmeans"``, ``"kmedoids"`` or a method of `hclust`.
    criteria
        Some of ``"wss"``, ``"calinski_harabasz"``, ``"silhouette"`` and ``"gap"``. By default, all
        that apply: only the silhouette does unless `data` is a table under a Euclidean metric.
    scale
        Divide each column by its standard deviation (True or ``"sd"``) or by its ``"range"``.
    n_init
        The starts of each fit. By default, the method's own number, and 10 for reference tables.
    n_references
        How many uniform tables the gap statistic compares the data with.
    rng
        A seed or a generator, as `numpy.random.default_rng` takes it.
    metric, **metric_options
        As in `pdist`; Euclidean by default, and ``"precomputed"`` for a square matrix.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(90, 3)) + 9 * np.eye(3).repeat(30, axis=0)
    >>> fastmva.choose_k(X, range(1, 7)).best
    {'calinski_harabasz': 3, 'silhouette': 3, 'gap': 3}
    """
    items = read_items(data, scale, metric, metric_options)
    counts = _read_ks(ks, items.size)
    clusterer = read_method(method, items, n_init, rng)
    wanted = _read_criteria(criteria, items)
    references = read_count(n_references, "n_references", least=2, most=1_000_000)

    labels = [fit.labels for fit in clusterer.fit(items, counts)]
    columns: dict[str, Floats] = {}
    if "silhouette" in wanted:
        columns["silhouette"] = _mean_silhouettes(items, counts, labels)
    if wanted - {"silhouette"}:
        gap_method = clusterer.for_refits() if "gap" in wanted else None
        columns |= _by_squares(items.source.values, counts, labels, gap_method, references)
    kept = {name: values for name, values in columns.items() if name.removesuffix("_se") in wanted}
    return KChoice(np.array(counts), method, np.column_stack(labels), items.names, **kept)


def _read_ks(ks: Iterable[int], size: int) -> list[int]:
    if not isinstance(ks, Iterable):
        raise TypeError(f"ks must be numbers of clusters, such as range(1, 11), not {ks!r}.")
    counts = sorted({read_count(k, "Each of ks", most=size) for k in ks})
    if not counts:
        raise ValueError("ks is empty.")
    return counts


def _read_criteria(criteria: str | Iterable[str] | None, items: Data) -> set[str]:
    applicable = set(CRITERIA) if items.is_euclidean else {"silhouette"}
    if criteria is None:
        return applicable
    names = [criteria] if isinstance(criteria, str) else criteria
    wanted = {read_choice(name, "criteria", CRITERIA) for name in names}
    if not wanted:
        raise ValueError("criteria is empty.")
    if wanted - applicable:
        raise ValueError(f"{min(wanted - applicable)!r} needs a table and a Euclidean metric.")
    return wanted


def _mean_silhouettes(items: Data, ks: list[int], labels: list[Indices]) -> Floats:
    partitions = [Labels(codes, np.arange(k)) for k, codes in zip(ks, labels, strict=True) if k > 1]
    means = [found.mean for found in silhouettes(items, partitions)] if partitions else []
    return np.array([np.nan] * (len(ks) - len(means)) + means)


def _by_squares(
    points: Floats, ks: list[int], labels: list[Indices], gap_method: Method | None, references: int
) -> dict[str, Floats]:
    """The criteria that rest on sums of squares, worked out in units that keep those in range."""
    points = points - points[0]
    exponent = math.frexp(np.abs(points).max())[1]
    points = np.ldexp(points, -exponent)
    size, counts = len(points), np.array(ks)
    total = within_sum_of_squares(points, np.zeros(size, np.int64))
    wss = np.array([within_sum_of_squares(points, codes) for codes in labels])
    with np.errstate(all="ignore"):
        ratios = (total - wss) * (size - counts) / (wss * (counts - 1))
        columns = {"wss": np.ldexp(wss, 2 * exponent), "calinski_harabasz": ratios}
    if gap_method is not None:
        columns["gap"], columns["gap_se"] = gap_statistic(points, ks, wss, gap_method, references)
    return columns
