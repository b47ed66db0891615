"""How far two partitions of the same items agree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.labels import read_labels
from fastmva._base.results import MAX_COLUMNS, MAX_ROWS, format_table
from fastmva._base.settings import require_memory
from fastmva._base.types import Indices, Names

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class LabelComparison:
    """What `compare_labels` returns.

    Attributes
    ----------
    adjusted_rand
        1 if the partitions are the same, and about 0 if they agree only by chance.
    rand
        The share of pairs that both partitions put together, or both apart.
    rows, columns
        The distinct labels of `a` and of `b`.
    cells
        The row, column and count of each cell of the cross-table that is not empty.
    """

    adjusted_rand: float
    rand: float
    rows: Names
    columns: Names
    cells: Indices

    @property
    def table(self) -> Indices:
        """The cross-table: how many items have each pair of labels."""
        height, width = len(self.rows), len(self.columns)
        require_memory(8 * height * width, "The cross-table", "Use .cells.", budgeted=False)
        table = np.zeros((height, width), np.int64)
        table[self.cells[:, 0], self.cells[:, 1]] = self.cells[:, 2]
        return table

    def to_frame(self) -> "pd.DataFrame":
        """The cross-table, with its labels."""
        import pandas as pd

        return pd.DataFrame(self.table, self.rows, self.columns)

    def __repr__(self) -> str:
        height, width = len(self.rows), len(self.columns)
        title = (
            f"Partitions into {height:,} and {width:,} clusters: "
            f"adjusted Rand index {self.adjusted_rand:.4g}"
        )
        if height * width > 100 * MAX_ROWS * MAX_COLUMNS:
            return title
        return f"{title}\n{format_table(self.table, self.rows, self.columns)}"


def compare_labels(a: Any, b: Any) -> LabelComparison:
    """Cross-tabulate two partitions, and give their adjusted Rand index (Hubert and Arabie 1985).

    Parameters
    ----------
    a, b
        Each item's cluster, of any type. Two Series are matched by their indexes.

    Examples
    --------
    >>> fastmva.compare_labels([0, 0, 1, 1], ["x", "x", "y", "z"])
    Partitions into 2 and 3 clusters: adjusted Rand index 0.5714
      x y z
    0 2 0 0
    1 0 1 1
    """
    first = read_labels(a, argument="a")
    second = read_labels(b, len(first.codes), first.names, "b")
    cells = _cross_table(first.codes, second.codes)
    # Python's integers keep these products exact.
    both = _pairs_within(cells[:, 2])
    in_a, in_b = (_pairs_within(np.bincount(labels.codes)) for labels in (first, second))
    pairs = _pairs_within(np.array([len(first.codes)]))
    if both == in_a == in_b:
        adjusted = rand = 1.0
    else:
        adjusted = 2 * (both * pairs - in_a * in_b) / ((in_a + in_b) * pairs - 2 * in_a * in_b)
        rand = (pairs + 2 * both - in_a - in_b) / pairs
    return LabelComparison(adjusted, rand, first.clusters, second.clusters, cells)


def _cross_table(rows: Indices, columns: Indices) -> Indices:
    width = columns.max() + 1
    positions = rows * width + columns
    if positions.max() <= 4 * len(positions):
        counts = np.bincount(positions)
        filled, counts = np.flatnonzero(counts), counts[counts > 0]
    else:
        filled, counts = np.unique(positions, return_counts=True)
    return np.column_stack([*np.divmod(filled, width), counts])


def _pairs_within(sizes: Indices) -> int:
    return int(sizes @ (sizes - 1)) // 2
