"""How results print, and how they become frames."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.types import Names

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 12
MAX_COLUMNS = 8


def to_frame(columns: Mapping[Any, ArrayLike], names: Names | None = None) -> "pd.DataFrame":
    """A pandas frame of the columns, with the names as its index."""
    import pandas as pd

    return pd.DataFrame(dict(columns), index=names)


def format_table(
    cells: ArrayLike,
    rows: Sequence[Any] | Names | None = None,
    columns: Sequence[Any] | Names | None = None,
) -> str:
    """The top left corner of a table as aligned text. Unnamed rows and columns are numbered."""
    array = np.asarray(cells)
    height, width = array.shape
    row_names = range(height) if rows is None else rows
    column_names = range(width) if columns is None else columns
    lines = [["", *map(str, column_names[:MAX_COLUMNS])]]
    for name, row in zip(row_names[:MAX_ROWS], array[:MAX_ROWS, :MAX_COLUMNS], strict=True):
        lines.append([str(name), *(f"{c:.5g}" if isinstance(c, float) else str(c) for c in row)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = [
        " ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
        for line in lines
    ]
    if height > MAX_ROWS or width > MAX_COLUMNS:
        text.append(f"... ({height:,} rows and {width:,} columns in all)")
    return "\n".join(text)
