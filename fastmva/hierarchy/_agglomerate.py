"""Agglomerative clustering of checked data, for `linkage` and `hclust`."""

import math
from dataclasses import replace

import numpy as np

from fastmva._base.arguments import read_choice, read_number
from fastmva._base.settings import require_memory
from fastmva._base.types import Floats
from fastmva._native import hierarchy as native
from fastmva._native.distance import Metric, Source
from fastmva.distance._data import Data
from fastmva.distance._metrics import RECIPES
from fastmva.hierarchy._budget import COPIES_OF_TABLE, REMEDY, plan

METHODS = ("single", "complete", "average", "weighted", "ward", "centroid", "median", "flexible")
NAMES = {name: name for name in METHODS} | {"ward.D2": "ward", "mcquitty": "weighted"}
GEOMETRIC = ("ward", "centroid", "median")
#: Under these, a merge may be lower than an earlier one.
INVERTING = ("centroid", "median")
DEFAULT_BETA = -0.25


def read_method(method: str) -> str:
    """The linkage's own name, for one of its names."""
    if isinstance(method, str) and method == "ward.D":
        raise ValueError(
            "R's 'ward.D' applies Ward's update to distances that it has not squared, so it does "
            "not minimise the sum of squares. Use 'ward' (R's 'ward.D2'). To reproduce 'ward.D', "
            "pass the square roots of the distances and square the heights."
        )
    if isinstance(method, str) and method in RECIPES:
        raise ValueError(f"method names a linkage, not a metric. Pass metric={method!r}.")
    return NAMES[read_choice(method, "method", NAMES)]


def agglomerate(
    data: Data,
    method: str,
    *,
    algorithm: str = "auto",
    beta: float | None = None,
    up_to: float | None = None,
) -> Floats:
    """SciPy's Z, or with `up_to` those of its rows that are no higher."""
    method = read_method(method)
    plain_chain = read_choice(algorithm, "algorithm", ("auto", "chain")) == "chain"
    if method in GEOMETRIC and data.is_from_rows and not data.has_euclidean_entries:
        raise ValueError(
            f"The {method} linkage is defined for Euclidean distances, which this metric does not "
            "give. Use the average linkage; or, to apply the formula anyway, pass pdist's result."
        )
    beta, up_to = _read_beta(beta, method), _read_up_to(up_to, method)
    job = f"The {method} linkage of {data.size:,} items"
    budget = plan(data, job)

    Z = np.empty((data.size - 1, 4))
    options = method.encode(), beta, up_to, plain_chain, budget.planned, budget.free
    with budget.limit_threads():
        count, needed = data.run(native.linkage, *options, Z)
    if needed and method in GEOMETRIC and not plain_chain and (dense := _made_dense(data, needed)):
        return agglomerate(dense, method, up_to=None if up_to == math.inf else up_to)
    if needed:
        raise budget.refuse(needed, job)
    return Z if count == len(Z) else Z[:count].copy()


def _made_dense(data: Data, matrix_bytes: float) -> Data | None:
    """Sparse rows as dense ones, whose centroids are slower than a matrix but may be smaller."""
    metric = data.source.metric
    if metric is None or metric.sparse_rows is None or metric.root is not None:
        return None
    needed = (1 + COPIES_OF_TABLE) * 8 * math.prod(metric.sparse_rows.shape)
    if needed >= matrix_bytes:
        return None
    require_memory(needed, f"The centroids of {data.size:,} items", REMEDY)
    rows = metric.sparse_rows.toarray(order="C")
    return replace(data, source=Source(rows, data.size, Metric("euclidean", 0, metric.weights)))


def _read_beta(beta: float | None, method: str) -> float:
    if beta is None:
        return DEFAULT_BETA
    if method != "flexible":
        raise ValueError(f"beta belongs to the flexible linkage, not to {method}.")
    if read_number(beta, "beta", -1, 1) == 1:
        raise ValueError("beta must be less than 1, where every merge has the same height.")
    return float(beta)


def _read_up_to(up_to: float | None, method: str) -> float:
    if up_to is None:
        return math.inf
    if method in INVERTING:
        raise ValueError(
            f"up_to cannot stop the {method} linkage, for a later merge may be lower than an "
            "earlier one. Build the whole tree, or use ward."
        )
    return read_number(up_to, "up_to", least=0)
