"""Items drawn by group, each group in the same colour and marker in every figure."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fastmva._base.labels import read_labels
from fastmva._base.names import match_names
from fastmva._base.types import Floats, Indices, Names
from fastmva.plot._style import (
    COLORS,
    MARKERS,
    MOST_VECTOR_MARKS,
    add_legend,
    color_of,
    marker_area,
    marker_of,
)

MOST_IN_LEGEND = 20
#: Enlarges the markers that fill little of their square.
EVEN_INK = {"^": 1.4, "v": 1.4, "P": 1.6, "X": 1.5}
STYLE_COUNT = len(COLORS) * len(MARKERS)


class Groups(NamedTuple):
    #: The number of each item's colour and marker.
    styles: Indices
    #: The style of each group, by its label; empty if the items have no groups.
    key: dict[Any, int]
    title: Any = None

    def scatter(self, ax: Axes, points: Floats, shrink: float = 1) -> None:
        count = len(points)
        options: dict[str, Any] = {"depthshade": False} if ax.name == "3d" else {}
        options.update(linewidths=0, zorder=2)
        options.update(alpha=1 if count <= 500 else 0.6, rasterized=count > MOST_VECTOR_MARKS)
        # One call for each style is several times quicker than a colour for each point.
        for style in np.unique(self.styles):
            chosen = points[self.styles == style]
            marker = marker_of(style)
            options.update(marker=marker, s=shrink * marker_area(count) * EVEN_INK.get(marker, 1))
            ax.scatter(*chosen.T, color=color_of(style), **options)

    def add_legend(self, ax: Axes) -> None:
        if 0 < len(self.key) <= MOST_IN_LEGEND:
            add_legend(ax, [(sample(style), name) for name, style in self.key.items()], self.title)


def sample(style: int) -> Line2D:
    """A style's mark, for a legend."""
    return Line2D([], [], color=color_of(style), marker=marker_of(style), linestyle="", ms=5)


def styles_of(clusters: Names) -> Indices:
    """Cluster numbers keep their colours when some are absent; other labels go by their order."""
    numbered = clusters.dtype.kind in "iu" and 0 <= clusters.min() <= clusters.max() < STYLE_COUNT
    return clusters.astype(np.int64) if numbered else np.arange(len(clusters)) % STYLE_COUNT


def read_groups(groups: Any, count: int, names: Names | None) -> Groups:
    """From a label for each item, a clustering's result, or None."""
    if groups is None:
        return Groups(np.zeros(count, np.int64), {})
    title = getattr(groups, "name", None) or None
    if "labels" in getattr(groups, "__dataclass_fields__", ()):
        order = match_names(names, groups.names, "groups", "item")
        groups, title = groups.labels if order is None else groups.labels[order], "Cluster"
    labels = read_labels(groups, count, names, "groups")
    styles = styles_of(labels.clusters)
    return Groups(styles[labels.codes], dict(zip(labels.clusters, styles, strict=True)), title)
