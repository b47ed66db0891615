"""Simple correspondence analysis (Benzécri 1973; Greenacre 1984)."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastmva._base.arguments import read_count
from fastmva._base.names import read_new_rows
from fastmva._base.results import format_table
from fastmva._base.tables import Table, is_sparse
from fastmva._base.types import Floats, Names
from fastmva.ordination._axes import axis_names, ratio
from fastmva.ordination._counts import (
    check_margins,
    line_totals,
    read_counts,
    read_supplementary,
    refuse_negative,
)
from fastmva.ordination._profiles import Profiles, analyse, interleave, project
from fastmva.ordination._sparse import read_new_sparse

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class ProfileMap:
    """What simple and multiple correspondence analysis both give.

    Attributes
    ----------
    inertias, total_inertia
        The principal inertias of the k axes, and the inertia of the whole table.
    rows, columns
        Their coordinates and diagnostics, as `Profiles`.
    """

    inertias: Floats
    total_inertia: float
    rows: Profiles
    columns: Profiles

    @property
    def explained(self) -> Floats:
        """Each axis's share of the total inertia, or 0 if there is none."""
        return ratio(self.inertias, self.total_inertia)

    @property
    def points(self) -> Floats:
        """The rows' principal coordinates, by the name that every ordination's map has."""
        return self.rows.principal

    @property
    def names(self) -> Names | None:
        """The rows' names, or None."""
        return self.rows.names

    def to_frame(self) -> "pd.DataFrame":
        """The frames of the rows and of the columns, under an outer index that says which."""
        import pandas as pd

        return pd.concat({"row": self.rows.to_frame(), "column": self.columns.to_frame()})

    def _inertia_table(self) -> str:
        cells = [self.inertias, self.explained, self.explained.cumsum()]
        return format_table(cells, ["Inertia", "Share", "Cumulative"], axis_names(len(cells[0])))


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence(ProfileMap):
    """The result of `correspondence`: all that `ProfileMap` has, and a test of independence.

    Attributes
    ----------
    chi_square, degrees_of_freedom
        Pearson's statistic, which is the total inertia times the sum of the counts.
    """

    chi_square: float
    degrees_of_freedom: int

    @property
    def p_value(self) -> float:
        """Of `chi_square`, by the large-sample approximation."""
        from scipy.special import chdtrc

        return float(chdtrc(self.degrees_of_freedom, self.chi_square))

    def transform(self, new: Any) -> Floats:
        """The principal coordinates of more rows of counts, which have the table's columns."""
        columns, width = self.columns, len(self.columns.mass)
        sparse = is_sparse(new)
        counts = read_new_sparse(new, width) if sparse else read_new_rows(new, columns.names, width)
        refuse_negative(Table(counts), "new")
        active = ~columns.supplementary
        counts = _take(counts, None, active)
        totals = line_totals(counts, "row", None, "new")
        placed: Floats = counts @ columns.standard[active] / totals[:, None]
        return placed

    def __repr__(self) -> str:
        return "\n".join(
            [
                f"Correspondence analysis: total inertia {self.total_inertia:.5g}, chi-square "
                f"{self.chi_square:.5g} on {self.degrees_of_freedom:,} degrees of freedom",
                self._inertia_table(),
                f"Rows\n{self.rows}\nColumns\n{self.columns}",
            ]
        )


def correspondence(
    table: Any, k: int = 2, *, supplementary_rows: Any = None, supplementary_columns: Any = None
) -> Correspondence:
    """Correspondence analysis: a joint map of the rows and columns of a table of counts.

    Parameters
    ----------
    table
        An array, a frame or a SciPy sparse matrix, with no negative entry and no empty row or
        column. Leave its margins out.
    k
        The number of axes, at most the table's shorter side. Those without inertia are zero.
    supplementary_rows, supplementary_columns
        Names, positions or a mask of those that are placed in the map but do not shape it.

    Examples
    --------
    >>> fit = fastmva.correspondence([[20, 5, 5], [5, 20, 5], [5, 5, 50]])
    >>> fit.inertias.round(4), round(fit.chi_square, 2)
    (array([0.4444, 0.25  ]), 83.33)
    """
    counts = read_counts(table)
    height, width = counts.values.shape
    extra_rows = read_supplementary(supplementary_rows, counts.names, height, "row")
    extra_columns = read_supplementary(supplementary_columns, counts.columns, width, "column")
    active = _take(counts.values, ~extra_rows, ~extra_columns)
    if min(active.shape) < 2:
        raise ValueError(f"table needs 2 active rows and 2 columns, but has shape {active.shape}.")
    k = read_count(k, "k", most=min(active.shape))

    row_names, column_names = _names(counts.names, height), _names(counts.columns, width)
    row_totals = line_totals(active, "row", row_names[~extra_rows])
    column_totals = line_totals(active.T, "column", column_names[~extra_columns])
    check_margins(
        Table(active, row_names[~extra_rows], column_names[~extra_columns]),
        row_totals,
        column_totals,
    )
    singular_values, rows, columns = analyse(active, row_totals, column_totals, k)
    total_inertia = float(rows.inertia.sum()) if singular_values[0] else 0.0

    all_rows, all_columns = rows, columns
    if extra_rows.any():
        lines = _take(counts.values, extra_rows, ~extra_columns)
        totals = line_totals(lines, "row", row_names[extra_rows])
        all_rows = interleave(rows, project(lines, totals, columns, singular_values), extra_rows)
    if extra_columns.any():
        lines = _take(counts.values, ~extra_rows, extra_columns).T
        totals = line_totals(lines, "column", column_names[extra_columns])
        extra = project(lines, totals, rows, singular_values)
        all_columns = interleave(columns, extra, extra_columns)
    return Correspondence(
        singular_values**2,
        total_inertia,
        replace(all_rows, names=counts.names),
        replace(all_columns, names=counts.columns),
        total_inertia * float(row_totals.sum()),
        (active.shape[0] - 1) * (active.shape[1] - 1),
    )


def _names(names: Names | None, count: int) -> Names:
    """Positions stand in for names, so that errors about a part of the table point into it."""
    return np.arange(count) if names is None else names


def _take(counts: Any, rows: NDArray[np.bool_] | None, columns: NDArray[np.bool_]) -> Any:
    counts = counts if rows is None or rows.all() else counts[rows]
    return counts if columns.all() else counts[:, columns]
