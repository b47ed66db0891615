"""The coordinates of biplots: Gabriel's arrows, and Gower and Hand's calibrated axes."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.results import format_table
from fastmva._base.types import Floats, Names
from fastmva.ordination._axes import axes_frame, axis_names

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Biplot:
    """Gabriel's (1971) biplot: ``items @ variables.T`` is the centred, scaled table at rank k.

    `names` and `columns` name the rows of `items` and of `variables`, or are None.
    """

    items: Floats
    variables: Floats
    names: Names | None
    columns: Names | None

    def to_frame(self) -> "pd.DataFrame":
        """The items and then the variables, under an outer index that says which."""
        import pandas as pd

        parts = {"item": (self.items, self.names), "variable": (self.variables, self.columns)}
        return pd.concat({kind: axes_frame(*part, "PC") for kind, part in parts.items()})

    def __repr__(self) -> str:
        table = format_table(self.variables, self.columns, axis_names(self.items.shape[1], "PC"))
        return f"Biplot of {len(self.items):,} items, with variables at\n{table}"


@dataclass(frozen=True, eq=False)
class CalibratedAxis:
    """A variable as a line through the origin of the scores (Gower and Hand 1996).

    The foot of the perpendicular from an item reads off its value in the table of rank 2.

    Attributes
    ----------
    name
        The column's name or number.
    direction
        The unit vector along which the variable grows; zero if the plane shows nothing of it.
    ticks, positions
        Round values in the variable's own units that span the items, and where they lie.
    """

    name: Any
    direction: Floats
    ticks: Floats
    positions: Floats

    @classmethod
    def of(
        cls, name: Any, scores: Floats, loadings: Floats, center: float, scale: float, count: int
    ) -> "CalibratedAxis":
        length = math.hypot(*loadings)
        if length < 1e-12:
            return cls(name, np.zeros(2), np.empty(0), np.empty((0, 2)))
        direction = loadings / length
        fitted = scale * (scores @ loadings)
        ticks = round_values(center + fitted.min(), center + fitted.max(), count)
        return cls(name, direction, ticks, np.outer((ticks - center) / (scale * length), direction))


def round_values(low: float, high: float, count: int) -> Floats:
    """About `count` multiples of 1, 2 or 5 times a power of ten, which cover low to high."""
    if not high > low:
        return np.array([low])
    rough = (high - low) / (count - 1)
    exponent = math.floor(math.log10(rough))
    digit = min((1, 2, 5, 10), key=lambda digit: abs(math.log(digit * 10.0**exponent / rough)))
    step = digit * 10.0**exponent
    multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
    # Read from decimal, so that three tenths prints as 0.3.
    return np.array([float(f"{multiple * digit}e{exponent}") for multiple in multiples])
