"""What the axes of every ordination have in common: their signs, and their names."""

from typing import TYPE_CHECKING

import numpy as np

from fastmva._base.results import to_frame
from fastmva._base.types import Floats, Names
from fastmva.ordination._matrices import DenseMatrix

if TYPE_CHECKING:
    import pandas as pd

#: Entries within this share of the largest are tied, so that rounding cannot turn an axis round.
TIE = 1e-8


def axis_signs(points: Floats, extremes: Floats | None = None) -> Floats:
    """For each column, the 1 or -1 that makes its first entry of largest magnitude positive.

    `extremes` are the columns' lowest and highest entries, if those are known.
    """
    signs = []
    lowest, highest = (
        DenseMatrix.plain(points).summary()[2:] if extremes is None else extremes
    ).tolist()
    for axis, (low, high) in enumerate(zip(lowest, highest, strict=True)):
        bar = (1 - TIE) * max(high, -low)
        if min(high, -low) >= bar:
            is_negative = points[(np.abs(points[:, axis]) >= bar).argmax(), axis] < 0
        else:
            is_negative = -low > high
        signs.append(-1.0 if is_negative else 1.0)
    return np.array(signs)


def axis_names(count: int, prefix: str = "Axis") -> list[str]:
    return [f"{prefix}{axis + 1}" for axis in range(count)]


def axes_frame(points: Floats, names: Names | None, prefix: str = "Axis") -> "pd.DataFrame":
    return to_frame(dict(zip(axis_names(points.shape[1], prefix), points.T, strict=True)), names)


def pad_columns(points: Floats, width: int) -> Floats:
    """Points, or one value for each axis, with zeros added, up to `width`."""
    missing = width - points.shape[-1]
    return np.hstack([points, np.zeros((*points.shape[:-1], missing))]) if missing else points


def ratio(numerator: Floats, denominator: Floats | float) -> Floats:
    """The quotient, with 0 wherever the denominator is."""
    quotient: Floats = numerator / np.where(denominator == 0, np.inf, denominator)
    return quotient
