"""What a map is fitted to: checked dissimilarities and their weights, in units near 1."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastmva._base.arguments import read_choice
from fastmva._base.errors import listing, name_of
from fastmva._base.names import match_names
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table, read_numbers
from fastmva._base.types import Floats
from fastmva._native import scaling as native
from fastmva.distance._condensed import count_pairs, pairs_at, squareform
from fastmva.distance._data import Data
from fastmva.distance._dissimilarity import Dissimilarity
from fastmva.distance._square import ROUNDING, align_square, require_symmetry

Ties: TypeAlias = Literal["primary", "secondary"]

#: Sammon's weights stop growing at this share of the mean dissimilarity. A far heavier pair would
#: pin its two items down.
SAMMON_FLOOR = 1e-4
SAMPLED_PAIRS = 5000


@dataclass(frozen=True, slots=True)
class Problem:
    size: int
    #: Condensed, divided by `unit`, and NaN where a pair is missing or has no weight.
    dissimilarities: Floats
    #: A power of two, so that dividing by it makes no new ties.
    unit: float
    weights: Floats | None
    #: None for metric scaling.
    ties: Ties | None
    has_gaps: bool
    #: For Sammon's mapping, the least dissimilarity that a weight is the inverse of.
    sammon_floor: float | None

    def sample(self, points: Floats) -> tuple[Floats, Floats]:
        """The dissimilarities of some known pairs, and their distances among the points."""
        known = np.flatnonzero(~np.isnan(self.dissimilarities)) if self.has_gaps else None
        count = len(self.dissimilarities if known is None else known)
        positions = np.linspace(0, count - 1, min(count, SAMPLED_PAIRS)).round().astype(np.int64)
        positions = positions if known is None else known[positions]
        i, j = pairs_at(positions, self.size)
        return self.dissimilarities[positions], np.linalg.norm(points[i] - points[j], axis=1)


def read_problem(data: Data, weights: Any, ties: Ties | None) -> Problem:
    size = data.size
    if not 2 <= size <= native.MOST_ITEMS:
        raise ValueError(f"Scaling takes 2 to {native.MOST_ITEMS:,} items, but data has {size:,}.")
    per_pair = (8 if ties is None else 24) + (0 if weights is None else 16)
    remedy = "Fit a sample of them, and place the others with transform."
    require_memory(per_pair * count_pairs(size), f"Scaling {size:,} items", remedy)

    values = data.condensed()
    has_gaps = not values.min() >= 0
    largest = float(np.fmax.reduce(values) if has_gaps else values.max())
    if largest == math.inf or (has_gaps and np.fmin.reduce(values) < 0):
        raise _bad_pair("data", (values < 0) | (values == np.inf), values, data)
    is_sammon = isinstance(weights, str) and bool(read_choice(weights, "weights", ["sammon"]))
    weights = None if is_sammon or weights is None else _read_pair_weights(weights, values, data)
    if weights is not None and not weights.all():
        values, has_gaps = np.where(weights > 0, values, np.nan), True
        largest = float(np.fmax.reduce(values))
    if has_gaps:
        _require_connection(~np.isnan(values), data)
    if largest == 0:
        raise ValueError("Every dissimilarity in data is 0, so there is nothing to map.")

    unit = power_of_two_below(largest)
    is_borrowed = np.may_share_memory(values, data.source.values)
    values = np.divide(values, unit, out=None if is_borrowed else values)
    floor = None
    if is_sammon:
        least = values.min(where=values > 0, initial=np.inf)
        floor = float(max(least, SAMMON_FLOOR * np.nanmean(values)))
        weights = sammon_weights(values, floor)
    return Problem(size, values, unit, weights, ties, has_gaps, floor)


def power_of_two_below(value: float) -> float:
    return math.ldexp(0.5, math.frexp(value)[1])


def sammon_weights(dissimilarities: Floats, floor: float) -> Floats:
    weights: Floats = np.fmax(dissimilarities, floor)
    return np.reciprocal(weights, out=weights)


def _read_pair_weights(weights: Any, dissimilarities: Floats, data: Data) -> Floats:
    """A condensed copy in units near 1, with 0 for each missing pair."""
    if isinstance(weights, Dissimilarity):
        table = Table(weights.condensed.astype(np.float64, copy=False), weights.names)
    else:
        table = read_numbers(weights, "weights")
    if table.values.shape == (data.size, data.size):
        table = align_square(table, "weights")
        condensed: Floats = squareform(table.values, checks=False)
        largest = condensed.max(where=np.isfinite(condensed), initial=0)
        require_symmetry(table, ROUNDING * largest, "weights")
    elif table.values.shape == dissimilarities.shape:
        condensed = table.values
    else:
        raise ValueError(
            f"weights must hold one for each pair, as a vector of {len(dissimilarities):,} or a "
            f"square matrix of {data.size:,} rows, but has shape {table.values.shape}."
        )
    is_named = isinstance(weights, Dissimilarity) or table.values.ndim == 2
    order = match_names(data.names, table.names, "weights", "item") if is_named else None
    if order is not None:
        condensed = squareform(squareform(condensed)[np.ix_(order, order)], checks=False)
    condensed = np.where(np.isnan(dissimilarities), 0, condensed)
    if (is_bad := ~((condensed >= 0) & (condensed < np.inf))).any():
        raise _bad_pair("weights", is_bad, condensed, data)
    condensed /= power_of_two_below(condensed.max())
    return condensed


def _bad_pair(argument: str, is_bad: NDArray[np.bool_], values: Floats, data: Data) -> ValueError:
    position = np.array([is_bad.argmax()])
    i, j = (name_of(item[0], data.names) for item in pairs_at(position, data.size))
    return ValueError(
        f"{argument} must be finite and not negative, but gives {values[position[0]]} between "
        f"items {i} and {j}. To leave a pair out, make its dissimilarity NaN or its weight 0."
    )


def _require_connection(is_known: NDArray[np.bool_], data: Data) -> None:
    """Refuse groups of items that no known pair joins: their places would be arbitrary."""
    linked = squareform(is_known)
    reached = frontier = np.arange(data.size) == linked.sum(axis=1).argmax()
    while frontier.any():
        frontier = linked[frontier].any(axis=0) & ~reached
        reached = reached | frontier
    if not reached.all():
        raise ValueError(
            f"Every pair that would join {listing('item', np.flatnonzero(~reached), data.names)} "
            "to the others is missing or has no weight. Drop them, or map them apart."
        )
