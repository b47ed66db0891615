"""Names of items and columns: reading them, and matching two sets of them."""

from typing import Any

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.tables import is_instance_of, read_table
from fastmva._base.types import Floats, Indices, Names


def read_names(names: Any, count: int, argument: str = "names") -> Names | None:
    """One name for each of `count` items, or None."""
    if names is None:
        return None
    if isinstance(names, str):
        raise TypeError(f"{argument} must be a sequence of names, not one string.")
    array = np.fromiter(names, dtype=object)
    if len(array) != count:
        raise ValueError(f"{argument} has {len(array):,} entries, for {count:,} items.")
    return array


def match_names(
    wanted: Names | None, given: Names | None, argument: str, noun: str
) -> Indices | None:
    """Where each wanted name is among the given ones.

    None means that they go by position: the names agree, or one side has no unique names of its
    own. A frame's default numbers are its own only beside other numbers.
    """
    if wanted is None or given is None:
        return None
    if wanted.dtype.kind == given.dtype.kind == "i" and np.array_equal(wanted, given):
        return None  # the commonest case, without a Python object for each name
    wanted_list, given_list = wanted.tolist(), given.tolist()
    if wanted_list == given_list:
        return None
    position = {name: k for k, name in enumerate(given_list)}
    if len(position) < len(given_list) or len(set(wanted_list)) < len(wanted_list):
        return None
    absent = [k for k, name in enumerate(wanted_list) if name not in position]
    if not absent:
        return np.array([position[name] for name in wanted_list], dtype=np.int64)
    if any(names == list(range(len(names))) for names in (wanted_list, given_list)):
        return None
    raise ValueError(f"{argument} lacks {listing(noun, absent, wanted)}.")


def read_new_rows(
    new: Any,
    columns: Names | None,
    count: int,
    argument: str = "new",
    *,
    missing: bool = False,
    keep_float32: bool = False,
) -> Floats:
    """Rows for `predict` or `transform`, with the `count` columns of a fit, in its order."""
    new = in_column_order(as_one_row(new, count), columns, argument)
    table = read_table(new, argument, missing=missing, empty=True, keep_float32=keep_float32)
    if table.values.shape[1] != count:
        hint = " Give one item as a table of one row." if np.ndim(new) == 1 else ""
        require_width(table.values.shape[1], count, argument, hint)
    return table.values


def as_one_row(new: Any, count: int) -> Any:
    """A Series cannot be a column of new items if the fit had several, so it is one item."""
    return new.to_frame().T if count > 1 and is_instance_of(new, "pandas", "Series") else new


def in_column_order(new: Any, columns: Names | None, argument: str = "new") -> Any:
    """A frame's columns in the order of the fitted ones. Anything else is left as it is."""
    if not hasattr(new, "columns"):
        return new
    given = np.fromiter(new.columns, dtype=object)
    order = match_names(columns, given, argument, "column")
    return new if order is None else new[given[order].tolist()]


def require_width(given: int, fitted: int, argument: str = "new", hint: str = "") -> None:
    if given != fitted:
        raise ValueError(
            f"{argument} must have the {fitted} columns of the fitted table, not {given}.{hint}"
        )
