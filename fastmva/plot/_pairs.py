"""A scatterplot matrix."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import blended_transform_factory

from fastmva._base.arguments import read_number
from fastmva._base.names import match_names
from fastmva._base.tables import Table, read_table
from fastmva._base.types import Floats
from fastmva.partition.mixtures import Mixture
from fastmva.plot._groups import Groups, read_groups
from fastmva.plot._style import FONT_SIZE, PLAIN, color_of, divide, new_axes

MOST_COLUMNS = 12


def pairs(table: Any, groups: Any = None, *, level: float = 0.95, ax: Axes | None = None) -> Figure:
    """Each column against each other one, by group, with histograms on the diagonal.

    Parameters
    ----------
    table
        From 2 to 12 columns. With a mixture, they may be some of its own, matched by name.
    groups
        A label for each row, or the result of a clustering. That of `mixture` adds its ellipses.
    level
        The share of a component that its ellipse holds, in the plane of the two columns.
    ax
        A subplot, whose place the figure takes; by default, a new figure.

    Returns
    -------
    Figure
        Its Axes are the lower triangle, row by row.

    Examples
    --------
    >>> table = np.random.default_rng(0).normal(size=(50, 3))
    >>> len(fastmva.plot.pairs(table, fastmva.mixture(table, 2, ["VVV"])).axes)
    6
    """
    data = read_table(table)
    values, width = data.values, data.values.shape[1]
    if not 2 <= width <= MOST_COLUMNS:
        raise ValueError(
            f"table must have from 2 to {MOST_COLUMNS} columns, not {width:,}. "
            "Choose some, or draw the scores of pca."
        )
    if not 0 < read_number(level, "level") < 1:
        raise ValueError(f"level must be between 0 and 1, not {level}.")
    grouping = read_groups(groups, len(values), data.names)
    components = _components(groups, data) if isinstance(groups, Mixture) else []
    titles = [f"Column {k}" for k in range(width)] if data.columns is None else data.columns

    side = min(max(5.5, 1.5 * width), 13)
    figure, grid = divide(new_axes(ax, (side, side)), width, width)
    panels = {
        (row, column): figure.add_subplot(grid[row, column])
        for row in range(width)
        for column in range(row + 1)
    }
    for (row, column), panel in panels.items():
        if row == column:
            _histograms(panel, values[:, row], grouping)
        else:
            plane = [column, row]
            panel.sharex(panels[column, column])
            grouping.scatter(panel, values[:, plane], 0.4)
            for style, (mean, covariance) in enumerate(components):
                outline = _ellipse(mean[plane], covariance[np.ix_(plane, plane)], level)
                panel.add_patch(Polygon(outline, fill=False, color=color_of(style), lw=1, zorder=3))
            panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        panel.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(
            labelsize=FONT_SIZE - 1, labelleft=not column, labelbottom=row == width - 1
        )
        if row == width - 1:
            panel.set_xlabel(str(titles[column]), size=FONT_SIZE, **PLAIN)
        if row > column == 0:
            panel.set_ylabel(str(titles[row]), size=FONT_SIZE, **PLAIN)
    grouping.add_legend(panels[0, 0])
    if legend := panels[0, 0].get_legend():  # it stands in the empty triangle
        legend.set(in_layout=False, loc="upper right")
        across = blended_transform_factory(
            panels[width - 1, width - 1].transAxes, panels[0, 0].transAxes
        )
        legend.set_bbox_to_anchor((1, 1), across)
    return figure


def _components(mixture: Mixture, table: Table) -> list[tuple[Floats, Floats]]:
    """Each component's mean and covariance, on the table's columns."""
    width, fitted = table.values.shape[1], mixture.means.shape[1]
    places = match_names(table.columns, mixture.columns, "groups", "column")
    if places is None:
        if width != fitted:
            raise ValueError(f"table has {width} columns, but the mixture has {fitted}.")
        places = np.arange(width)
    covariances = mixture.covariances[:, places][:, :, places]
    return list(zip(mixture.means[:, places], covariances, strict=True))


def _ellipse(mean: Floats, covariance: Floats, level: float) -> Floats:
    radius = math.sqrt(-2 * math.log1p(-level))  # chi-square's quantile, with 2 degrees of freedom
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    outline: Floats = mean + circle @ np.linalg.cholesky(covariance).T
    return outline


def _histograms(ax: Axes, values: Floats, grouping: Groups) -> None:
    edges = np.histogram_bin_edges(values, min(60, round(2 * len(values) ** (1 / 3)) + 3))
    for style in np.unique(grouping.styles):
        counts, _ = np.histogram(values[grouping.styles == style], edges)
        color = color_of(style)
        ax.stairs(counts, edges, fill=True, facecolor=(color, 0.3), edgecolor=color, linewidth=0.8)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
