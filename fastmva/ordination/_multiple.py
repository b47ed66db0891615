"""Multiple correspondence analysis (Greenacre 2017, "Correspondence Analysis in Practice")."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.errors import listing
from fastmva._base.names import in_column_order, require_width
from fastmva._base.types import Floats, Indices, Names
from fastmva.ordination._categories import Categories, read_categories
from fastmva.ordination._correspondence import ProfileMap
from fastmva.ordination._profiles import NEGLIGIBLE, analyse, distances_from, squared_distances


@dataclass(frozen=True, eq=False, repr=False)
class MultipleCorrespondence(ProfileMap):
    """The result of `multiple_correspondence`. Its rows are items, and its columns categories.

    The rows are always those of the indicator matrix: an item lies at the mean of the standard
    coordinates of its categories.

    Attributes
    ----------
    method
        What `inertias`, `total_inertia` and the columns' principal coordinates refer to.
    indicator_inertias
        The inertias of the indicator matrix, before any adjustment.
    variables, levels
        The table's column names (or None), and the categories of each, in the order of `columns`.
    """

    method: str
    indicator_inertias: Floats
    variables: Names | None
    levels: list[list[Any]]

    @property
    def variable_of(self) -> Indices:
        """For each category, the position of its variable."""
        return np.repeat(np.arange(len(self.levels)), list(map(len, self.levels)))

    def transform(self, new: Any) -> Floats:
        """The principal coordinates of more items, whose categories must be known ones."""
        if not len(new):
            return np.empty((0, self.columns.standard.shape[1]))
        found = read_categories(in_column_order(new, self.variables), "new")
        require_width(len(found.levels), len(self.levels))
        codes = [self._recode(found, variable) for variable in range(len(self.levels))]
        indicator = replace(found, levels=self.levels, codes=codes).indicator()
        placed: Floats = indicator @ self.columns.standard / len(codes)
        return placed

    def _recode(self, found: Categories, variable: int) -> Indices:
        position = {level: code for code, level in enumerate(self.levels[variable])}
        for level in found.levels[variable]:
            if level not in position:
                where = listing("column", variable, self.variables)
                raise ValueError(f"new has {level!r} in {where}, which the fitted table has not.")
        codes = np.array([position[level] for level in found.levels[variable]])
        return codes[found.codes[variable]]

    def __repr__(self) -> str:
        return "\n".join(
            [
                f"Multiple correspondence analysis of {len(self.rows.mass):,} items and "
                f"{len(self.levels):,} variables: {self.method} inertia {self.total_inertia:.5g}",
                self._inertia_table(),
                f"Categories\n{self.columns}",
            ]
        )


def multiple_correspondence(
    table: Any, k: int = 2, *, method: Literal["adjusted", "indicator", "burt"] = "adjusted"
) -> MultipleCorrespondence:
    """Multiple correspondence analysis: a joint map of items and of the categories they fall in.

    Parameters
    ----------
    table
        A frame or array with at least two variables. Each distinct value is a category.
    k
        The number of axes. Those without inertia are zero.
    method
        ``"indicator"`` and ``"burt"`` give the inertias of those matrices, which are inflated by
        each variable's perfect association with itself. ``"adjusted"`` leaves that out.

    Examples
    --------
    >>> answers = [["yes", "tea"], ["yes", "tea"], ["no", "tea"], ["no", "milk"]]
    >>> fit = fastmva.multiple_correspondence(answers, 1)
    >>> fit.columns.names.tolist(), fit.inertias.round(4), fit.explained.round(4)
    (['0:no', '0:yes', '1:milk', '1:tea'], array([0.3333]), array([1.]))
    """
    read_choice(method, "method", ("adjusted", "indicator", "burt"))
    categories = read_categories(table)
    count = len(categories.levels)
    if count < 2:
        raise ValueError("table must have at least 2 variables, but has 1.")
    indicator = categories.indicator()
    size, width = indicator.shape
    k = read_count(k, "k", most=min(size, width))
    totals = np.bincount(indicator.indices).astype(np.float64)
    singular_values, rows, columns = analyse(indicator, np.full(size, float(count)), totals, k)
    inertias = indicator_inertias = singular_values**2

    if method != "indicator":
        roots = inertias
        if method == "adjusted":
            excess = count * inertias - 1
            roots = np.where(excess > count * NEGLIGIBLE, excess / (count - 1), 0)
        distance = _burt_distances(indicator, columns.mass, count, method == "adjusted")
        columns = replace(columns, principal=columns.standard * roots, distance=distance)
        inertias = roots**2
    return MultipleCorrespondence(
        inertias,
        float(columns.inertia.sum()),
        replace(rows, names=categories.names),
        replace(columns, names=categories.level_names()),
        method,
        indicator_inertias,
        categories.variables,
        categories.levels,
    )


def _burt_distances(indicator: Any, mass: Floats, count: int, adjusted: bool) -> Floats:
    """Those of the Burt matrix's rows. `adjusted` leaves out each variable's own block."""
    burt = indicator.T @ indicator
    squares = squared_distances(burt, burt.diagonal() * count, mass)
    if adjusted:
        # A category that a share p of the items have gets (1 / p - 1) / count from its own block.
        own = (1 / (count * mass) - 1) / count
        squares = np.where(squares - own > NEGLIGIBLE * squares, squares - own, 0)
        squares *= count / (count - 1)
    return distances_from(squares)
