"""The parameters of a mixture, and what they say of rows."""

from typing import NamedTuple

import numpy as np

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats, Indices
from fastmva._native import mixtures as native


class Predictions(NamedTuple):
    labels: Indices
    probabilities: Floats
    log_densities: Floats


class Components(NamedTuple):
    proportions: Floats
    means: Floats
    covariances: Floats

    def take(self, positions: Indices | slice) -> "Components":
        return Components(*(array[positions].copy() for array in self))

    def predict(self, values: Floats, diagonal: bool) -> Predictions:
        n, k = len(values), len(self.proportions)
        require_memory(8 * n * (k + 2), "The memberships", "Use fewer rows.", budgeted=False)
        found = Predictions(np.empty(n, np.int64), np.empty((n, k)), np.empty(n))
        if not native.predict(values, self, diagonal, *found):
            raise ValueError("The mixture's covariances are not positive definite.")
        return found

    def in_order_of_appearance(self, values: Floats, diagonal: bool) -> "Components":
        """The components in order of the first row that each claims, whatever the start was."""
        first_rows = np.full(len(self.proportions), len(values))
        np.minimum.at(first_rows, self.predict(values, diagonal).labels, np.arange(len(values)))
        return self.take(np.argsort(first_rows, kind="stable"))
