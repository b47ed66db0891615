"""The checks of `read_new_rows`, for new rows that are not a dense table of numbers."""

from typing import Any

import numpy as np

from fastmva._base.names import match_names
from fastmva._base.types import Names


def in_column_order(new: Any, columns: Names | None) -> Any:
    """A frame's columns in the order of the fitted ones. Anything else is left as it is."""
    if not hasattr(new, "columns"):
        return new
    given = np.fromiter(new.columns, dtype=object)
    order = match_names(columns, given, "new", "column")
    return new if order is None else new[given[order].tolist()]


def require_width(given: int, fitted: int) -> None:
    if given != fitted:
        raise ValueError(f"new must have the {fitted} columns of the fitted table, not {given}.")
