"""Isotonic regression."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.arguments import read_weights
from fastmva._base.results import format_table, to_frame
from fastmva._base.tables import Table, check_table, read_numbers
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import scaling as native

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, init=False, eq=False, repr=False)
class IsotonicFit:
    """The result of `isotonic_regression`.

    Attributes
    ----------
    x
        The fitted values.
    weights
        The total weight of each block, a run of equal fitted values.
    blocks
        Where each block starts, and then the number of values.
    names
        The index of a Series, or None.
    """

    x: Floats
    weights: Floats
    blocks: Indices
    names: Names | None

    def __init__(self, x: Floats, weights: Floats, blocks: Indices, names: Names | None) -> None:
        # A third of the cost of a frozen dataclass's own, which would show in small calls.
        self.__dict__.update(x=x, weights=weights, blocks=blocks, names=names)

    def __getitem__(self, field: str) -> Any:
        """A field by its name, as SciPy's result allows."""
        return self.__dict__[field]

    def to_frame(self) -> "pd.DataFrame":
        """Each value's fit and the number of its block."""
        block = np.repeat(np.arange(len(self.weights)), np.diff(self.blocks))
        return to_frame({"x": self.x, "block": block}, self.names)

    def __repr__(self) -> str:
        starts = self.blocks[:-1]
        cells = np.column_stack([self.x[starts], self.weights])
        return f"Isotonic regression of {len(self.x):,} values, by each block's start\n" + (
            format_table(cells, starts, ["Level", "Weight"])
        )


def isotonic_regression(
    y: ArrayLike, *, weights: ArrayLike | None = None, increasing: bool = True
) -> IsotonicFit:
    """The monotone sequence nearest to `y` by weighted least squares.

    It pools adjacent violators (Ayer et al. 1955), in time linear in the number of values.

    Parameters
    ----------
    y
        Finite values, in order.
    weights
        One for each value. A value of weight 0 has no say, and joins a neighbouring block.
    increasing
        Whether the fit rises or falls.

    Examples
    --------
    >>> fit = fastmva.isotonic_regression([1, 4, 2, 5])
    >>> fit.x
    array([1., 3., 3., 5.])
    >>> fit
    Isotonic regression of 4 values, by each block's start
      Level Weight
    0     1      1
    1     3      2
    3     5      1
    """
    table = _read_sequence(y, "y")
    values = table.values
    given = None if weights is None else _read_sequence(weights, "weights").values
    if given is not None and given.shape != values.shape:
        raise ValueError(
            "Input arrays y and w must have one dimension of equal length, "
            f"but y has shape {values.shape} and weights has {given.shape}."
        )
    if values.ndim != 1:
        raise ValueError(
            f"The y array has incorrect number of dimensions: {values.ndim}; expected 1."
        )
    return _pool(values, given, increasing, table.names) or _pool_rescaled(table, given, increasing)


def _read_sequence(values: Any, argument: str) -> Table:
    is_scalar = values.ndim == 0 if type(values) is np.ndarray else np.isscalar(values)
    return read_numbers([values] if is_scalar else values, argument)


def _pool(
    values: Floats, weights: Floats | None, increasing: bool, names: Names | None
) -> IsotonicFit | None:
    """None if there is nothing to fit, or if a number is bad or needs rescaling."""
    size = len(values)
    fitted, totals, starts = np.empty(size), np.empty(size), np.empty(size + 1, np.int64)
    count = native.isotonic(values, weights, increasing, fitted, totals, starts)
    if count < 1:
        return None
    totals, starts = totals[:count], starts[: count + 1]
    if count < size // 8:  # lets the long arrays go
        totals, starts = totals.copy(), starts.copy()
    return IsotonicFit(fitted, totals, starts, names)


def _pool_rescaled(table: Table, weights: Floats | None, increasing: bool) -> IsotonicFit:
    check_table(table, "y")
    size = len(table.values)
    weights = np.ones(size) if weights is None else read_weights(weights, "weights", size)
    shift = max(int(np.frexp(np.abs(table.values).max())[1]) - 900, 0)
    weight_shift = int(np.frexp(weights.max())[1])
    values, weights = np.ldexp(table.values, -shift), np.ldexp(weights, -weight_shift)
    fit = _pool(values, weights, increasing, table.names)
    assert fit is not None
    totals = np.ldexp(fit.weights, weight_shift)
    return IsotonicFit(np.ldexp(fit.x, shift), totals, fit.blocks, fit.names)
