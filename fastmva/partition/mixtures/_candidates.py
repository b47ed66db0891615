"""The table of every model and number of components that a search considered."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fastmva._base.results import format_table, to_frame
from fastmva._base.types import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Candidates:
    """One entry for each model and k, in order of k and then of model.

    Attributes
    ----------
    model, k, n_parameters : ndarray
    loglik, bic, aic, icl : ndarray
        From the likeliest start. They are NaN where there is no sound fit.
    n_iter : ndarray
        The iterations spent on that start.
    converged : ndarray of bool
    reason : ndarray of str
        Why a candidate failed, was left out or has not converged; else empty.
    """

    model: NDArray[np.str_]
    k: Indices
    loglik: Floats
    n_parameters: Indices
    bic: Floats
    aic: Floats
    icl: Floats
    n_iter: Indices
    converged: NDArray[np.bool_]
    reason: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.k)

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame, with a row for each candidate."""
        return to_frame({field.name: getattr(self, field.name) for field in fields(self)})

    def __repr__(self) -> str:
        shown = ["k", "loglik", "n_parameters", "bic", "aic", "icl", "reason"]
        order = np.argsort(-self.bic, kind="stable")
        cells = np.array([getattr(self, name)[order] for name in shown], dtype=object).T
        table = format_table(cells, self.model[order], shown)
        return f"Candidate mixtures, by falling BIC\n{table}"
