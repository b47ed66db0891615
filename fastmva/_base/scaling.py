"""The `scale` argument of the methods that take a table."""

from typing import Literal, TypeAlias

import numpy as np

from fastmva._base.arguments import read_choice
from fastmva._base.errors import listing
from fastmva._base.tables import Table
from fastmva._base.types import Floats

Scale: TypeAlias = bool | Literal["sd", "range"]
#: Deviations are summed over this many cells at a time, so that no table is copied whole.
CELLS_AT_ONCE = 1 << 16


def column_scales(
    table: Table, scale: Scale, argument: str = "table", weights: Floats | None = None
) -> Floats | None:
    """What to divide each column by, or None. Weights count as repeated rows would."""
    if not read_choice(scale, "scale", (False, True, "sd", "range")):
        return None
    values = table.values
    low = values.min(axis=0).astype(np.float64)
    ranges: Floats = values.max(axis=0) - low
    if not ranges.all():
        constant = listing("column", np.flatnonzero(ranges == 0), table.columns)
        raise ValueError(f"{argument} is constant in {constant}, which cannot be scaled. Drop it.")
    return ranges if scale == "range" else ranges * _deviations(values, ranges, weights)


def _deviations(values: Floats, ranges: Floats, weights: Floats | None) -> Floats:
    """In units of the range, where squares can neither overflow nor underflow."""
    size, columns = values.shape
    shares = np.full(size, 1 / size) if weights is None else weights / weights.sum()
    first, step = values[0].astype(np.float64), max(1, CELLS_AT_ONCE // columns)

    def moment(about: Floats | float, power: int) -> Floats:
        total = np.zeros(columns)
        for at in range(0, size, step):
            terms = ((values[at : at + step] - first) / ranges - about) ** power
            total += np.einsum("i,ij->j", shares[at : at + step], terms)
        return total

    deviations: Floats = np.sqrt(moment(moment(0.0, 1), 2) * size / (size - 1))
    return deviations
