"""Draws a dendrogram's layout with matplotlib."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fastmva._base.types import Floats
from fastmva.hierarchy._layout import TIP_SPACING, Layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ORIENTATIONS = ("top", "bottom", "left", "right")
#: matplotlib's time goes by the path, so a larger tree puts several links in each.
MAX_PATHS = 2000
#: It is slower still with text, so a tree with more tips than this labels only as many as fit.
ALWAYS_LABELLED = 300
#: SciPy's defaults, each for up to so many tips.
FONT_SIZES = {20: 12, 30: 10, 50: 8, 85: 6, math.inf: 5}
ROTATIONS = {20: 0, 40: 45, math.inf: 90}


def draw(
    ax: "Axes",
    layout: Layout,
    colors: Sequence[str],
    labels: Sequence[Any] | None,
    *,
    orientation: str = "top",
    font_size: float | str | None = None,
    rotation: float | None = None,
    show_hidden: bool = False,
) -> None:
    """Draw each link in its colour and each tip's label, with the root at `orientation`."""
    upright = orientation in ("top", "bottom")
    xy = slice(None, None, 1 if upright else -1)
    _draw_links(ax, np.stack([layout.x, layout.y][xy], axis=-1), colors)
    if show_hidden:
        marks = layout.hidden[:, xy].T
        ax.plot(*marks, linestyle="", marker="o", markersize=3, color="k", alpha=0.5)

    top = 1.05 * max(layout.y.max(initial=0), layout.hidden[:, 1].max(initial=0)) or 1
    heights = (0, top) if orientation in ("top", "right") else (top, 0)
    x_limits, y_limits = [(0, TIP_SPACING * len(layout.tips)), heights][xy]
    ax.set(xlim=x_limits, ylim=y_limits)

    axis: Any = ax.xaxis if upright else ax.yaxis
    if labels is None:
        axis.set_ticks([])
        return
    opposite = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}
    axis.set_ticks_position(opposite[orientation])
    axis.set_tick_params(length=0)
    if rotation is None:
        rotation = _default(ROTATIONS, len(labels)) if upright else 0
    points = 72 * (ax.bbox.width if upright else ax.bbox.height) / ax.figure.dpi
    _draw_labels(axis, points, labels, font_size or _default(FONT_SIZES, len(labels)), rotation)


def _draw_links(ax: "Axes", corners: Floats, colors: Sequence[str]) -> None:
    from matplotlib.collections import LineCollection

    per_path = math.ceil(len(corners) / MAX_PATHS)
    if per_path > 1:  # NaN lifts the pen
        corners = np.pad(corners, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    distinct, codes, counts = np.unique(colors, return_inverse=True, return_counts=True)
    groups = np.split(corners[np.argsort(codes, kind="stable")], np.cumsum(counts))
    # The root comes last among the links, and its colour is drawn on top.
    for code in sorted(range(len(distinct)), key=lambda code: code == codes[-1]):
        links = groups[code]
        paths = [links[k : k + per_path].reshape(-1, 2) for k in range(0, len(links), per_path)]
        ax.add_collection(LineCollection(paths, colors=[str(distinct[code])]), autolim=False)


def _draw_labels(
    axis: Any, points: float, labels: Sequence[Any], font_size: float | str, rotation: float
) -> None:
    from matplotlib.font_manager import FontProperties

    needed = len(labels) * FontProperties(size=font_size).get_size_in_points()
    step = 1 if len(labels) <= ALWAYS_LABELLED else math.ceil(needed / max(points, 1))
    places = TIP_SPACING * (np.arange(0, len(labels), step) + 0.5)
    texts = list(map(str, labels[::step]))
    axis.set_ticks(places, texts, size=font_size, rotation=rotation, parse_math=False, usetex=False)


def _default(by_tips: dict[float, int], tips: int) -> int:
    return next(value for most, value in by_tips.items() if tips <= most)
