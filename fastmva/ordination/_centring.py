"""From a table to its centred, scaled columns, with no loss to a large mean or extreme units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastmva._base.scaling import Scale, column_scales
from fastmva._base.tables import Table, check_table
from fastmva._base.types import Floats
from fastmva._native import ordination as native
from fastmva.ordination._matrices import NARROW, DenseMatrix, Matrix

#: Sums of squares within this factor of 1 can be squared again, as a solver's norms do.
SAFE_RANGE = 1e100


@dataclass(slots=True)
class CentredTable:
    matrix: Matrix
    #: Three rows: the matrix is ``(table - shift) * weight - offset``.
    centring: Floats
    #: The sum of squares of each column of the matrix.
    squares: Floats
    #: What a column was divided by, if the user asked for it.
    scales: Floats | None = None
    #: What every column was divided by besides, to keep it in range.
    unit: float = 1.0

    def divide(self, spreads: Floats) -> None:
        """Scale the columns of a dense matrix, which shares `centring`."""
        self.scales = spreads / self.centring[1]
        self.centring[1:] /= spreads
        self.squares /= spreads**2


def centre_dense(table: Table, scale: Scale = False, argument: str = "table") -> CentredTable:
    """Centre a table with rows and columns. Its entries are checked in the same pass."""
    values = table.values
    rows, columns = values.shape
    if columns <= min(rows, NARROW) and scale != "range":
        # Its Gram matrix will be wanted, and comes from the same pass.
        gram, found = native.centre_and_cross(values)
        centring, squares = found[0, :3], found[0, 3]
        if _is_in_range(squares, scale):
            centred = CentredTable(DenseMatrix(values, centring, gram), centring, squares)
            if scale:
                centred.divide(spreads := np.sqrt(squares / (rows - 1)))
                gram /= spreads * spreads[:, None]
            return centred
    return centre_by_summary(table, scale, argument)


def centre_by_summary(table: Table, scale: Scale, argument: str) -> CentredTable:
    """The same for any shape, and for any units."""
    values = table.values
    centring = np.zeros((3, values.shape[1]))
    centring[0], centring[1] = values[0], 1
    matrix = DenseMatrix(values, centring)
    sums, squares, lowest, highest = matrix.summary()
    unit = 1.0
    if not _is_in_range(squares, scale):
        check_table(table, argument)
        extents = np.maximum(highest, -lowest)
        require_representable(extents, argument)
        if scale and not extents.all():
            column_scales(table, scale, argument)  # raises, and names the constant columns
        unit = 1.0 if scale else float(extents.max()) or 1.0
        centring[1] = 1 / (extents if scale else unit)
        sums, squares, lowest, highest = matrix.summary()

    means = sums / len(values)
    squares -= sums * means
    centring[2] = means
    if (sums * means > 100 * squares).any():  # the first row was an outlier, and a poor shift
        squares = matrix.summary()[1]
    centred = CentredTable(matrix, centring, squares, unit=unit)
    if scale:
        centred.divide(
            highest - lowest if scale == "range" else np.sqrt(squares / (len(values) - 1))
        )
    return centred


def _is_in_range(squares: Floats, scale: Scale) -> bool:
    """Whether columns with these sums of squares are finite, and safe to analyse in their units."""
    largest = squares.max()
    return bool(1 / SAFE_RANGE < (squares.min() if scale else largest) <= largest < SAFE_RANGE)


def require_representable(extents: Any, argument: str) -> None:
    """Refuse spreads that overflow, or whose reciprocals do."""
    extents = np.atleast_1d(extents)
    if (extents > 1e300).any() or ((extents > 0) & (extents < 1e-300)).any():
        raise ValueError(f"{argument} is out of range: it varies too much or little. Rescale it.")
