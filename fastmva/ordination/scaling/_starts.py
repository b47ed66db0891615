"""The maps that minimisation starts from, and how many of them end at the same one."""

from typing import Any

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.names import match_names
from fastmva._base.settings import require_memory
from fastmva._base.tables import read_table
from fastmva._base.types import Floats
from fastmva._native import scaling as native
from fastmva._native.distance import Source
from fastmva.distance._data import Data
from fastmva.ordination._classical import classical_points
from fastmva.ordination.scaling._problem import Problem

MOST_RANDOM_STARTS = 100
#: The default number of random starts is this over the number of items.
START_BUDGET = 5000
#: Items that coincide, and axes that are all zero, feel no force until they are shaken.
JITTER = 1e-11
#: Two maps agree if their stresses are this close, and their Procrustes residuals are this share
#: of their size.
SAME_STRESS, SAME_SHAPE = 1e-3, 0.02


def starting_maps(
    problem: Problem, data: Data, k: int, init: Any, n_init: int | None, rng: Any
) -> Floats:
    """Each start, axis by axis, with distances about the size of the problem's."""
    size = problem.size
    is_named = init is None or isinstance(init, str)
    if is_named:
        read_choice(init, "init", (None, "classical", "random"))
    if n_init is None:
        n_init = 1 + min(MOST_RANDOM_STARTS, START_BUDGET // size) if init is None else 1
    n_init = read_count(n_init, "n_init")
    require_memory(8 * n_init * k * size, f"Keeping {n_init:,} starts", "Lower n_init.")
    maps: Floats = np.random.default_rng(rng).standard_normal((n_init, k, size))
    if not (is_named and init == "random"):
        first = _classical_start(problem, data, k) if is_named else _read_init(init, data, k)
        jitter = JITTER * np.sin(np.arange(k * size) ** 2).reshape(k, size)
        maps[0] = _form(first).T + jitter / np.sqrt(size)
    maps -= maps.mean(axis=2, keepdims=True)
    squares = (maps**2).sum(axis=(1, 2), keepdims=True)
    # The squared distances add up to `size` times the squared coordinates.
    typical = np.sqrt(_mean_square(problem))
    maps *= typical * np.sqrt((size - 1) / 2 / squares)
    if problem.has_gaps:  # the known pairs may be the near ones, and a cramped map would fold
        maps[0] *= typical / np.sqrt(np.mean(problem.sample(maps[0].T)[1] ** 2))
    return maps


def count_agreeing(maps: Floats, stresses: Floats, best: int) -> int:
    """How many of the final maps are the best one, but for a similarity transform."""
    close = np.flatnonzero(stresses <= stresses[best] + SAME_STRESS)
    target = _form(maps[best].T)
    products = [target.T @ _form(maps[start].T) for start in close if start != best]
    if not products:
        return 1
    correlations = np.linalg.svd(products, compute_uv=False).sum(axis=1)
    return 1 + int((1 - correlations**2 <= SAME_SHAPE**2).sum())


def _form(points: Floats) -> Floats:
    """The centred points, with a sum of squares of 1, or of 0 if they coincide."""
    form: Floats = points - points[0]
    form -= form.sum(axis=0) / len(form)
    if extent := np.abs(form).max():
        form /= extent
        form /= np.sqrt(np.square(form).sum())
    return form


def _mean_square(problem: Problem) -> float:
    values = problem.dissimilarities
    values = values[~np.isnan(values)] if problem.has_gaps else values
    return float(np.einsum("i,i", values, values)) / len(values)  # BLAS's sum varies with threads


def _classical_start(problem: Problem, data: Data, k: int) -> Floats:
    def scale(values: Floats) -> Floats:
        return classical_points(Data(Source(values, problem.size), data.argument), k)

    def scale_filled(by_detours: bool) -> Floats:
        values = problem.dissimilarities.copy()
        if by_detours:
            native.fill_by_detours(values, problem.size)
        values[np.isnan(values)] = np.fmax.reduce(values) if by_detours else typical
        return scale(values)

    if not problem.has_gaps:
        return classical_points(data, k) if data.is_euclidean else scale(problem.dissimilarities)
    # A typical value suits gaps that fall at random; paths suit those among the far pairs.
    typical = np.sqrt(_mean_square(problem))
    return max(map(scale_filled, (False, True)), key=lambda points: _likeness(problem, points))


def _likeness(problem: Problem, points: Floats) -> float:
    """The correlation of distances with dissimilarities, times a factor that no map changes."""
    given, distances = problem.sample(points)
    return float((given - given.mean()) @ _form(distances))


def _read_init(init: Any, data: Data, k: int) -> Floats:
    is_result = hasattr(init, "points") and not hasattr(init, "columns")
    table = read_table(init.points if is_result else init, "init")
    if table.values.shape != (data.size, k):
        raise ValueError(
            f"init must have a row for each item and a column for each axis, {(data.size, k)}, "
            f"but has shape {table.values.shape}."
        )
    if (table.values == table.values[0]).all():
        raise ValueError("init puts every item at the same point. Spread them out.")
    order = match_names(data.names, init.names if is_result else table.names, "init", "item")
    return table.values if order is None else table.values[order]
