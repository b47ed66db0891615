"""Dense tables as they lie: the kernels here read either order, and float32."""

from typing import Any

import numpy as np

from fastmva._base.tables import NUMERIC_KINDS, Table, _unwrap, check_table, read_numbers


def read_in_place(table: Any, argument: str) -> Table:
    """A table with rows and columns. Its entries are left to be checked as it is centred."""
    cells, names, columns = (
        (table, None, None) if type(table) is np.ndarray else _unwrap(table, argument)
    )
    if cells.dtype.kind not in NUMERIC_KINDS:
        values = read_numbers(table, argument).values
    elif cells.flags.fnc:
        values = read_numbers(cells.T, argument, keep_float32=True).values.T
    else:
        values = read_numbers(cells, argument, keep_float32=True).values
    read = Table(values, names, columns)
    return read if values.ndim == 2 and values.size else check_table(read, argument)
