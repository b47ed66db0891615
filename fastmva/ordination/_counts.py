"""Tables of counts, dense or sparse: reading them, and setting supplementary lines aside."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.tables import Table, is_sparse, read_table
from fastmva._base.types import Floats, Names
from fastmva.ordination._sparse import locate, read_sparse

MARGIN_NAMES = {"total", "totals", "all", "sum"}


def read_counts(table: Any) -> Table:
    """The `values` of a sparse table stay sparse."""
    counts = Table(read_sparse(table)) if is_sparse(table) else read_table(table)
    refuse_negative(counts, "table")
    return counts


def refuse_negative(counts: Table, argument: str) -> None:
    values: Any = counts.values
    if not values.size or values.min() >= 0:
        return
    if is_sparse(values):
        where = locate(values, values.data < 0)
    else:
        where = listing("row", np.flatnonzero((values < 0).any(axis=1)), counts.names)
    raise ValueError(f"{argument} must hold counts, but has negative values in {where}.")


def line_totals(lines: Any, noun: str, names: Names | None, argument: str = "table") -> Floats:
    """The sum of each row of `lines`, none of which may be empty."""
    with np.errstate(over="ignore"):
        totals: Floats = np.asarray(lines.sum(axis=1)).ravel()
        if totals.sum() == np.inf:
            raise ValueError(f"{argument} is out of range: its sum is too large. Rescale it.")
    if not totals.all():
        empty = listing(noun, np.flatnonzero(totals == 0), names)
        raise ValueError(f"{argument} is empty in {empty}, and so has no profile there. Drop it.")
    return totals


def read_supplementary(
    chosen: Any, names: Names | None, count: int, noun: str
) -> NDArray[np.bool_]:
    """Which lines are supplementary. Each is given by its name or, failing that, its position."""
    mask = np.zeros(count, bool)
    if chosen is None:
        return mask
    argument = f"supplementary_{noun}s"
    keys = list(chosen) if np.iterable(chosen) and not isinstance(chosen, str) else [chosen]
    if any(isinstance(key, bool | np.bool_) for key in keys):
        if len(keys) != count:
            raise ValueError(f"{argument} has {len(keys)} flags, for {count} {noun}s.")
        return np.array(keys, bool)
    known = [] if names is None else names.tolist()
    known_set = set(known)
    if known and all(key in known_set for key in keys):
        wanted = set(keys)
        return np.array([name in wanted for name in known])
    # Where the names are numbers, a mistyped one must not pass for a position.
    by_position = not any(isinstance(name, int) for name in known)
    for key in keys:
        if by_position and isinstance(key, int | np.integer) and -count <= key < count:
            mask[key] = True
        elif key in known_set:
            mask[known.index(key)] = True
        else:
            raise ValueError(f"{argument} holds {key!r}, which is no {noun} of table.")
    return mask


def check_margins(counts: Table, row_totals: Floats, column_totals: Floats) -> None:
    """Object to a last row or column that holds the sums of the others."""
    values: Any = counts.values
    last_row, last_column = (_flat(line) for line in (values[[-1], :], values[:, [-1]]))
    sides = [
        ("row", last_row, column_totals, counts.names),
        ("column", last_column, row_totals, counts.columns),
    ]
    found = [
        (noun, names)
        for noun, last, totals, names in sides
        if (np.abs(2 * last - totals) <= 1e-9 * totals).all()
    ]
    for noun, names in found:
        if names is not None and str(names[-1]).strip().lower() in MARGIN_NAMES:
            raise ValueError(
                f"The last {noun} of table, {names[-1]!r}, holds the sums of the others. Drop it."
            )
    if len(found) == 2 and min(values.shape) > 2:
        warnings.warn(
            "The last row and column of table are the sums of the others. "
            "If they are margins, drop them.",
            stacklevel=3,
        )


def _flat(line: Any) -> Floats:
    return np.ravel(line.toarray() if is_sparse(line) else line)
