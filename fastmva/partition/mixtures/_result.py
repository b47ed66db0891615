"""A fitted mixture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.arguments import read_count
from fastmva._base.names import read_new_rows
from fastmva._base.results import format_table, to_frame
from fastmva._base.settings import require_memory
from fastmva._base.types import Floats, Indices, Names
from fastmva.partition.mixtures._candidates import Candidates
from fastmva.partition.mixtures._components import Components, Predictions
from fastmva.partition.mixtures._models import Model

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Mixture:
    """The Gaussian mixture that `mixture` chose.

    Attributes
    ----------
    model : str
    k, n_parameters : int
    loglik, bic, aic, icl : float
        Larger is better.
    proportions : ndarray of shape (k,)
    means : ndarray of shape (k, d)
    covariances : ndarray of shape (k, d, d)
    labels : ndarray of shape (n,)
        Each row's likeliest component.
    probabilities : ndarray of shape (n, k)
        Each row's memberships, which sum to 1.
    n_iter : int
    converged : bool
    candidates : Candidates
        Every model and k that was considered.
    criterion, likelihood : str
        As given to `mixture`.
    names, columns : ndarray or None
        Those of the table.
    """

    model: str
    k: int
    loglik: float
    n_parameters: int
    bic: float
    aic: float
    icl: float
    proportions: Floats
    means: Floats
    covariances: Floats
    labels: Indices
    probabilities: Floats
    n_iter: int
    converged: bool
    candidates: Candidates
    criterion: str
    likelihood: str
    names: Names | None
    columns: Names | None

    @property
    def sizes(self) -> Indices:
        """The number of rows that have each label."""
        return np.bincount(self.labels, minlength=self.k)

    @property
    def uncertainty(self) -> Floats:
        """The probability that each row belongs to a component other than its label."""
        uncertainty: Floats = 1 - self.probabilities.max(axis=1)
        return uncertainty

    def predict(self, new: Any) -> Indices:
        """The likeliest component of each new row. A frame's columns are matched by name."""
        return self._predict(new).labels

    def predict_probabilities(self, new: Any) -> Floats:
        """The memberships of new rows, with a column for each component."""
        return self._predict(new).probabilities

    def log_density(self, new: Any) -> Floats:
        """The natural logarithm of the mixture's density at each new row."""
        return self._predict(new).log_densities

    def sample(self, n: int, *, rng: Any = 0) -> tuple[Floats, Indices]:
        """Draw `n` independent rows, and return them with the components that they came from."""
        n, d = read_count(n, "n", least=0), self.means.shape[1]
        require_memory(8 * n * (3 * d + 2), "The sample", "Draw fewer rows.", budgeted=False)
        generator = np.random.default_rng(rng)
        labels = generator.choice(self.k, n, p=self.proportions)
        rows = generator.standard_normal((n, d))
        for label, root in enumerate(np.linalg.cholesky(self.covariances)):
            members = labels == label
            rows[members] = rows[members] @ root.T + self.means[label]
        return rows, labels

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame of each row's label, uncertainty and memberships."""
        memberships = {f"probability_{g}": p for g, p in enumerate(self.probabilities.T)}
        columns = {"label": self.labels, "uncertainty": self.uncertainty, **memberships}
        return to_frame(columns, self.names)

    def __repr__(self) -> str:
        method = "EM" if self.likelihood == "mixture" else "classification EM"
        title = f"Gaussian mixture {self.model}, k = {self.k}, fitted by {method}"
        if len(self.candidates) > 1:
            title += f"; the best of {len(self.candidates)} by {self.criterion.upper()}"
        if not self.converged:
            title += f"\nNot converged after {self.n_iter} iterations"
        columns = range(self.means.shape[1]) if self.columns is None else self.columns
        cells = np.column_stack([self.sizes.astype(object), self.proportions, self.means])
        return (
            f"{title}\nlog-likelihood {self.loglik:.2f}, {self.n_parameters} parameters, "
            f"BIC {self.bic:.2f}, ICL {self.icl:.2f}\nSizes, proportions and means:\n"
            + format_table(cells, columns=["size", "proportion", *columns])
        )

    def _predict(self, new: Any) -> Predictions:
        d = self.means.shape[1]
        values = read_new_rows(new, self.columns, d)
        components = Components(self.proportions, self.means, self.covariances)
        return components.predict(values, Model(self.model).is_diagonal)
