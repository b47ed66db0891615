"""The result of a principal components analysis."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.arguments import read_count, read_number
from fastmva._base.names import read_new_rows
from fastmva._base.results import format_table
from fastmva._base.tables import is_sparse
from fastmva._base.types import Floats, Names
from fastmva.ordination._axes import axes_frame, axis_names, ratio
from fastmva.ordination._biplot import Biplot, CalibratedAxis
from fastmva.ordination._matrices import DenseMatrix
from fastmva.ordination._sparse import centre_like, read_new_sparse

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """The result of `pca_from_covariance`: components of p variables, with no items.

    Attributes
    ----------
    sdev
        The standard deviations of the k components.
    loadings
        The components as unit columns, (p, k).
    column_sdev
        The standard deviation of each variable as it was analysed, after any scaling.
    columns
        The variables' names, or None.
    """

    sdev: Floats
    loadings: Floats
    column_sdev: Floats
    columns: Names | None

    @property
    def variances(self) -> Floats:
        """The eigenvalues."""
        return self.sdev**2

    @property
    def explained(self) -> Floats:
        """Each component's share of the whole variance, whatever k."""
        return ratio(self.sdev, math.hypot(*self.column_sdev.tolist())) ** 2

    @property
    def cumulative(self) -> Floats:
        """The running sum of `explained`."""
        return self.explained.cumsum()

    @property
    def correlations(self) -> Floats:
        """Of each variable with each component, (p, k); 0 for a constant variable."""
        return ratio(self.loadings * self.sdev, self.column_sdev[:, None]).clip(-1, 1)

    def loadings_frame(self) -> "pd.DataFrame":
        """The loadings, with the variables' names."""
        return axes_frame(self.loadings, self.columns, "PC")

    def to_frame(self) -> "pd.DataFrame":
        """The same as `loadings_frame`."""
        return self.loadings_frame()

    def __repr__(self) -> str:
        axes = axis_names(len(self.sdev), "PC")
        measures = ["Standard deviation", "Share of variance", "Cumulative share"]
        return "\n".join(
            [
                f"Principal components of {len(self.loadings):,} variables",
                format_table([self.sdev, self.explained, self.cumulative], measures, axes),
                "Loadings",
                format_table(self.loadings.round(4) + 0.0, self.columns, axes),
            ]
        )


@dataclass(frozen=True, eq=False, repr=False)
class TableComponents(Components):
    """The result of `pca`: all that `Components` has, and the items.

    Attributes
    ----------
    scores
        The items' coordinates, (n, k): ``(table - center) / scale @ loadings``.
    scale
        What each column was divided by, or None.
    names
        The items' names, or None.
    """

    scores: Floats
    scale: Floats | None
    names: Names | None
    _centring: Floats
    _unit: float

    @property
    def center(self) -> Floats:
        """The means of the columns."""
        shift, weight, offset = self._centring
        means: Floats = shift + offset / weight
        return means

    @property
    def points(self) -> Floats:
        """The scores, by the name that every ordination's map has."""
        return self.scores

    def transform(self, new: Any) -> Floats:
        """The scores of new rows, dense or sparse."""
        width, loadings = len(self.loadings), self.loadings * self._unit
        if is_sparse(new):
            return centre_like(read_new_sparse(new, width), self._centring).times(loadings)
        return DenseMatrix(read_new_rows(new, self.columns, width), self._centring).times(loadings)

    def inverse_transform(self, scores: Any) -> Floats:
        """The rows, in the table's own units, that have these k scores and no others."""
        k = len(self.sdev)
        given = read_new_rows(scores, np.array(axis_names(k, "PC")), k, "scores")
        rows = given @ self.loadings.T
        return (rows if self.scale is None else rows * self.scale) + self.center

    def biplot(self, exponent: float = 1, *, unit_variance: bool = False) -> Biplot:
        """Gabriel's biplot, with the conventions of R's ``biplot.prcomp``.

        Parameters
        ----------
        exponent
            The power of the singular values that goes to the variables, from 0 to 1; the items get
            the rest. At 0 the items keep their distances, and at 1 the variables their covariances.
        unit_variance
            Multiply the items by the root of n and divide the variables by it, so that at an
            exponent of 1 the items have unit variance and an arrow's length is its deviation.
        """
        exponent = read_number(exponent, "exponent", 0, 1)
        root = math.sqrt(len(self.scores))
        shares = (self.sdev * root) ** exponent / (root if unit_variance else 1)
        return Biplot(ratio(self.scores, shares), self.loadings * shares, self.names, self.columns)

    def calibrated_axes(
        self, axes: tuple[int, int] = (0, 1), *, ticks: int = 5
    ) -> list[CalibratedAxis]:
        """Gower and Hand's biplot: an axis for each variable, to draw over ``scores[:, axes]``.

        Parameters
        ----------
        axes
            The two components, counted from 0.
        ticks
            About how many ticks an axis gets.
        """
        plane = [read_count(axis, "axes", 0, len(self.sdev) - 1) for axis in np.ravel(axes)]
        if len(plane) != 2 or plane[0] == plane[1]:
            raise ValueError(f"axes must be two different components, not {axes}.")
        ticks = read_count(ticks, "ticks", 2, 1000)
        width, scores = len(self.loadings), self.scores[:, plane]
        names = range(width) if self.columns is None else self.columns
        scales = np.ones(width) if self.scale is None else self.scale
        variables = zip(names, self.loadings[:, plane], self.center, scales, strict=True)
        return [
            CalibratedAxis.of(name, scores, loadings, center, scale, ticks)
            for name, loadings, center, scale in variables
        ]

    def to_frame(self) -> "pd.DataFrame":
        """The scores, with the items' names."""
        return axes_frame(self.scores, self.names, "PC")
