"""Metrics on the differences between rows."""

import math

import numpy as np

from fastmva._base.arguments import read_number
from fastmva.distance._request import Prepared, Request

MINKOWSKI_CASES = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}
#: Rescaling a column keeps its differences within 1e-12 if none is under this share of its range.
FINEST_SAFE_GAP = 2.0**-11


def termwise(request: Request) -> Prepared:
    return request.termwise(request.metric)


def czekanowski(request: Request) -> Prepared:
    request.refuse_negative()
    return request.termwise("braycurtis")


def minkowski(request: Request) -> Prepared:
    name, p = read_power(request.options.get("p", 2))
    return euclidean(request) if name == "euclidean" else request.termwise(name, p)


def read_power(given: object) -> tuple[str, float]:
    """The kernel for Minkowski's p, and p."""
    p = read_number(given, "p", least=0)
    if p == 0:
        raise ValueError("p must be greater than 0.")
    return MINKOWSKI_CASES.get(p, "minkowski"), p


def euclidean(request: Request) -> Prepared:
    weights, first = request.weights, request.cells[0]
    if (
        weights is not None
        and request.purpose.is_method
        and request.is_dense
        and not request.has_gaps
    ):
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = np.diff(np.sort(first, axis=0), axis=0)
            ranges = gaps.sum(axis=0)
            is_safe = ((gaps == 0) | (gaps >= FINEST_SAFE_GAP * ranges)).all()
            is_safe &= np.isfinite(ranges * np.sqrt(weights)).all()
        if is_safe:
            return request.kernel("euclidean", request.in_units(1 / np.sqrt(weights)))
    return request.termwise("euclidean")
