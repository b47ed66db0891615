"""Checks of the arguments that are not tables."""

import math
import sys
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from fastmva._base.errors import listing, unknown_choice
from fastmva._base.tables import read_table
from fastmva._base.types import Floats

T = TypeVar("T")


def read_choice(value: T, argument: str, choices: Collection[Any]) -> T:
    """`value`, if it is one of the choices."""
    if not isinstance(value, str | int | None) or value not in choices:
        raise unknown_choice(argument, value, choices)
    return value


def read_count(value: object, argument: str, least: int = 1, most: int = 2**62) -> int:
    """`value` as a whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, int | Integral):
        raise TypeError(f"{argument} must be a whole number, not {value!r}.")
    if not least <= int(value) <= most:
        bound = f"at least {least}" if int(value) < least else f"at most {most}"
        raise ValueError(f"{argument} must be {bound}, not {value}.")
    return int(value)


def read_number(
    value: object, argument: str, least: float = -math.inf, most: float = math.inf
) -> float:
    """`value` as a real number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise TypeError(f"{argument} must be a number, not {value!r}.")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise ValueError(f"{argument} is too large for float64.")
    if not least <= float(value) <= most:
        raise ValueError(f"{argument} must be from {least:g} to {most:g}, not {value}.")
    return float(value)


def read_weights(weights: Any, argument: str, count: int, of: str = "row") -> Floats:
    """One finite, non-negative weight for each of `count` rows or columns, not all zero."""
    values = read_table(weights, argument).values
    if values.shape != (count, 1):
        raise ValueError(
            f"{argument} must hold one weight for each {of} ({count}), "
            f"but has shape {np.shape(weights)}."
        )
    if (values < 0).any():
        raise ValueError(f"{argument} is negative for {listing(of, np.flatnonzero(values < 0))}.")
    if not values.any():
        raise ValueError(f"{argument} is zero for every {of}; at least one must count.")
    return values[:, 0]
