"""Correspondence analysis proper: the principal axes of profiles under the chi-square metric.

The notation is Greenacre's (2017, "Correspondence Analysis in Practice", appendix A).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmva._base.results import format_table
from fastmva._base.settings import require_memory
from fastmva._base.tables import is_sparse
from fastmva._base.types import Floats, Names
from fastmva._native.ordination import standardise_sparse
from fastmva.ordination._axes import axes_frame, axis_names, axis_signs, pad_columns, ratio
from fastmva.ordination._matrices import DenseMatrix, Matrix, SparseMatrix, sparse_parts
from fastmva.ordination._singular import decompose

if TYPE_CHECKING:
    import pandas as pd

#: Singular values are at most 1. Below this they are rounding, and so are distances.
NEGLIGIBLE = 1e-13


@dataclass(frozen=True, eq=False, repr=False)
class Profiles:
    """The rows, or the columns, of a correspondence analysis.

    Attributes
    ----------
    principal, standard
        Coordinates whose weighted variance is each axis's inertia, and 1.
    mass
        Each one's share of the grand total; 0 if it is supplementary.
    distance
        The chi-square distance from the average profile.
    supplementary
        Which took no part in finding the axes.
    names
        Their names, or None.
    """

    principal: Floats
    standard: Floats
    mass: Floats
    distance: Floats
    supplementary: NDArray[np.bool_]
    names: Names | None

    @property
    def inertia(self) -> Floats:
        """Each one's part of the total inertia."""
        return self.mass * self.distance**2

    @property
    def contribution(self) -> Floats:
        """Each one's share of each axis's inertia."""
        return self.mass[:, None] * self.standard**2

    @property
    def cos2(self) -> Floats:
        """The share of each one's squared distance that lies along each axis."""
        return ratio(self.principal, self.distance[:, None]) ** 2

    @property
    def points(self) -> Floats:
        """The principal coordinates, by the name that every ordination's map has."""
        return self.principal

    def to_frame(self) -> "pd.DataFrame":
        """Principal coordinates, masses, inertias, contributions and squared cosines."""
        import pandas as pd

        points = axes_frame(self.principal, self.names).assign(mass=self.mass, inertia=self.inertia)
        shares = (
            axes_frame(getattr(self, s), self.names, f"{s}_") for s in ("contribution", "cos2")
        )
        return pd.concat([points, *shares], axis=1)

    def __repr__(self) -> str:
        headings = ["Mass", "Quality", *axis_names(self.principal.shape[1])]
        cells = np.column_stack([self.mass, self.cos2.sum(axis=1), self.principal])
        return format_table(cells.round(4) + 0.0, self.names, headings)


class Analysis(NamedTuple):
    singular_values: Floats
    rows: Profiles
    columns: Profiles


def analyse(counts: Any, row_totals: Floats, column_totals: Floats, k: int) -> Analysis:
    """The k leading axes of counts with no empty line. Axes without inertia are zero."""
    row_mass, column_mass = row_totals / row_totals.sum(), column_totals / row_totals.sum()
    residuals, row_inertia, column_inertia = _residuals(counts, row_totals, row_mass, column_mass)
    singular_values, vectors, scores, _ = decompose(residuals, min(k, min(counts.shape) - 1) or 1)
    is_real = singular_values > NEGLIGIBLE
    principal = scores / np.sqrt(row_mass)[:, None]
    signs = axis_signs(principal) * is_real
    singular_values = pad_columns(singular_values * is_real, k)

    def side(standard: Floats, mass: Floats, inertia: Floats) -> Profiles:
        distance, is_extra = distances_from(inertia / mass), np.zeros(len(mass), bool)
        return Profiles(standard * singular_values, standard, mass, distance, is_extra, None)

    row_standard = ratio(pad_columns(principal * signs, k), singular_values)
    column_standard = pad_columns(vectors * signs / np.sqrt(column_mass)[:, None], k)
    return Analysis(
        singular_values,
        side(row_standard, row_mass, row_inertia),
        side(column_standard, column_mass, column_inertia),
    )


def project(counts: Any, totals: Floats, other: Profiles, singular_values: Floats) -> Profiles:
    """Supplementary rows, whose columns are those of `other`, by the transition formula."""
    principal = counts @ other.standard / totals[:, None]
    squares = squared_distances(counts, totals, other.mass)
    standard, mass = ratio(principal, singular_values), np.zeros(len(totals))
    return Profiles(principal, standard, mass, distances_from(squares), mass == 0, None)


def squared_distances(counts: Any, totals: Floats, average: Floats) -> Floats:
    """From the profile of each row to the `average` one."""
    return _residuals(counts, totals, np.ones(len(totals)), average)[1]


def interleave(active: Profiles, extra: Profiles, is_extra: NDArray[np.bool_]) -> Profiles:
    """Both sets in the order of the table. Names are left out."""
    order = np.argsort(np.argsort(is_extra, kind="stable"))
    arrays: dict[str, Any] = {
        field: np.concatenate([values, getattr(extra, field)])[order]
        for field, values in vars(active).items()
        if field != "names"
    }
    return Profiles(**arrays, names=None)


def distances_from(squares: Floats) -> Floats:
    """The roots, with rounding made 0."""
    return np.sqrt(squares * (squares > NEGLIGIBLE**2))


def _residuals(
    counts: Any, totals: Floats, row_mass: Floats, column_mass: Floats
) -> tuple[Matrix, Floats, Floats]:
    """The standardised residuals, and their sums of squares by row and by column."""
    left, right = np.sqrt(row_mass), np.sqrt(column_mass)
    if not is_sparse(counts):
        require_memory(counts.nbytes, "A copy of the table", "Give it as a sparse matrix.")
        residuals = _dense_residuals(counts, totals, left, right)
        matrix = DenseMatrix.plain(residuals)
        return matrix, np.einsum("ij,ij->i", residuals, residuals), matrix.summary()[1]

    counts = counts.tocsr().astype(np.float64, copy=False)
    values, by_row, by_column = standardise_sparse(sparse_parts(counts), left, right, totals)
    scaled = type(counts)((values, counts.indices, counts.indptr), counts.shape)
    return SparseMatrix(scaled, left, right), by_row, by_column


def _dense_residuals(counts: Floats, totals: Floats, left: Floats, right: Floats) -> Floats:
    residuals = np.empty(counts.shape)
    row_weights, column_weights = (left / totals)[:, None], 1 / right
    step = max(1, 32768 // len(right))  # a strip stays in the cache through all three steps
    for rows in (slice(first, first + step) for first in range(0, len(counts), step)):
        strip = np.multiply(counts[rows], row_weights[rows], out=residuals[rows])
        strip *= column_weights
        strip -= left[rows, None] * right
    return residuals
