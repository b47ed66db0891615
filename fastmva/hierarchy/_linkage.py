"""`linkage`, with SciPy's signature and result."""

from typing import Any, Literal

from fastmva._base.types import Floats
from fastmva._native import hierarchy as native
from fastmva.distance._data import read_data
from fastmva.hierarchy._agglomerate import METHODS, agglomerate
from fastmva.hierarchy._ordering import order_optimally

#: A small array goes straight to the kernel. Any fault there leads to the full route, to name it.
SHORTCUTS = {method: method.encode() for method in METHODS if method != "flexible"}


def linkage(
    y: Any,
    method: str = "single",
    metric: Any = None,
    optimal_ordering: bool = False,
    *,
    algorithm: Literal["auto", "chain"] = "auto",
    beta: float | None = None,
    preserve_input: bool = True,
    **metric_options: Any,
) -> Floats:
    """Cluster items by joining the two nearest clusters, again and again.

    Parameters
    ----------
    y
        A table of observations, a condensed matrix (any 1-D array) or a `Dissimilarity`. A matrix
        of float64 or float32 is neither copied nor changed.
    method
        ``"single"``, ``"complete"``, ``"average"``, ``"weighted"`` (R's ``"mcquitty"``),
        ``"ward"`` (R's ``"ward.D2"``), ``"centroid"``, ``"median"`` or ``"flexible"``.
    metric
        Any metric of `pdist`; None is Euclidean. ``"precomputed"`` marks `y` as a square matrix
        of dissimilarities.
    optimal_ordering
        Whether to turn the branches so that neighbouring leaves are as near as they can be.
    algorithm
        Where distances tie, several trees are right. ``"chain"`` gives SciPy's at any size, and
        ``"auto"`` does so up to 2,000 items and is much quicker above that.
    beta
        The parameter of the flexible linkage, from -1 up to 1; by default -0.25.
    preserve_input
        Accepted for programs written for fastcluster. The input is preserved whatever it says.
    **metric_options
        Passed to the metric, such as `p` or `w`.

    Returns
    -------
    ndarray of shape (n - 1, 4)
        SciPy's Z. Row i makes cluster n + i: it holds the two clusters joined, their distance,
        and the number of items in them.

    Examples
    --------
    >>> fastmva.linkage([[0], [1], [5], [7]], "average")
    array([[0. , 1. , 1. , 2. ],
           [2. , 3. , 2. , 2. ],
           [4. , 5. , 5.5, 4. ]])
    """
    is_usual = metric is None and beta is None and not (optimal_ordering or metric_options)
    if is_usual and type(method) is str and algorithm == "auto":
        kernel = SHORTCUTS.get(method)
        if kernel and (Z := native.plain_linkage(y, kernel)) is not None:
            return Z
    data = read_data(y, metric, metric_options, "y")
    Z = agglomerate(data, method, algorithm=algorithm, beta=beta)
    return order_optimally(Z, data) if optimal_ordering else Z
