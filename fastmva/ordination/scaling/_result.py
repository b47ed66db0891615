"""A map that was fitted by minimising stress."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.results import format_table
from fastmva._base.tables import read_table
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import scaling as native
from fastmva.distance._pairwise import pdist
from fastmva.ordination._axes import axes_frame, axis_names, ratio
from fastmva.ordination._fitted import FittedData
from fastmva.ordination.scaling._problem import Problem, Ties, sammon_weights

if TYPE_CHECKING:
    import pandas as pd


class Shepard(NamedTuple):
    """The pairs that are not missing, by ascending dissimilarity and then distance."""

    dissimilarities: Floats
    distances: Floats
    disparities: Floats


class Curve(NamedTuple):
    """The least and the greatest disparity at some dissimilarities, with straight lines between."""

    knots: Floats
    lower: Floats
    upper: Floats

    def at(self, dissimilarities: Floats) -> tuple[Floats, Floats]:
        beyond = np.maximum(dissimilarities / self.knots[-1], 1)
        return (
            np.interp(dissimilarities, self.knots, self.lower, right=self.upper[-1]) * beyond,
            np.interp(dissimilarities, self.knots, self.upper) * beyond,
        )


@dataclass(frozen=True, eq=False, repr=False)
class StressScaling:
    """The result of `metric_mds` and `nonmetric_mds`.

    Attributes
    ----------
    points
        The coordinates, (n, k): centred, on their principal axes, and in the input's units.
    stress
        Kruskal's stress-1 of the points, as a fraction.
    item_stress
        Each item's part in it. Their squares add up to the squared stress.
    loss
        What was minimised: the squared stress or, in metric scaling, the weighted squared
        residuals over the weighted squared dissimilarities. With Sammon's weights that is his
        criterion.
    stop_reason, n_iter
        Why the best start stopped (``"converged"``, ``"perfect fit"`` or ``"iteration limit"``),
        and after how many iterations.
    stresses, best_start
        The final stress of each start, and which one gave the points.
    n_agreeing
        How many starts ended at this map, the best one included.
    ties
        The treatment of ties, or None for metric scaling.
    names
        The items' names, or None.
    """

    points: Floats
    stress: float
    item_stress: Floats
    loss: float
    stop_reason: str
    n_iter: int
    stresses: Floats
    best_start: int
    n_agreeing: int
    ties: Ties | None
    names: Names | None
    _problem: Problem
    _fitted: FittedData

    def shepard(self) -> Shepard:
        """Each pair's dissimilarity, its distance in the map, and its disparity.

        The disparities are the monotone regression of the distances or, in metric scaling, the
        dissimilarities themselves.
        """
        positions, dissimilarities, disparities = self._regress()
        distances = pdist(self.points / self._problem.unit)[positions]
        columns = [dissimilarities, distances, disparities]
        if (dissimilarities[1:] == dissimilarities[:-1]).any():
            order = np.lexsort([distances, dissimilarities])
            columns = [column[order] for column in columns]
        return Shepard(*(column * self._problem.unit for column in columns))

    def transform(self, new: Any, *, weights: Any = None) -> Floats:
        """Place each new item where it adds least to the stress, with the map held still.

        Parameters
        ----------
        new
            Rows like those of the fitted table or, if dissimilarities were fitted, a row for each
            new item of its dissimilarities to the n fitted ones, with NaN for a missing one.
        weights
            One for each new item (row) and fitted item (column). Sammon's are applied by default
            if they were in the fit.
        """
        problem = self._problem
        dissimilarities = self._fitted.measure(new, missing=True) / problem.unit
        if weights is not None:
            weights = _read_new_weights(weights, dissimilarities.shape)
            dissimilarities[weights == 0] = np.nan
        elif problem.sammon_floor is not None:
            weights = sammon_weights(dissimilarities, problem.sammon_floor)
        if (is_adrift := np.isnan(dissimilarities).all(axis=1)).any():
            rows = listing("row", np.flatnonzero(is_adrift))
            raise ValueError(f"Every dissimilarity is missing or has no weight in {rows} of new.")
        if (is_remote := (dissimilarities > 1e100).any(axis=1)).any():
            rows = listing("row", np.flatnonzero(is_remote))
            raise ValueError(f"new is too far from the fitted items in {rows}.")
        lower, upper = self._curve.at(dissimilarities) if self.ties else (dissimilarities,) * 2
        points = np.empty((len(lower), self.points.shape[1]))
        native.place(self._map(), lower, upper, weights, self.loss if self.ties else 0, points)
        return points * problem.unit

    def to_frame(self) -> "pd.DataFrame":
        """The points, with the items' names."""
        return axes_frame(self.points, self.names)

    def __repr__(self) -> str:
        size, k = self.points.shape
        metric = "Metric scaling" if self._problem.sammon_floor is None else "Sammon's mapping"
        title = f"Non-metric scaling ({self.ties} ties)" if self.ties else metric
        return (
            f"{title} of {size:,} items\n"
            f"Stress {self.stress:.4f}, {self.stop_reason} after {self.n_iter:,} iterations; "
            f"{self.n_agreeing:,} of {len(self.stresses):,} starts agree\n"
        ) + format_table(self.points, self.names, axis_names(k))

    def _map(self) -> Floats:
        return np.ascontiguousarray(self.points.T / self._problem.unit)

    def _regress(self) -> tuple[Indices, Floats, Floats]:
        """The known pairs' positions, dissimilarities and disparities, in the problem's units."""
        values, weights = self._problem.dissimilarities, self._problem.weights
        positions = np.empty(len(values), np.int64)
        disparities = np.empty(len(values)) if self.ties else None
        count = native.disparities(values, weights, self.ties, self._map(), positions, disparities)
        ranked = values[positions[:count]]
        return positions[:count], ranked, ranked if disparities is None else disparities[:count]

    @cached_property
    def _curve(self) -> Curve:
        ranked, disparities = self._regress()[1:]
        # A tie whose disparities differ, or whose neighbour's do, is a corner; the rest is flat.
        steps = np.flatnonzero(disparities[1:] != disparities[:-1])
        knots = np.unique(ranked[np.r_[0, steps, steps + 1, -1]])
        starts = np.searchsorted(ranked, knots)
        lower, upper = (end.reduceat(disparities, starts) for end in (np.minimum, np.maximum))
        if knots[0] > 0:
            return Curve(np.r_[0, knots], np.r_[0, lower], np.r_[0, upper])
        return Curve(knots, lower, upper)


def _read_new_weights(weights: Any, shape: tuple[int, ...]) -> Floats:
    values = read_table(weights, "weights", empty=True).values
    if values.shape != shape:
        raise ValueError(
            f"weights must have a row for each new item and a column for each fitted one, {shape}, "
            f"but has shape {values.shape}."
        )
    if (is_negative := (values < 0).any(axis=1)).any():
        raise ValueError(f"weights is negative in {listing('row', np.flatnonzero(is_negative))}.")
    return ratio(values, values.max(axis=1, keepdims=True))
