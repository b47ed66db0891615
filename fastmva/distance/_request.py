"""What a metric's recipe is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.tables import Table
from fastmva._base.types import Floats
from fastmva._native import distance as native
from fastmva.distance._cells import (
    Cells,
    by_column,
    in_units,
    is_dense,
    rows_with,
    stack,
    stored,
    with_stored,
)


class Prepared(NamedTuple):
    """A kernel, and each table as that kernel takes it."""

    metric: native.Metric
    tables: list[Floats]


class Purpose(NamedTuple):
    """Who asks for a kernel, and what its errors call things."""

    #: For a method, the first table sets the statistics (ranges, variances) and the others are new
    #: rows, and a metric becomes a plain Euclidean kernel wherever it can. Otherwise entries are
    #: only written out, and all tables count alike.
    is_method: bool = True
    arguments: Sequence[str] = ("data", "new")
    item: str = "row"
    #: Binary coefficients are then s, not 1 - s.
    is_similarity: bool = False
    #: Entries are then written as 1 - d, in a square.
    from_one: bool = False


@dataclass(slots=True)
class Request:
    metric: str
    options: dict[str, Any]
    purpose: Purpose
    tables: Sequence[Table]
    #: The tables' values, all dense or all sparse, less any columns of weight 0.
    cells: list[Cells]
    weights: Floats | None
    has_gaps: bool

    @property
    def is_dense(self) -> bool:
        return is_dense(self.cells[0])

    def sample(self) -> Cells:
        """The rows that statistics are taken from."""
        return self.cells[0] if self.purpose.is_method else stack(self.cells)

    def refuse_rows(self, table: int, rows: NDArray[np.intp], fault: str) -> None:
        if len(rows):
            where = listing(self.purpose.item, rows, self.tables[table].names)
            raise ValueError(
                f"{self.purpose.arguments[table]} {fault} in {where}, for which the "
                f"{self.metric} metric is not defined. Mend or drop them."
            )

    def refuse_negative(self) -> None:
        for table, cells in enumerate(self.cells):
            self.refuse_rows(table, rows_with(cells, stored(cells) < 0), "has negative values")

    def in_units(self, units: Floats) -> list[Cells]:
        """The tables in those units, each column moved as near to 0 as keeps its zeros."""
        origins, _ = native.deviations(self.sample() if self.is_dense else stack(self.cells))
        return [in_units(cells, origins, units) for cells in self.cells]

    def in_form(self, form: str, fault: str, squared_length: float = 1) -> list[Cells]:
        """The tables with each row in a form of `native.transform`, weights included."""
        formed = []
        for table, cells in enumerate(self.cells):
            if self.is_dense:
                values, valid = native.transform(cells, form, self.weights, squared_length)
            else:
                values, starts = stored(cells), cells.indptr.astype(np.int64)
                if self.weights is not None:
                    values = values * by_column(cells, np.sqrt(self.weights))
                values, valid = native.transform(values, form, None, squared_length, starts)
            if not valid:
                self.refuse_rows(
                    table,
                    np.setdiff1d(np.arange(cells.shape[0]), rows_with(cells, ~np.isnan(values))),
                    fault,
                )
            formed.append(with_stored(cells, values))
        return formed

    def kernel(
        self,
        name: str,
        tables: list[Cells],
        weights: Floats | None = None,
        p: float = 0,
        to_cosine: bool = False,
        root: Floats | None = None,
    ) -> Prepared:
        """The named kernel, in its sparse variant if need be."""
        steps = "as given", to_cosine, root, self.purpose.from_one
        if self.is_dense:
            return Prepared(native.Metric(name, p, weights, None, *steps), tables)
        rows = stack(tables)
        rows.sort_indices()
        metric = native.Metric(f"sparse {name}", p, weights, rows, *steps)
        numbers = np.arange(rows.shape[0], dtype=np.float64)[:, None]
        return Prepared(
            metric, np.split(numbers, np.cumsum([t.shape[0] for t in tables[:-1]], dtype=int))
        )

    def termwise(self, name: str, p: float = 0) -> Prepared:
        """The named kernel on the cells as they are, with their weights and their gaps."""
        return self.kernel(
            f"omitting {name}" if self.has_gaps else name, self.cells, self.weights, p
        )
