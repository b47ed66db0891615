"""Square matrices of dissimilarities: recognising them, and repairing their rounding."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing, name_of
from fastmva._base.names import match_names
from fastmva._base.tables import Table
from fastmva._native import distance as native
from fastmva.distance._cells import Cells, is_dense
from fastmva.distance._condensed import squareform

#: Faults below this share of the largest entry are rounding: float32 leaves as much, and so does
#: the root of a float64 that should have been zero.
ROUNDING = 1e-6


def looks_like_dissimilarities(values: Cells) -> bool:
    """Whether a table is square and symmetric, with a zero diagonal, all but for rounding."""
    size = values.shape[0]
    if values.shape != (size, size) or size < 2 or values.dtype.kind != "f":
        return False
    if is_dense(values):
        found = native.survey(values)
        largest = max(found["largest_above"], found["largest_below"])
        fault = max(found["asymmetry"], -found["smallest"])
    else:
        largest, fault = values.max(), max(abs(values - values.T).max(), -values.min())
    return bool(largest > 0 and max(fault, np.abs(values.diagonal()).max()) <= ROUNDING * largest)


def align_square(table: Table, argument: str) -> Table:
    """A square table with its items' names, and its columns in the order of its rows."""
    square, names, columns = table.values, table.names, table.columns
    if square.ndim != 2 or square.shape[0] != square.shape[1] or not len(square):
        raise ValueError(f"{argument} must be a square matrix, but has shape {square.shape}.")
    if names is None or columns is None:
        return Table(square, columns, columns)
    if set(names) == set(columns):
        order = match_names(names, columns, argument, "column")
        square = square if order is None else square.take(order, axis=1)
    elif names.tolist() == list(range(len(names))):
        names = columns
    return Table(square, names, names)


def read_square(table: Table, argument: str) -> NDArray[Any]:
    """The dissimilarities of an aligned square: itself, or a condensed copy if it needs repair.

    Only the upper triangle of the result counts. NaN and infinity are left for the method to judge.
    """
    square = table.values
    found = native.survey(square)
    above, below = found["largest_above"], found["largest_below"]
    tolerance = ROUNDING * max(above, below)
    if tolerance == np.inf:
        tolerance = ROUNDING * np.abs(square[np.isfinite(square)]).max(initial=0)

    off_zero = np.flatnonzero(np.abs(square.diagonal()) > tolerance)
    if len(off_zero):
        raise ValueError(
            f"{argument} must have a zero diagonal, but does not in "
            f"{listing('row', off_zero, table.names)}. Are these similarities?"
        )
    is_lower = above == 0 and (below > 0 or found["missing_above"] > found["missing_below"])
    if above and below:
        require_symmetry(table, tolerance, argument, found)
    if not is_lower and found["smallest"] == 0:
        return square
    condensed = squareform(square.T if is_lower else square, checks=False)
    condensed[(condensed < 0) & (condensed >= -tolerance)] = 0
    return condensed


def require_symmetry(
    table: Table, tolerance: float, argument: str, found: "native.SquareSurvey | None" = None
) -> None:
    """Refuse a square whose triangles differ by more than `tolerance`, or in what they lack."""
    square = table.values
    found = found or native.survey(square)
    gaps_agree = found["missing_above"] == found["missing_below"] == found["missing_both"]
    if gaps_agree and found["asymmetry"] <= tolerance:
        return
    for i, row in enumerate(square):
        agrees = np.isclose(row, square[:, i], rtol=0, atol=tolerance, equal_nan=True)
        if not agrees.all():
            break
    j = int(agrees.argmin())
    raise ValueError(
        f"{argument} must be symmetric, but has {square[i, j]} from item "
        f"{name_of(i, table.names)} to item {name_of(j, table.names)} and {square[j, i]} back. "
        "Average it with its transpose if that is what you mean."
    )
