"""A Python function as the metric. It gets the rows as they are, numbers or not."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmva._base.tables import Table, is_instance_of, is_sparse


def read_any_rows(data: Any, argument: str) -> Table:
    if is_sparse(data):
        raise TypeError(f"{argument} is sparse, so the metric must be given by name.")
    rows = np.asarray(data)
    if rows.ndim not in (1, 2):
        raise ValueError(f"{argument} must have 1 or 2 dimensions, but has shape {rows.shape}.")
    rows = rows[:, None] if rows.ndim == 1 else rows.view()
    rows.flags.writeable = False
    if is_instance_of(data, "pandas", "DataFrame"):
        return Table(rows, data.index.to_numpy(), data.columns.to_numpy())
    return Table(rows)


def call_on_pairs(
    metric: Callable[..., float], tables: list[Table], options: dict[str, Any], out: NDArray[Any]
) -> None:
    """Fill `out` for the pairs within one table, or between two."""
    options = {name: value for name, value in options.items() if name != "nan_policy"}
    rows = [table.values for table in tables]
    pairs = itertools.combinations(rows[0], 2) if len(rows) == 1 else itertools.product(*rows)
    entries = out.reshape(-1)
    for position, (x, y) in enumerate(pairs):
        entries[position] = metric(x, y, **options)
