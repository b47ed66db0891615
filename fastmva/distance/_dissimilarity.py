"""A matrix of dissimilarities, with the names of its items."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastmva._base.errors import listing, name_of
from fastmva._base.names import read_names
from fastmva._base.results import MAX_ROWS, format_table
from fastmva._base.tables import check_table, read_numbers
from fastmva._base.types import Names
from fastmva.distance._condensed import count_items, count_pairs, pairs_at, squareform, upper_rows
from fastmva.distance._square import ROUNDING, align_square, read_square, require_symmetry

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Dissimilarity:
    """The dissimilarities among some items. Every method that takes `data` takes this.

    Parameters
    ----------
    matrix_or_condensed
        A condensed vector, which is kept without a copy, or a square array or frame. Rounding in
        its symmetry, signs and diagonal is repaired, and one triangle may be all zero or NaN.
        Otherwise NaN marks a missing pair.
    names
        The items' names; by default, a frame's.

    Attributes
    ----------
    condensed
        The upper triangle, row by row, as `pdist` gives it. `np.asarray` returns it too.
    names
        The items' names, or None.

    Examples
    --------
    >>> fastmva.Dissimilarity([3, 4, 5], names=["a", "b", "c"])
    Dissimilarities among 3 items
      a b c
    a 0 3 4
    b 3 0 5
    c 4 5 0
    """

    condensed: NDArray[Any]
    names: Names | None

    def __init__(self, matrix_or_condensed: Any, names: Any = None) -> None:
        argument = "matrix_or_condensed"
        if isinstance(matrix_or_condensed, Dissimilarity):
            condensed, own_names = matrix_or_condensed.condensed, matrix_or_condensed.names
        else:
            table = read_numbers(matrix_or_condensed, argument, keep_float32=True)
            condensed, own_names = table.values, None
            if condensed.ndim != 1:
                table = align_square(table, argument)
                matrix, own_names = read_square(table, argument), table.names
                condensed = matrix if matrix.ndim == 1 else squareform(matrix, checks=False)
        size = count_items(condensed, argument)
        names = own_names if names is None else read_names(names, size)
        object.__setattr__(self, "condensed", _check_entries(condensed, size, names, argument))
        object.__setattr__(self, "names", names)

    @classmethod
    def from_similarity(cls, matrix: Any, names: Any = None) -> Self:
        """The dissimilarities sqrt(s_ii + s_jj - 2 s_ij) of a square matrix of similarities.

        They are Euclidean if the matrix is positive semi-definite (Gower 1966, Biometrika 53).

        Examples
        --------
        >>> fastmva.Dissimilarity.from_similarity([[1, 0.5], [0.5, 1]]).condensed
        array([1.])
        """
        table = align_square(read_numbers(matrix, "matrix"), "matrix")
        square = check_table(table, "matrix", missing=True).values
        own = square.diagonal()
        if np.isnan(own).any():
            rows = listing("row", np.flatnonzero(np.isnan(own)), table.names)
            raise ValueError(f"matrix has a missing diagonal in {rows}.")
        tolerance = ROUNDING * max(np.nanmax(square), -np.nanmin(square))
        require_symmetry(table, tolerance, "matrix")
        squared = squareform(square, checks=False)
        for i, row in enumerate(upper_rows(squared, len(own))):
            row[:] = (own[i] - row) + (own[i + 1 :] - row)
        if (impossible := squared < -tolerance).any():
            pair = _name_pair(int(impossible.argmax()), len(own), table.names)
            raise ValueError(
                f"In matrix, items {pair} are more like each other than like themselves. "
                "Are these dissimilarities already?"
            )
        np.sqrt(np.maximum(squared, 0, out=squared), out=squared)
        return cls(squared, table.names if names is None else names)

    @property
    def size(self) -> int:
        """The number of items."""
        return count_items(self.condensed, "condensed")

    def square(self) -> NDArray[Any]:
        """The whole symmetric matrix."""
        return squareform(self.condensed)

    def to_frame(self) -> "pd.DataFrame":
        """The whole matrix as a pandas frame, with the names on both sides."""
        import pandas as pd

        return pd.DataFrame(self.square(), index=self.names, columns=self.names, copy=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.condensed, dtype, copy=copy)

    def __repr__(self) -> str:
        size, shown = self.size, min(self.size, MAX_ROWS + 1)
        rows = zip(range(shown - 1), upper_rows(self.condensed, size), strict=False)
        corner = np.zeros(count_pairs(shown))
        for (i, row), part in zip(rows, upper_rows(corner, shown), strict=True):
            part[:] = row[: shown - i - 1]
        lines = format_table(squareform(corner), self.names, self.names).splitlines()
        if lines[-1].startswith("... ("):
            lines[-1] = "..."
        return "\n".join([f"Dissimilarities among {size:,} items", *lines])


def of_valid_entries(condensed: NDArray[Any], names: Names | None) -> Dissimilarity:
    """Spares two passes over entries that a kernel has already checked."""
    result = object.__new__(Dissimilarity)
    vars(result).update(condensed=condensed, names=names)
    return result


def _check_entries(
    condensed: NDArray[Any], size: int, names: Names | None, argument: str
) -> NDArray[Any]:
    """The entries, with negative ones that are only rounding set to zero."""
    smallest, largest = np.fmin.reduce(condensed, initial=0), np.fmax.reduce(condensed, initial=0)
    if largest == np.inf or smallest < -ROUNDING * largest:
        worst = largest if largest == np.inf else smallest
        pair = _name_pair(int((condensed == worst).argmax()), size, names)
        raise ValueError(
            f"Dissimilarities must be finite and not negative, but {argument} has {worst} "
            f"between items {pair}. Mark a missing pair with NaN."
        )
    return np.maximum(condensed, 0) if smallest < 0 else condensed


def _name_pair(position: int, size: int, names: Names | None) -> str:
    first, second = pairs_at(np.array([position]), size)
    return f"{name_of(first[0], names)} and {name_of(second[0], names)}"
