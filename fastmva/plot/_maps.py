"""Maps of items, with the same scale on every axis."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.names import match_names
from fastmva._base.tables import Table, read_table
from fastmva._base.types import Floats, Indices
from fastmva.hierarchy import SpanningTree, Tree
from fastmva.ordination import ClassicalScaling, Procrustes, ProfileMap, TableComponents
from fastmva.ordination._axes import pad_columns
from fastmva.ordination.scaling import StressScaling
from fastmva.plot._groups import Groups, read_groups, sample
from fastmva.plot._labels import add_labels, item_labels
from fastmva.plot._style import (
    COLORS,
    FAINT,
    FONT_SIZE,
    GREY,
    MOST_VECTOR_MARKS,
    PLAIN,
    add_legend,
    new_axes,
    note,
    require,
)

MAP_SIZE = (7, 5.5)
#: Beyond this many, drop lines would hide the points.
MOST_DROP_LINES = 300
#: Whether the rows and the columns are in principal or in standard coordinates.
CORRESPONDENCE_MAPS = {
    "symmetric": ("principal", "principal"),
    "rows": ("principal", "standard"),
    "columns": ("standard", "principal"),
}


def ordination(
    result: Any,
    *,
    axes: tuple[int, ...] | None = None,
    groups: Any = None,
    names: Any = None,
    mst: SpanningTree | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A map of the items, in 2 dimensions or in 3 with drop lines.

    Parameters
    ----------
    result
        That of `pca`, a scaling or a correspondence analysis, or a table of coordinates.
    axes
        The two or three axes to show, counted from 0. By default, the first that `ax` has room for.
    groups
        A label for each item, or the result of a clustering.
    names
        True, False, or a name (or None) for each item. By default up to 60 items are named.
    mst
        The minimum spanning tree of the original data. Long or crossing edges show distortion.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> table = [[0, 0, 1], [4, 0, 0], [4, 3, 1], [0, 2, 0]]
    >>> ax = fastmva.plot.ordination(fastmva.pca(table), mst=fastmva.mst(table))
    >>> ax.get_xlabel()[:3]
    'PC1'
    """
    if isinstance(result, TableComponents | ClassicalScaling | StressScaling | ProfileMap):
        table = Table(result.points, result.names)
    elif isinstance(result, Tree):
        raise TypeError("result must be an ordination, not a Tree. Pass its .cut(k) as groups.")
    else:
        table = read_table(result, "result")
    if axes is None:
        axes = (0, 1, 2) if getattr(ax, "name", None) == "3d" else (0, 1)
    points, shown = choose_axes(table.values, axes, most=3)
    grouping = read_groups(groups, len(points), table.names)
    labels = item_labels(points, table.names, names)
    edges = None if mst is None else points[_read_edges(mst, table)]

    ax = map_axes(ax, axis_titles(result, shown, table))
    grouping.scatter(ax, points)
    grouping.add_legend(ax)
    if edges is not None:
        draw_segments(ax, edges, GREY, 1.2)
    if len(shown) == 3:
        _finish_solid(ax, points)
    if isinstance(result, StressScaling):
        note(ax, f"Stress {result.stress:.3f}")
    add_labels(ax, labels, points, edges)
    return ax


def correspondence(
    result: ProfileMap,
    kind: str = "symmetric",
    *,
    axes: tuple[int, int] = (0, 1),
    names: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows and the columns of a correspondence analysis on one map.

    Parameters
    ----------
    result
        That of `correspondence` or `multiple_correspondence`. Supplementary points are hollow.
    kind
        ``"symmetric"`` has both in principal coordinates. ``"rows"`` has the columns in standard
        ones, so that each row is at their weighted mean; ``"columns"`` is the reverse.
    axes, names, ax
        As in `ordination`. `names` is about the rows; up to 60 columns are always named.

    Examples
    --------
    >>> result = fastmva.correspondence([[9, 2, 1], [3, 8, 2], [1, 3, 7]])
    >>> ax = fastmva.plot.correspondence(result, "rows")
    """
    require(result, ProfileMap, "correspondence or multiple_correspondence")
    scalings = CORRESPONDENCE_MAPS[read_choice(kind, "kind", CORRESPONDENCE_MAPS)]
    rows, shown = choose_axes(getattr(result.rows, scalings[0]), axes)
    columns, _ = choose_axes(getattr(result.columns, scalings[1]), axes)
    labels = item_labels(columns, result.columns.names, None, COLORS[1])
    labels += item_labels(rows, result.rows.names, names, COLORS[0])

    ax = map_axes(ax, axis_titles(result, shown))
    mark_origin(ax)
    for style, (side, points) in enumerate([(result.rows, rows), (result.columns, columns)]):
        _scatter(ax, points[~side.supplementary], style)
        _scatter(ax, points[side.supplementary], style, hollow=True)
    add_legend(ax, [(sample(0), "Rows"), (sample(1), "Columns")])
    note(ax, "Symmetric map" if kind == "symmetric" else f"Asymmetric map of the {kind}")
    add_labels(ax, labels, np.vstack([rows, columns]))
    return ax


def procrustes(
    result: Procrustes, *, axes: tuple[int, int] = (0, 1), names: Any = None, ax: Axes | None = None
) -> Axes:
    """Two maps laid over each other, with a line between each item's two places.

    Parameters
    ----------
    result
        That of `procrustes`.
    axes, names, ax
        As in `ordination`.

    Examples
    --------
    >>> fit = fastmva.procrustes([[0, 0], [2, 0], [0, 1]], [[0, 0], [0, 3], [-2, 0]])
    >>> ax = fastmva.plot.procrustes(fit)
    """
    require(result, Procrustes, "procrustes")
    target, shown = choose_axes(result.target, axes)
    aligned, _ = choose_axes(result.aligned, axes)
    labels = item_labels(target, result.names, names)
    residuals = np.stack([target, aligned], axis=1)

    ax = map_axes(ax, axis_titles(result, shown))
    draw_segments(ax, residuals, GREY)
    _scatter(ax, aligned, 1)
    _scatter(ax, target, 0)
    add_legend(ax, [(sample(0), "Target"), (sample(1), "Aligned")])
    note(ax, f"Procrustes correlation {result.correlation:.3f}")
    add_labels(ax, labels, np.vstack([target, aligned]), residuals)
    return ax


def choose_axes(points: Floats, axes: Any, most: int = 2) -> tuple[Floats, list[int]]:
    """The points on the chosen axes, and those axes. A map with one axis is drawn as a line."""
    points = pad_columns(points, max(2, points.shape[1]))
    shown = [read_count(axis, "axes", 0, points.shape[1] - 1) for axis in np.ravel(axes).tolist()]
    if not 2 <= len(set(shown)) == len(shown) <= most:
        wanted = "two" if most == 2 else "two or three"
        raise ValueError(f"axes must be {wanted} different axes, not {axes}.")
    return points[:, shown], shown


def axis_titles(result: Any, shown: list[int], table: Table | None = None) -> list[str]:
    """Each axis's name, with its share of the variance or inertia where it has one."""
    if table is not None and table.columns is not None:
        return [str(table.columns[axis]) if axis < len(table.columns) else "" for axis in shown]
    notes = []
    if isinstance(result, ClassicalScaling) and result.is_overstated:
        notes = [f" (eigenvalue {value:.3g})" for value in result.eigenvalues]
    elif isinstance(result, TableComponents | ClassicalScaling | ProfileMap):
        notes = [f" ({share:.1%})" for share in result.explained]
    prefix = "PC" if isinstance(result, TableComponents) else "Axis "
    return [f"{prefix}{axis + 1}{notes[axis] if axis < len(notes) else ''}" for axis in shown]


def map_axes(ax: Axes | None, titles: list[str], size: tuple[float, float] = MAP_SIZE) -> Axes:
    """Axes with these titles, and one scale."""
    is_solid = len(titles) == 3
    ax = new_axes(ax, size, projection="3d" if is_solid else None)
    if is_solid != (ax.name == "3d"):
        raise ValueError('ax must have projection="3d" if three axes are shown, and only then.')
    for along, title in zip("xyz", titles, strict=False):
        getattr(ax, f"set_{along}label")(title, **PLAIN)
    if not is_solid:
        # Wider limits leave the labels more room than a smaller frame, but cannot be shared.
        is_shared = ax.get_shared_x_axes().joined(ax, ax) or ax.get_shared_y_axes().joined(ax, ax)
        ax.set_aspect("equal", adjustable="box" if is_shared else "datalim")
        ax.margins(0.1)
    return ax


def mark_origin(ax: Axes) -> None:
    for draw in (ax.axhline, ax.axvline):
        draw(0, color=FAINT, linewidth=0.6, zorder=0.5)


def draw_segments(ax: Axes, segments: Floats, color: str, width: float = 0.8) -> None:
    """Lines between pairs of points, in 2 or 3 dimensions, as one path."""
    path = np.pad(segments, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)  # NaN lifts the pen
    is_many = len(segments) > MOST_VECTOR_MARKS
    style: dict[str, Any] = {"color": color, "zorder": 1, "rasterized": is_many}
    if not is_many or ax.name == "3d":
        ax.plot(*path.reshape(-1, path.shape[2]).T, linewidth=width, **style)
    else:  # Agg refuses a path that covers too many pixels
        parts = [part.reshape(-1, 2) for part in np.array_split(path, len(path) // 100)]
        ax.add_collection(LineCollection(parts, linewidths=width / 3, **style), autolim=False)


def _scatter(ax: Axes, points: Floats, style: int, hollow: bool = False) -> None:
    if len(points):
        Groups(np.full(len(points), style), {}).scatter(ax, points)
        if hollow:
            ax.collections[-1].set(facecolor="white", edgecolor=COLORS[style], linewidth=1)


def _read_edges(mst: SpanningTree, table: Table) -> Indices:
    require(mst, SpanningTree, "mst", "mst")
    if len(mst.edges) + 1 != len(table.values):
        raise ValueError(
            f"mst joins {len(mst.edges) + 1:,} items, but the map has {len(table.values):,}."
        )
    places = match_names(mst.names, table.names, "result", "item")
    return mst.edges if places is None else places[mst.edges]


def _finish_solid(ax: Any, points: Floats) -> None:
    """Give three axes one scale, and drop a line from each point to the floor."""
    low, high = points.min(axis=0), points.max(axis=0)
    widest = (high - low).max() or 1.0
    spans = np.maximum(high - low, 0.35 * widest) + 0.15 * widest
    limits = (low + high)[:, None] / 2 + np.outer(spans, [-0.5, 0.5])
    if len(points) <= MOST_DROP_LINES:
        feet = np.column_stack([points[:, :2], np.full(len(points), limits[2, 0])])
        draw_segments(ax, np.stack([points, feet], axis=1), "#AAAAAA", 0.6)
        ax.plot(*feet.T, linestyle="", marker=".", markersize=2, color=GREY, zorder=1)
    ax.set(xlim=limits[0], ylim=limits[1], zlim=limits[2])
    ax.set_box_aspect(spans, zoom=0.9)
    for axis, span in zip((ax.xaxis, ax.yaxis, ax.zaxis), spans, strict=True):
        axis.set_major_locator(MaxNLocator(round(6 * span / spans.max()), steps=[1, 2, 5, 10]))
        axis.set_pane_color("#F4F4F4" if axis is ax.zaxis else "white")
    ax.grid(False)
    ax.tick_params(labelsize=FONT_SIZE - 1)
