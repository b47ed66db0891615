"""The `scale` argument of the methods that take a table."""

from typing import Literal, TypeAlias

import numpy as np

from fastmva._base.arguments import read_choice
from fastmva._base.errors import listing
from fastmva._base.tables import Table
from fastmva._base.types import Floats

Scale: TypeAlias = bool | Literal["sd", "range"]


def column_scales(table: Table, scale: Scale, argument: str = "table") -> Floats | None:
    """What to divide each column by, or None to leave the table alone."""
    if not read_choice(scale, "scale", (False, True, "sd", "range")):
        return None
    values = table.values
    low = values.min(axis=0).astype(np.float64)
    ranges: Floats = values.max(axis=0) - low
    if not ranges.all():
        constant = listing("column", np.flatnonzero(ranges == 0), table.columns)
        raise ValueError(f"{argument} is constant in {constant}, which cannot be scaled. Drop it.")
    if scale == "range":
        return ranges
    # In units of the range, squares can neither overflow nor underflow.
    units = values - low
    units /= ranges
    units -= np.einsum("ij->j", units) / len(units)
    deviations: Floats = ranges * np.sqrt(np.einsum("ij,ij->j", units, units) / (len(units) - 1))
    return deviations
