"""The condensed form of a matrix: its upper triangle, row by row."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastmva._base.arguments import read_choice
from fastmva._base.settings import require_memory
from fastmva._base.tables import read_numbers
from fastmva._base.types import Indices
from fastmva._native import distance as native


def count_pairs(size: int) -> int:
    return size * (size - 1) // 2


def count_items(condensed: NDArray[Any], argument: str) -> int:
    """The number of items whose pairs these are."""
    size = (1 + math.isqrt(1 + 8 * len(condensed))) // 2
    if count_pairs(size) != len(condensed):
        raise ValueError(
            f"{argument} is 1-D, so it is read as a condensed matrix, but its length "
            f"{len(condensed):,} is not n (n - 1) / 2 for any n. Give observations as a 2-D table."
        )
    return size


def pairs_at(positions: Indices, size: int) -> tuple[Indices, Indices]:
    """The two items of each position in a condensed matrix."""
    items = np.arange(size)
    starts = items * size - items * (items + 1) // 2
    first = np.searchsorted(starts, positions, side="right") - 1
    return first, positions - starts[first] + first + 1


def upper_rows(condensed: NDArray[Any], size: int) -> Iterator[NDArray[Any]]:
    """Views of each item's entries with the items after it."""
    for i in range(size - 1):
        yield condensed[count_pairs(size) - count_pairs(size - i) :][: size - i - 1]


def squareform(X: ArrayLike, force: str = "no", checks: bool = True) -> NDArray[Any]:
    """Turn a condensed matrix into a square one, or the reverse, keeping its dtype.

    Parameters
    ----------
    X
        A condensed vector or a square matrix.
    force
        ``"tovector"`` or ``"tomatrix"`` insists on that direction.
    checks
        Whether to refuse a square matrix that is not exactly symmetric with a zero diagonal.

    Examples
    --------
    >>> fastmva.squareform([1, 2, 3])
    array([[0, 1, 2],
           [1, 0, 3],
           [2, 3, 0]])
    """
    is_masked = type(X) is not np.ndarray and np.ma.is_masked(X)
    array = read_numbers(X, "X", keep_float32=True).values if is_masked else np.asarray(X)
    if force != "no":
        direction = read_choice(str(force).lower(), "force", ("no", "tovector", "tomatrix"))
        if direction == ("tovector" if array.ndim == 1 else "tomatrix"):
            raise ValueError(f"force is {force!r}, but X has shape {array.shape}.")
    if array.dtype.kind not in "biufc":
        raise TypeError(f"X must hold numbers, not {array.dtype}.")
    if array.ndim == 1:
        size = count_items(array, "X")
        return _convert(array, size, (size, size))
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise ValueError(f"X must be a condensed vector or square, but has shape {array.shape}.")
    if checks:
        _require_symmetry(array)
    return _convert(array, len(array), (count_pairs(len(array)),))


def _convert(array: NDArray[Any], size: int, shape: tuple[int, ...]) -> NDArray[Any]:
    if size > 1000:
        needed = math.prod(shape) * array.itemsize
        require_memory(needed, "The result", "Keep the matrix as it is.", budgeted=False)
    result = np.empty(shape, array.dtype)
    if array.itemsize > 8 or not (array.dtype.isnative and array.flags.aligned):
        _convert_by_index(array, result)
    elif array.ndim == 1:
        native.convert(result, np.ascontiguousarray(array), True)
    else:
        native.convert(np.ascontiguousarray(array), result, False)
    return result


def _convert_by_index(array: NDArray[Any], result: NDArray[Any]) -> None:
    """For the dtypes that the kernel does not move."""
    if array.ndim == 2:
        result[:] = array[np.triu_indices(len(array), 1)]
    else:
        upper = np.triu_indices(len(result), 1)
        result[upper] = result.T[upper] = array
        np.fill_diagonal(result, 0)


def _require_symmetry(square: NDArray[Any]) -> None:
    if square.dtype.char in "fd" and square.dtype.isnative and square.flags.aligned:
        found = native.survey(np.ascontiguousarray(square))
        if not (found["asymmetry"] or found["missing_above"] or found["missing_below"]):
            unequal = None
        else:
            unequal = square != square.T
    else:
        unequal = square != square.T
    if unequal is not None and unequal.any():
        i, j = divmod(int(unequal.argmax()), len(square))
        raise ValueError(
            f"X must be symmetric, but X[{i}, {j}] is {square[i, j]} and X[{j}, {i}] is "
            f"{square[j, i]}. With checks=False the upper triangle is taken."
        )
    if np.count_nonzero(square.diagonal()):
        i = int(np.flatnonzero(square.diagonal())[0])
        raise ValueError(f"X must have a zero diagonal, but X[{i}, {i}] is {square[i, i]}.")
