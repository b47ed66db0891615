"""The kernels of the commonest calls, which check and transform the rows themselves.

If one meets any fault, the full route is taken, to name it.
"""

from typing import Any

import numpy as np

from fastmva._base.tables import FEW_CELLS, FLOAT64
from fastmva._native import distance as native
from fastmva._native.distance import Metric
from fastmva.distance._binary import COEFFICIENTS, ON_BITS
from fastmva.distance._metrics import NAMES, PLAIN
from fastmva.distance._norms import read_power

KERNELS = {
    **{name: Metric(name, form="finite") for name in (*PLAIN, *ON_BITS)},
    **{name: Metric(f"packed {name}", form="bits") for name in COEFFICIENTS},
    "minkowski": Metric("euclidean", form="finite"),
    "cosine": Metric("sqeuclidean", form="unit", to_cosine=True),
    "correlation": Metric("sqeuclidean", form="centred", to_cosine=True),
    "chord": Metric("euclidean", form="unit"),
    "hellinger": Metric("euclidean", form="root shares"),
    "jensenshannon": Metric("summarised jensenshannon", form="entropy"),
}
SHORTCUTS = {alias: KERNELS[name] for alias, name in NAMES.items() if name in KERNELS}
WEIGHTED = {alias: name for alias, name in NAMES.items() if name in (*PLAIN, *ON_BITS)}


def shortcut(metric: Any, options: dict[str, Any], *tables: Any) -> Metric | None:
    """For a metric's name with the usual options; None for all else."""
    if type(metric) is not str:
        return None
    if not options:
        return _standardising(tables) if metric == "seuclidean" else SHORTCUTS.get(metric)
    name, p, unused, weights = WEIGHTED.get(metric), 0.0, len(options), None
    if metric == "minkowski":
        name, p = read_power(options.get("p", 2))
        unused -= "p" in options
    if "w" in options:
        weights = native.plain_weights(options["w"])
    elif metric == "seuclidean" and "V" in options:
        name, weights = "euclidean", native.plain_weights(options["V"], -1)
    elif metric == "mahalanobis" and "VI" in options and unused == 1:
        root = native.matrix_root(options["VI"], False)
        return None if root is None else Metric("euclidean", 0, None, None, "finite", False, root)
    unused -= weights is not None
    return None if unused or name is None else Metric(name, p, weights, None, "finite")


def _standardising(tables: tuple[Any, ...]) -> Metric | None:
    for table in tables:
        if type(table) is not np.ndarray or table.shape[1:] != tables[0].shape[1:]:
            return None
        if table.ndim != 2 or table.size > FEW_CELLS or table.dtype is not FLOAT64:
            return None
    rows = native.plain_rows(np.concatenate(tables), KERNELS["euclidean"])
    weights = None if rows is None else native.plain_weights(native.deviations(rows)[1], -2)
    return None if weights is None else Metric("euclidean", 0, weights, None, "finite")
