"""SciPy's linkage matrix Z as an argument."""

from typing import Any

import numpy as np

from fastmva._base.tables import read_numbers
from fastmva._base.types import Floats
from fastmva._native import trees as native
from fastmva.distance._data import Data


def read_linkage(Z: Any, size: int | None = None) -> Floats:
    """A checked Z, which may be the user's own array. Given a `size`, it may stop early."""
    values = read_numbers(Z, "Z").values
    if values.ndim != 2 or values.shape[1] != 4:
        raise ValueError(f"Z must be a linkage matrix of 4 columns, but has shape {values.shape}.")
    native.check(values, len(values) + 1 if size is None else size)
    return values


def require_same_items(Z: Floats, data: Data) -> None:
    if data.size != len(Z) + 1:
        raise ValueError(
            f"The tree has {len(Z) + 1:,} leaves, but {data.argument} has {data.size:,} items."
        )


def require_finite_heights(Z: Floats, job: str) -> None:
    if np.isinf(Z[:, 2]).any():
        raise ValueError(f"{job} needs finite heights, but row {Z[:, 2].argmax()} of Z has inf.")


def swap_children(Z: Floats, rows: Any) -> Floats:
    """A copy of Z, with the children exchanged wherever `rows` is true."""
    swapped = Z.copy()
    swapped[:, 0], swapped[:, 1] = (
        np.where(rows, Z[:, 1], Z[:, 0]),
        np.where(rows, Z[:, 0], Z[:, 1]),
    )
    return swapped
