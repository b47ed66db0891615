"""From a table to its centred, scaled columns, with no loss to a large mean or extreme units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastmva._base.scaling import Scale, column_scales
from fastmva._base.tables import Table, check_table
from fastmva._base.types import Floats
from fastmva.ordination._matrices import DenseMatrix, Matrix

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


def centre_dense(table: Table, scale: Scale = False, argument: str = "table") -> CentredTable:
    """Centre a table with rows and columns. Its entries are checked in the same pass."""
    values = table.values
    matrix = DenseMatrix.plain(values)
    matrix.centring[0] = values[0]
    sums, squares, lowest, highest = matrix.summary()
    unit, scales = 1.0, None
    smallest = squares.min() if scale else squares.max()
    if not 1 / SAFE_RANGE < smallest <= squares.max() < SAFE_RANGE:
        check_table(table, argument)
        extents = np.maximum(highest, -lowest)
        require_representable(extents, argument)
        if scale and not extents.all():
            column_scales(table, scale, argument)  # raises, and names the constant columns
        unit = 1.0 if scale else float(extents.max()) or 1.0
        matrix.centring[1] = 1 / (extents if scale else unit)
        sums, squares, lowest, highest = matrix.summary()

    means = sums / len(values)
    squares -= sums * means
    matrix.centring[2] = means
    if (sums * means > 100 * squares).any():  # the first row was an outlier, and a poor shift
        squares = matrix.summary()[1]
    if scale:
        spreads = highest - lowest if scale == "range" else np.sqrt(squares / (len(values) - 1))
        scales = spreads / matrix.centring[1]
        matrix.centring[1:] /= spreads
        squares /= spreads**2
    return CentredTable(matrix, matrix.centring, squares, scales, unit)


def require_representable(extents: Any, argument: str) -> None:
    """Refuse spreads that overflow, or whose reciprocals do."""
    extents = np.atleast_1d(extents)
    if (extents > 1e300).any() or ((extents > 0) & (extents < 1e-300)).any():
        raise ValueError(f"{argument} is out of range: it varies too much or little. Rescale it.")
