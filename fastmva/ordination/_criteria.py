"""How many axes a classical scaling needs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastmva._base.results import format_table, to_frame
from fastmva._base.types import Floats
from fastmva.ordination._axes import ratio
from fastmva.ordination._inner_products import NEGLIGIBLE

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Criteria:
    """Measures of fit for 1, 2, ..., n axes (Mardia, Kent and Bibby 1979; Sibson 1979).

    Attributes
    ----------
    eigenvalues
        All n, in descending order.
    explained
        P_k: the first k eigenvalues over the trace. Negative eigenvalues can take it past 1.
    absolute, squared
        Mardia's ratios: the same for the magnitudes of the eigenvalues, and for their squares.
    trace, magnitude
        Whether each of Sibson's rules keeps the k-th axis. The first keeps axes until their
        eigenvalues add up to the trace; the second, those that outweigh the most negative.
    """

    eigenvalues: Floats
    explained: Floats
    absolute: Floats
    squared: Floats
    trace: NDArray[np.bool_]
    magnitude: NDArray[np.bool_]

    @classmethod
    def of(cls, eigenvalues: Floats) -> "Criteria":
        relative = ratio(eigenvalues, np.abs(eigenvalues).max())
        explained, absolute, squared = (
            ratio(terms.cumsum(), terms.sum())
            for terms in (relative, np.abs(relative), relative**2)
        )
        is_positive = relative > NEGLIGIBLE
        trace = is_positive & (np.r_[0, explained[:-1]] < 1 - NEGLIGIBLE)
        magnitude = is_positive & (relative > -relative[-1])
        return cls(eigenvalues, explained, absolute, squared, trace, magnitude)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each number of axes."""
        return to_frame(vars(self), np.arange(1, len(self.eigenvalues) + 1))

    def __repr__(self) -> str:
        columns: dict[str, Any] = vars(self)
        cells = np.array(list(columns.values()), dtype=object).T
        return format_table(cells, range(1, len(cells) + 1), list(columns))
