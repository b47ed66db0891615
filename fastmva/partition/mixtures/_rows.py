"""The rows that a mixture is fitted to, and what must be known of their columns."""

from typing import NamedTuple

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices

#: Between these, variances and their inverses are far from the limits of float64.
LEAST_RANGE, MOST_RANGE = 1e-100, 1e100
SURVEYED_ROWS = 4096
FOLD = 32


class Rows(NamedTuple):
    values: Floats
    weights: Floats | None

    def take(self, positions: Indices) -> "Rows":
        weights = None if self.weights is None else self.weights[positions]
        return Rows(self.values[positions], weights)

    @property
    def total_weight(self) -> float:
        return float(len(self.values) if self.weights is None else self.weights.sum())


def check_ranges(table: Table, least_varying: int) -> None:
    with np.errstate(over="ignore"):
        ranges = _ranges(table.values)
    if np.count_nonzero(ranges) < least_varying:
        where = listing("column", np.flatnonzero(ranges == 0), table.columns)
        raise ValueError(f"table is constant in {where}, which no Gaussian can fit. Drop it.")
    extreme = (ranges > MOST_RANGE) | ((ranges > 0) & (ranges < LEAST_RANGE))
    if extreme.any():
        where = listing("column", np.flatnonzero(extreme), table.columns)
        raise ValueError(
            f"table has a range outside {LEAST_RANGE:g} to {MOST_RANGE:g} in {where}. Rescale it."
        )


def _ranges(values: Floats) -> Floats:
    """NumPy is slow to reduce short rows, so runs of them are laid side by side first."""
    count, d = values.shape
    if count > FOLD * FOLD:
        runs = values[: count - count % FOLD].reshape(-1, FOLD * d)
        extremes = runs.min(axis=0), runs.max(axis=0), values[-FOLD:].ravel()
        values = np.concatenate(extremes).reshape(-1, d)
    ranges: Floats = np.ptp(values, axis=0)
    return ranges


def survey_columns(values: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and the step that it is rounded to: 0 unless it has repeats."""
    columns = values[:: -(-len(values) // SURVEYED_ROWS)].T.copy()
    columns.sort()
    gaps = np.diff(columns)
    # 0.1 + 0.2 is a repeat of 0.3.
    is_step = gaps > 4 * np.finfo(float).eps * np.abs(columns[:, 1:])
    is_rounded = is_step.any(axis=1) & ~is_step.all(axis=1)
    steps = np.zeros(len(columns))
    steps[is_rounded] = np.where(is_step[is_rounded], gaps[is_rounded], np.inf).min(axis=1)
    return columns[:, columns.shape[1] // 2].copy(), steps
