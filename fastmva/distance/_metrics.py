"""From a metric's name and options to a kernel, and the rows that it is to measure."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastmva._base.arguments import read_number, read_weights
from fastmva._base.errors import unknown_choice
from fastmva._base.tables import Table
from fastmva._base.types import Floats
from fastmva._native.distance import Metric

PLAIN = {
    name: Metric(name)
    for name in ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "canberra")
}
MINKOWSKI_CASES = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}


class Prepared(NamedTuple):
    """A kernel, and each table as that kernel takes it."""

    metric: Metric
    tables: list[Floats]


def prepare(tables: Sequence[Table], metric: Any, options: dict[str, Any]) -> Prepared:
    """Check a metric and its options against tables that have the same columns."""
    values = [table.values for table in tables]
    name = metric.lower() if isinstance(metric, str) else None
    if not options and name in PLAIN:
        return Prepared(PLAIN[name], values)
    if name not in PLAIN and name != "minkowski":
        raise unknown_choice("metric", metric, [*PLAIN, "minkowski"])

    options = dict(options)
    p = 0.0
    if name == "minkowski":
        p = read_number(options.pop("p", 2), "p", least=0)
        if p == 0:
            raise ValueError("p must be greater than 0.")
        name = MINKOWSKI_CASES.get(p, name)
    weights = options.pop("w", None)
    if options:
        raise TypeError(f"The {metric} metric has no option {next(iter(options))!r}.")
    if weights is not None:
        weights = read_weights(weights, "w", values[0].shape[1], of="column")
        values = [np.ascontiguousarray(table[:, weights > 0]) for table in values]
        weights = None if name == "chebyshev" else weights[weights > 0]
    return Prepared(Metric(name, p, weights), values)
