"""Classical scaling, or principal coordinates (Torgerson 1952; Gower 1966)."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.results import format_table
from fastmva._base.types import Floats, Names
from fastmva.distance._data import Data, read_data
from fastmva.ordination._axes import axes_frame, axis_names, ratio
from fastmva.ordination._coordinates import Correction, Solution, solve
from fastmva.ordination._criteria import Criteria
from fastmva.ordination._fitted import FittedData

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class ClassicalScaling:
    """The result of `classical_mds`.

    Attributes
    ----------
    points
        The coordinates, (n, k). An axis whose eigenvalue is not positive is all zeros.
    eigenvalues
        The k leading eigenvalues of the doubly centred matrix. They are not divided by n.
    trace
        The sum of all n eigenvalues.
    explained
        Each of the k eigenvalues over the trace.
    correction, constant
        The correction that was asked for, and the constant that it added.
    names
        The items' names, or None.
    """

    points: Floats
    eigenvalues: Floats
    trace: float
    explained: Floats
    correction: Correction
    constant: float
    names: Names | None
    _solution: Solution
    _fitted: FittedData

    @property
    def is_overstated(self) -> bool:
        """Whether the shares explained add up to more than 1, as negative eigenvalues allow."""
        return bool(self.explained.clip(min=0).sum() > 1 + 1e-9)

    def spectrum(self) -> Floats:
        """All n eigenvalues with their signs, in descending order. This can take n^3 steps."""
        solution = self._solution
        return solution.spectrum(self._fitted.reread()) * solution.unit * solution.unit

    def criteria(self) -> Criteria:
        """Measures of fit for every number of axes, from `spectrum`."""
        return Criteria.of(self.spectrum())

    def transform(self, new: Any) -> Floats:
        """Place new items in the map, by Gower's (1968) formula.

        `new` holds rows like those of the fitted table or, if dissimilarities were fitted, a row
        for each new item of its dissimilarities to the n fitted ones.
        """
        return self._solution.place(new, self._fitted) * self._solution.unit

    def to_frame(self) -> "pd.DataFrame":
        """The points, with the items' names."""
        return axes_frame(self.points, self.names)

    def __repr__(self) -> str:
        size, k = self.points.shape
        lines = [f"Classical scaling of {size:,} items"]
        if self.correction:
            lines[0] += f", with {self.correction.title()} constant {self.constant:.5g}"
        cells = [self.eigenvalues, self.explained, self.explained.cumsum()]
        lines.append(format_table(cells, ["Eigenvalue", "Share", "Cumulative"], axis_names(k)))
        if self.is_overstated:
            lines.append("Negative eigenvalues take the shares past 1: see criteria().")
        return "\n".join(lines)


def classical_mds(
    data: Any,
    k: int = 2,
    *,
    correction: Correction = None,
    metric: Any = None,
    **metric_options: Any,
) -> ClassicalScaling:
    """Classical scaling: the map whose inner products best match those of the dissimilarities.

    Parameters
    ----------
    data
        A table of observations, a condensed vector or a `Dissimilarity`.
    k
        The number of axes, at most the number of items. Those without a positive eigenvalue are
        zero, with a warning.
    correction
        Makes the dissimilarities Euclidean with the least constant c: ``"lingoes"`` takes
        ``sqrt(d**2 + 2 * c)``, and ``"cailliez"`` takes ``d + c``.
    metric, **metric_options
        As for `pdist`; Euclidean by default. ``"precomputed"`` marks a square matrix.

    Examples
    --------
    >>> fit = fastmva.classical_mds([3, 4, 5])
    >>> fastmva.pdist(fit.points).round(9)
    array([3., 4., 5.])
    >>> fit
    Classical scaling of 3 items
                 Axis1   Axis2
    Eigenvalue  12.964  3.7025
    Share      0.77785 0.22215
    Cumulative 0.77785       1
    """
    read_choice(correction, "correction", (None, "lingoes", "cailliez"))
    items = read_data(data, metric, metric_options)
    if items.size < 2:
        raise ValueError("data has only one item, but scaling needs at least 2.")
    k = read_count(k, "k", most=items.size)
    solution = solve(items, k, correction)
    unit = solution.unit
    trace = solution.trace * unit * unit
    if trace * items.size == np.inf:
        raise ValueError("data is out of range: its squares are too large. Rescale it.")
    if (positive := int(solution.points.any(axis=0).sum())) < k:
        warnings.warn(
            f"Only {positive} of the first {k} eigenvalues are positive; the other axes are zero.",
            stacklevel=2,
        )
    return ClassicalScaling(
        solution.points * unit,
        solution.eigenvalues * unit * unit,
        trace,
        ratio(solution.eigenvalues, solution.trace),
        correction,
        solution.constant,
        items.names,
        solution,
        FittedData.of(data, metric, metric_options, items),
    )


def classical_points(data: Data, k: int) -> Floats:
    """The map alone, as a start for other methods. Axes that the data lack are zero, silently."""
    solution = solve(data, k, None)
    return solution.points * solution.unit
