"""Orthogonal Procrustes analysis (Schönemann and Carroll 1970; Gower and Dijksterhuis 2004)."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.names import match_names, read_new_rows
from fastmva._base.results import format_table
from fastmva._base.tables import Table, check_table, is_instance_of, read_in_place
from fastmva._base.types import Floats, Names
from fastmva._native import ordination as native
from fastmva.ordination._axes import axes_frame, axis_names, pad_columns
from fastmva.ordination._centring import SAFE_RANGE, centre_by_summary
from fastmva.ordination._matrices import DenseMatrix

if TYPE_CHECKING:
    import pandas as pd

#: The entries of the permuted copies that are held at once.
BATCH = 1 << 18
#: Wider maps than this have their rotation found by LAPACK.
MOST_JACOBI = 300


class Shape(NamedTuple):
    """A map, centred by the three rows of `centring`, and so put in a `unit` that suits squares."""

    values: Floats
    centring: Floats
    #: The root of its sum of squares, in that unit.
    length: float
    unit: float = 1.0

    @property
    def centre(self) -> Floats:
        centre: Floats = self.centring[0] + self.centring[2] * self.unit
        return centre

    def form(self) -> Floats:
        """The centred points, with a sum of squares of 1."""
        return np.divide(DenseMatrix(self.values, self.centring).to_array(), self.length, order="C")


@dataclass(frozen=True, eq=False, repr=False)
class Procrustes:
    """The result of `procrustes`: ``aligned = scale * source @ rotation + translation``.

    In the symmetric form, `source` and `target` stand for their centred copies of unit size.

    Attributes
    ----------
    rotation, scale, translation
        The fit. The rotation is square, as wide as the wider of the two maps.
    target, aligned
        The two maps laid over each other, both in the order of the target's rows.
    residuals, rss
        The distance between each item's two places, and the sum of their squares.
    correlation
        The root of 1 less the symmetric form's `rss`; the statistic of the permutation test.
    p_value, permutations
        The test, or None and 0.
    names
        The items' names, or None.
    """

    rotation: Floats
    scale: float
    translation: Floats
    target: Floats
    aligned: Floats
    residuals: Floats
    rss: float
    correlation: float
    p_value: float | None
    permutations: int
    names: Names | None
    _source_columns: Names | None
    _source_centre: Floats
    _target_centre: Floats
    _stretch: float

    def transform(self, new: Any) -> Floats:
        """Carry more points from the source's map to the target's."""
        width = len(self._source_centre)
        rows = read_new_rows(_points_of(new), self._source_columns, width) - self._source_centre
        return self._stretch * rows @ self.rotation[:width] + self._target_centre

    def to_frame(self) -> "pd.DataFrame":
        """The aligned points and their residuals, with the items' names."""
        return axes_frame(self.aligned, self.names).assign(residual=self.residuals)

    def __repr__(self) -> str:
        axes = axis_names(len(self.rotation))
        lines = [
            f"Procrustes fit of {len(self.aligned):,} items",
            f"Residual sum of squares {self.rss:.5g}, correlation {self.correlation:.5g}, "
            f"scale {self.scale:.5g}",
            format_table([*self.rotation, self.translation], [*axes, "Shift"], axes),
        ]
        if self.permutations:
            lines.append(f"p = {self.p_value:.3g}, from {self.permutations:,} permutations")
        return "\n".join(lines)


def procrustes(
    target: Any,
    source: Any,
    *,
    scale: bool = True,
    reflect: bool = True,
    symmetric: bool = False,
    permutations: int = 0,
    rng: Any = 0,
) -> Procrustes:
    """The rotation, scale and shift that fit one map to another by least squares.

    Parameters
    ----------
    target, source
        Arrays, frames or results of any ordination. Rows are matched by name where both have
        unique names. The narrower map is padded with zeros.
    scale, reflect
        Whether the source may be resized, and mirrored.
    symmetric
        First centre both and give them a sum of squares of 1, so that `rss` does not depend on
        which is the target.
    permutations
        How many shuffles of the source's rows test whether the maps agree by chance.
    rng
        A seed or generator for those shuffles.

    Examples
    --------
    >>> fit = fastmva.procrustes([[0, 0], [2, 0], [0, 4]], [[5, 5], [5, 6], [3, 5]])
    >>> round(fit.scale, 9), round(fit.rss, 9)
    (2.0, 0.0)
    >>> fit.transform([[4, 6]]).round(9)
    array([[2., 2.]])
    """
    for flag, argument in ((scale, "scale"), (reflect, "reflect"), (symmetric, "symmetric")):
        read_choice(flag, argument, (True, False))
    permutations = read_count(permutations, "permutations", least=0)
    fixed, moved = _read_map(target, "target"), _read_map(source, "source")
    order = match_names(fixed.names, moved.names, "source", "row")
    if order is not None:
        moved = Table(moved.values[order], fixed.names, moved.columns)
    if len(moved.values) != len(fixed.values):
        raise ValueError(
            f"target and source must have the same items, but have {len(fixed.values):,} "
            f"and {len(moved.values):,} rows."
        )
    source_width = moved.values.shape[1]
    goal, start, product = _compare(fixed, moved)
    rotation, correlation = _best_rotation(product, goal.length * start.length, reflect)

    given_size = start.length * start.unit
    goal_size, start_size = (1.0, 1.0) if symmetric else (goal.length * goal.unit, given_size)
    if scale and goal_size / 1e300 > start_size:
        raise ValueError("source is out of range: it is too small beside target. Rescale it.")
    factor = correlation * goal_size / start_size if scale else 1.0
    unit = max(goal_size, factor * start_size)
    centre, source_centre = None if symmetric else goal.centre, start.centre
    aligned, laid_target, residuals, rss = native.superimpose(
        start.values,
        start.centring,
        goal.values,
        goal.centring,
        rotation * (factor * start_size / unit / start.length),
        goal_size / unit / goal.length,
        unit,
        centre,
    )
    shift = (
        np.zeros(len(rotation)) if centre is None else centre - factor * source_centre @ rotation
    )
    p_value = None
    if permutations:
        p_value = _p_value(goal.form(), start.form(), correlation, reflect, permutations, rng)
    return Procrustes(
        rotation,
        factor,
        shift,
        laid_target,
        aligned,
        residuals,
        rss,
        correlation,
        p_value,
        permutations,
        moved.names if fixed.names is None else fixed.names,
        moved.columns,
        source_centre[:source_width],
        shift if centre is None else centre,
        factor * start_size / given_size,
    )


def _compare(target: Table, source: Table) -> tuple[Shape, Shape, Floats]:
    """Both maps, padded to one width, and the products of the source's and target's columns."""
    width = max(target.values.shape[1], source.values.shape[1])
    fixed, moved = pad_columns(target.values, width), pad_columns(source.values, width)
    product, found = native.centre_and_cross(moved, fixed)
    moved_squares, fixed_squares = map(sum, found[:, 3].tolist())
    if 1 / SAFE_RANGE < moved_squares < SAFE_RANGE and 1 / SAFE_RANGE < fixed_squares < SAFE_RANGE:
        goal = Shape(fixed, found[1, :3], math.sqrt(fixed_squares))
        return goal, Shape(moved, found[0, :3], math.sqrt(moved_squares)), product
    goal, start = _rescaled(target, fixed, "target"), _rescaled(source, moved, "source")
    return goal, start, native.cross(moved, start.centring, fixed, goal.centring)


def _rescaled(table: Table, padded: Floats, argument: str) -> Shape:
    """A map in extreme units, unless it is a bad one."""
    check_table(table, argument)
    if float(np.abs(padded).max()) > 1e300 / len(padded):
        raise ValueError(f"{argument} is out of range: its values are too large. Rescale it.")
    centred = centre_by_summary(Table(padded), False, argument)
    if not centred.squares.any():
        raise ValueError(f"{argument} has all its items at one point, so it has no shape to fit.")
    return Shape(padded, centred.centring, math.sqrt(centred.squares.sum()), centred.unit)


def _best_rotation(product: Floats, lengths: float, reflect: bool) -> tuple[Floats, float]:
    """The rotation, and the inner product of the two forms once it is made: 1 if they are equal."""
    decompose = native.singular_triples if len(product) <= MOST_JACOBI else np.linalg.svd
    left, singular_values, right = decompose(product)
    if not reflect and np.linalg.det(left @ right) < 0:
        least = singular_values.argmin()
        left[:, least] *= -1
        singular_values[least] *= -1
    return left @ right, min(max(sum(singular_values.tolist()) / lengths, 0.0), 1.0)


def _is_result(value: Any) -> bool:
    is_frame = is_instance_of(value, "pandas", "DataFrame", "Series")  # columns are attributes
    return hasattr(value, "points") and not is_frame


def _points_of(value: Any) -> Any:
    return value.points if _is_result(value) else value


def _read_map(value: Any, argument: str) -> Table:
    table = read_in_place(_points_of(value), argument)
    return Table(table.values, value.names) if _is_result(value) else table


def _p_value(
    target: Floats, source: Floats, correlation: float, reflect: bool, count: int, rng: Any
) -> float:
    """Jackson's (1995) PROTEST. The given order counts as one of the permutations."""
    generator = np.random.default_rng(rng)
    items = np.arange(len(source))
    batch = max(1, BATCH // source.size)
    as_good = 1
    for done in range(0, count, batch):
        orders = generator.permuted(np.tile(items, (min(batch, count - done), 1)), axis=1)
        products = target.T @ source.take(orders, axis=0)
        singular_values = np.linalg.svd(products, compute_uv=False)
        if not reflect:
            singular_values[:, -1] *= np.sign(np.linalg.det(products))
        correlations = singular_values.sum(axis=1).clip(min=0)
        as_good += int((correlations >= correlation - 1e-12).sum())
    return as_good / (count + 1)
