"""Sums of squares within clusters, and the gap statistic (Tibshirani, Walther and Hastie 2001)."""

import math
from collections.abc import Sequence

import numpy as np

from fastmva._base.types import Floats, Indices
from fastmva.distance._data import read_data
from fastmva.validation.selection._methods import Method


def within_sum_of_squares(points: Floats, labels: Indices) -> float:
    sizes = np.bincount(labels)
    grouped = points[np.argsort(labels, kind="stable")]
    starts = np.cumsum(sizes) - sizes
    # Offsets from a member keep the digits of a far cluster, and are 0 for copies.
    grouped -= grouped[starts].repeat(sizes, axis=0)
    grouped -= (np.add.reduceat(grouped, starts) / sizes[:, None]).repeat(sizes, axis=0)
    return float(np.vdot(grouped, grouped))


def gap_statistic(
    points: Floats, ks: Sequence[int], wss: Floats, method: Method, references: int
) -> tuple[Floats, Floats]:
    """The gap and its standard error for each k. Each reference table serves every k."""
    centred = points - points.mean(axis=0)
    left, singular_values, _ = np.linalg.svd(centred, full_matrices=False)
    # Distances do not change as the box is turned, so it can stay on the principal axes.
    sides = np.ptp(left, axis=0) * singular_values
    expected = np.zeros((references, len(ks)))
    for sums in expected if sides.any() else ():
        table = method.rng.random((len(points), len(sides))) * sides
        fits = method.fit(read_data(table, "euclidean", {}), ks)
        sums[:] = [within_sum_of_squares(table, fit.labels) for fit in fits]
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(expected)
        return logs.mean(axis=0) - np.log(wss), logs.std(axis=0) * math.sqrt(1 + 1 / references)


def first_within_an_error(gaps: Floats, errors: Floats) -> int:
    """The position of the first gap that the next does not beat by its standard error."""
    holds = ~(gaps[:-1] < gaps[1:] - errors[1:])
    return int(np.append(holds, True).argmax())
