"""The public call: reads its arguments, runs the search and builds the result."""

import warnings
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from fastmva._base.arguments import read_choice, read_count, read_number, read_weights
from fastmva._base.labels import read_labels
from fastmva._base.tables import Table, read_table
from fastmva._base.types import Indices
from fastmva.partition.mixtures._models import read_models
from fastmva.partition.mixtures._result import Mixture
from fastmva.partition.mixtures._rows import MOST_RANGE, Rows, check_ranges
from fastmva.partition.mixtures._search import Search
from fastmva.partition.mixtures._starts import Starts

DEFAULT_KS = range(1, 10)
MOST_COMPONENTS = 100_000
MOST_TOTAL_WEIGHT = 1e50


def mixture(
    table: Any,
    k: int | Iterable[int] = DEFAULT_KS,
    models: str | Iterable[str] | None = None,
    *,
    criterion: Literal["bic", "aic", "icl"] = "bic",
    likelihood: Literal["mixture", "classification"] = "mixture",
    init: Any = None,
    weights: Any = None,
    tol: float = 1e-7,
    max_iter: int = 1000,
    reg_covar: float = 0.0,
    rng: Any = 0,
) -> Mixture:
    """Fit Gaussian mixtures, and choose the covariance model and the number of components.

    Parameters
    ----------
    table : array-like or frame of shape (n, d)
        A 1-D array is one column.
    k : int or iterable of int
        The numbers of components to try.
    models : str or iterable of str, optional
        The covariance models to try, by default all: EII, VII, EEI, VEI, EVI, VVI, EEE, VEE, EVE,
        VVE, EEV, VEV, EVV and VVV, or E and V for one column. The letters say whether the
        components' volumes, shapes and orientations are Equal, Variable or the Identity's.
    criterion : {"bic", "aic", "icl"}
        What the choice maximises: twice the log-likelihood, less a penalty.
    likelihood : {"mixture", "classification"}
        "classification" gives each row wholly to one component, and fixes the proportions at 1/k.
    init : array-like of shape (n,), optional
        Labels, which set k. EM begins with an M-step on them, and the components keep their sorted
        order. By default it begins from several hierarchical and k-means partitions.
    weights : array-like of shape (n,), optional
        How many times each row counts. Their sum is the sample size in BIC and ICL.
    tol : float
        EM stops when the log-likelihood still to be gained is estimated at under `tol` per row.
        With 0 it runs exactly `max_iter` plain iterations.
    max_iter : int
        The most iterations from any one start.
    reg_covar : float
        Added to every variance, as in scikit-learn. Above 0 it props up components that would
        collapse, so almost any table can be fitted, but the fit then depends on the units.
    rng : int, Generator or None
        Seeds the starts.

    Returns
    -------
    Mixture
        The best fit, with the table of all `candidates`.

    Raises
    ------
    ValueError
        If no candidate has a sound fit.

    References
    ----------
    Celeux and Govaert (1995), Gaussian parsimonious clustering models. Fraley and Raftery (2002),
    Model-based clustering, discriminant analysis, and density estimation.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal(size=(300, 2))
    >>> rows[200:] = 3 * rows[200:] + 20
    >>> fit = fastmva.mixture(rows)
    >>> fit.model, fit.k, fit.sizes.tolist()
    ('VII', 2, [200, 100])
    >>> fit.predict([[0, 1], [18, 22]]).tolist()
    [0, 1]
    """
    read_choice(criterion, "criterion", ("bic", "aic", "icl"))
    read_choice(likelihood, "likelihood", ("mixture", "classification"))
    tol, max_iter = read_number(tol, "tol", 0), read_count(max_iter, "max_iter")
    ridge = read_number(reg_covar, "reg_covar", 0, MOST_RANGE**2)
    generator = np.random.default_rng(rng)
    data = read_table(table)
    chosen, ks = read_models(models, data.values.shape[1]), _read_ks(k)
    rows, kept = _read_rows(data, weights)
    least_varying = (
        0 if ridge else 1 if all(m.is_spherical for m in chosen) else rows.values.shape[1]
    )
    check_ranges(Table(rows.values, None, data.columns), least_varying)
    if init is not None:
        given, ks = _read_init(init, data, None if k is DEFAULT_KS else ks)

    grid = [(model, count) for count in ks for model in chosen]
    search = Search(rows, grid, criterion, likelihood == "classification", tol, max_iter, ridge)
    if init is None:
        starts = Starts(rows, grid, generator)
        candidates, best, components = search.run(starts.sample, starts)
    else:
        candidates, best, components = search.run(rows, lambda *_: [given[kept]])
    if tol > 0 and not candidates.converged[best]:
        message = f"The best mixture has not converged in {max_iter} iterations. Raise max_iter."
        warnings.warn(message, RuntimeWarning, stacklevel=2)

    diagonal = grid[best][0].is_diagonal
    if init is None:
        components = components.in_order_of_appearance(data.values, diagonal)
    found = components.predict(data.values, diagonal)
    scalars = ("model", "k", "loglik", "n_parameters", "bic", "aic", "icl", "n_iter", "converged")
    return Mixture(
        **{name: getattr(candidates, name)[best].item() for name in scalars},
        **components._asdict(),
        labels=found.labels,
        probabilities=found.probabilities,
        candidates=candidates,
        criterion=criterion,
        likelihood=likelihood,
        names=data.names,
        columns=data.columns,
    )


def _read_ks(k: int | Iterable[int]) -> list[int]:
    several = np.iterable(k) and not isinstance(k, str)
    asked: Any = k if several else [k]
    ks = sorted({read_count(count, "k", most=MOST_COMPONENTS) for count in asked})
    if not ks:
        raise ValueError("k is empty. Give at least one number of components.")
    return ks


def _read_rows(data: Table, weights: Any) -> tuple[Rows, Indices | slice]:
    """The rows that have any weight, and their positions."""
    if len(data.values) < 2:
        raise ValueError("table has one row, and a mixture needs at least 2.")
    if weights is None:
        return Rows(data.values, None), slice(None)
    counts = read_weights(weights, "weights", len(data.values))
    rows = Rows(data.values, counts)
    if counts.max() > MOST_TOTAL_WEIGHT or not 2 <= rows.total_weight <= MOST_TOTAL_WEIGHT:
        raise ValueError(
            "weights say how many times each row counts, so their sum must be from 2 to "
            f"{MOST_TOTAL_WEIGHT:g}. Scale them to sum to the number of observations."
        )
    if counts.all():
        return rows, slice(None)
    kept = np.flatnonzero(counts)
    return rows.take(kept), kept


def _read_init(init: Any, data: Table, ks: list[int] | None) -> tuple[Indices, list[int]]:
    labels = read_labels(init, len(data.values), data.names, "init")
    count = len(labels.clusters)
    if ks is not None and count not in ks:
        raise ValueError(f"init has {count} distinct labels, which k does not allow. Leave k out.")
    return labels.codes, [count]
