"""Orthogonal Procrustes analysis (Schönemann and Carroll 1970; Gower and Dijksterhuis 2004)."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.names import match_names, read_new_rows
from fastmva._base.results import format_table
from fastmva._base.tables import Table, is_instance_of, read_table
from fastmva._base.types import Floats, Names
from fastmva.ordination._axes import axes_frame, axis_names, pad_columns

if TYPE_CHECKING:
    import pandas as pd

#: The entries of the permuted copies that are held at once.
BATCH = 1 << 18


class Shape(NamedTuple):
    """Points as ``centre + size * form``. The form is centred, with a sum of squares of 1 or 0."""

    centre: Floats
    size: float
    form: Floats

    @classmethod
    def of(cls, points: Floats) -> "Shape":
        form = points - points[0]
        offset = form.sum(axis=0) / len(form)
        form -= offset
        extent = float(np.abs(form).max())
        if extent == 0:
            return cls(points[0] + offset, 0, form)
        form /= extent
        length = math.sqrt(np.vdot(form, form))
        return cls(points[0] + offset, extent * length, form / length)


class Fit(NamedTuple):
    rotation: Floats
    scale: float
    #: The inner product of the two forms, once turned: 1 if they are the same.
    correlation: float
    #: The fitted source, less the target's centre.
    centred: Floats


def fit_shapes(target: Shape, source: Shape, scale: bool = True, reflect: bool = True) -> Fit:
    """The least-squares fit of two shapes of the same width."""
    left, singular_values, right = np.linalg.svd(source.form.T @ target.form)
    if not reflect and np.linalg.det(left @ right) < 0:
        left[:, -1] *= -1
        singular_values[-1] *= -1
    rotation = left @ right
    correlation = min(max(float(singular_values.sum()), 0), 1)
    factor = correlation * target.size / source.size if scale and source.size else 1.0
    return Fit(rotation, factor, correlation, factor * source.size * (source.form @ rotation))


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
    moved_values = moved.values if order is None else moved.values[order]
    if len(moved_values) != len(fixed.values):
        raise ValueError(
            f"target and source must have the same items, but have {len(fixed.values):,} "
            f"and {len(moved_values):,} rows."
        )
    source_width = moved_values.shape[1]
    width = max(fixed.values.shape[1], source_width)
    goal = _read_shape(pad_columns(fixed.values, width), "target")
    given = start = _read_shape(pad_columns(moved_values, width), "source")
    if scale and goal.size / 1e300 > start.size:
        raise ValueError("source is out of range: it is too small beside target. Rescale it.")
    if symmetric:
        goal, start = (Shape(np.zeros(width), 1, shape.form) for shape in (goal, start))

    fit = fit_shapes(goal, start, scale, reflect)
    residuals = np.hypot.reduce(fit.centred - goal.size * goal.form, axis=1, initial=0)
    with np.errstate(over="ignore"):
        rss = float(residuals @ residuals)
    return Procrustes(
        fit.rotation,
        fit.scale,
        goal.centre - fit.scale * start.centre @ fit.rotation,
        goal.form if symmetric else pad_columns(fixed.values, width).copy(),
        fit.centred + goal.centre,
        residuals,
        rss,
        fit.correlation,
        _p_value(goal, start, fit, reflect, permutations, rng) if permutations else None,
        permutations,
        moved.names if fixed.names is None else fixed.names,
        moved.columns,
        given.centre[:source_width],
        goal.centre,
        fit.scale * start.size / given.size,
    )


def _is_result(value: Any) -> bool:
    is_frame = is_instance_of(value, "pandas", "DataFrame", "Series")  # columns are attributes
    return hasattr(value, "points") and not is_frame


def _points_of(value: Any) -> Any:
    return value.points if _is_result(value) else value


def _read_map(value: Any, argument: str) -> Table:
    table = read_table(_points_of(value), argument)
    return Table(table.values, value.names) if _is_result(value) else table


def _read_shape(points: Floats, argument: str) -> Shape:
    if np.abs(points).max() > 1e300 / len(points):
        raise ValueError(f"{argument} is out of range: its values are too large. Rescale it.")
    shape = Shape.of(points)
    if shape.size == 0:
        raise ValueError(f"{argument} has all its items at one point, so it has no shape to fit.")
    return shape


def _p_value(target: Shape, source: Shape, fit: Fit, reflect: bool, count: int, rng: Any) -> float:
    """Jackson's (1995) PROTEST. The given order counts as one of the permutations."""
    generator = np.random.default_rng(rng)
    items = np.arange(len(source.form))
    batch = max(1, BATCH // source.form.size)
    as_good = 1
    for done in range(0, count, batch):
        orders = generator.permuted(np.tile(items, (min(batch, count - done), 1)), axis=1)
        products = target.form.T @ source.form.take(orders, axis=0)
        singular_values = np.linalg.svd(products, compute_uv=False)
        if not reflect:
            singular_values[:, -1] *= np.sign(np.linalg.det(products))
        correlations = singular_values.sum(axis=1).clip(min=0)
        as_good += int((correlations >= fit.correlation - 1e-12).sum())
    return as_good / (count + 1)
