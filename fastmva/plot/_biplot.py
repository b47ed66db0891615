"""Items and variables on one map."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from fastmva._base.arguments import read_choice
from fastmva._base.types import Floats
from fastmva.ordination import CalibratedAxis, TableComponents
from fastmva.plot._groups import read_groups
from fastmva.plot._labels import Label, add_labels, item_labels
from fastmva.plot._maps import axis_titles, choose_axes, draw_segments, map_axes, mark_origin
from fastmva.plot._style import COLORS, FONT_SIZE, INK, require

#: Of more variables than this, only those with the longest arrows are drawn.
MOST_VARIABLES = 30


def biplot(
    result: TableComponents,
    kind: str = "arrows",
    *,
    exponent: float = 1,
    axes: tuple[int, int] = (0, 1),
    groups: Any = None,
    names: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The items of a principal component analysis, with its variables over them.

    Parameters
    ----------
    result
        That of `pca`. Of more than 30 variables, those with the longest arrows are drawn.
    kind
        ``"arrows"`` is Gabriel's biplot; the arrows' scale is at the top and on the right.
        ``"calibrated"`` is Gower and Hand's: each variable is an axis in its own units.
    exponent
        For arrows, as in ``result.biplot(exponent, unit_variance=True)``. At 1 their angles show
        correlations. At 0 the items are the scores themselves, and keep their distances.
    axes, groups, names, ax
        As in `ordination`.

    Examples
    --------
    >>> result = fastmva.pca([[0, 0, 1], [4, 0, 0], [4, 3, 1], [0, 2, 0]], scale=True)
    >>> ax = fastmva.plot.biplot(result, "calibrated")
    """
    require(result, TableComponents, "pca")
    has_arrows = read_choice(kind, "kind", ("arrows", "calibrated")) == "arrows"
    coordinates = result.biplot(exponent, unit_variance=exponent != 0)
    items, shown = choose_axes(coordinates.items if has_arrows else result.scores, axes)
    arrows, _ = choose_axes(coordinates.variables, axes)
    drawn = np.sort(np.argsort(-np.hypot(*arrows.T), kind="stable")[:MOST_VARIABLES])
    calibrated = [] if has_arrows else result.calibrated_axes(axes)
    grouping = read_groups(groups, len(items), result.names)
    labels = item_labels(items, result.names, names)
    colors = COLORS[1:] if groups is None else (INK,)  # groups need the colours for themselves

    ax = map_axes(ax, axis_titles(result, shown), (7.5, 6.2))
    grouping.scatter(ax, items)
    if has_arrows:
        texts = drawn if result.columns is None else result.columns[drawn]
        titles, lines = _draw_arrows(ax, items, arrows[drawn], texts, colors[0])
        ticks: list[Label] = []
    else:
        titles, ticks, lines = _draw_axes(ax, items, [calibrated[k] for k in drawn], colors)
    grouping.add_legend(ax)
    if has_arrows and (legend := ax.get_legend()):
        legend.set_bbox_to_anchor((1.09, 1))  # clear of the arrows' scale
    add_labels(ax, titles + ticks + labels, items, lines)
    return ax


def _draw_arrows(
    ax: Axes, items: Floats, arrows: Floats, texts: Any, color: str
) -> tuple[list[Label], Floats]:
    reach, longest = np.hypot(*items.T).max(), np.hypot(*arrows.T).max()
    stretch = 0.75 * reach / longest if reach and longest else 1.0
    tips = stretch * arrows
    mark_origin(ax)
    style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 9, "shrinkA": 0, "shrinkB": 0}
    for tip in tips[tips.any(axis=1)]:
        ax.add_artist(FancyArrowPatch((0, 0), tip, color=color, linewidth=0.9, zorder=2.5, **style))
    ax.update_datalim(tips)
    ax.autoscale_view()
    functions = (lambda x: x / stretch, lambda x: x * stretch)
    for scale in (ax.secondary_xaxis("top", functions), ax.secondary_yaxis("right", functions)):
        scale.tick_params(colors=color, labelsize=FONT_SIZE - 1)
    titles = [
        Label(str(text), tip, color, FONT_SIZE) for text, tip in zip(texts, tips, strict=True)
    ]
    return titles, np.stack([np.zeros_like(tips), tips], axis=1)


def _draw_axes(
    ax: Axes, items: Floats, variables: list[CalibratedAxis], colors: tuple[str, ...]
) -> tuple[list[Label], list[Label], Floats]:
    """Draw each axis across the frame. Returns their titles, their ticks' labels and their ends."""
    reach = np.abs(items).max() or 1.0
    low = np.minimum(items.min(axis=0), -0.6 * reach) - 0.2 * reach
    high = np.maximum(items.max(axis=0), 0.6 * reach) + 0.2 * reach
    ax.set(adjustable="box", xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])

    def edge(direction: Floats) -> Floats:
        end: Floats = direction / np.maximum(direction / low, direction / high).max()
        return end

    titles, ticks, ends = [], [], []
    for variable, color in zip(variables, cycle(colors)):
        if not variable.direction.any():
            continue
        ends.append([edge(-variable.direction), edge(variable.direction)])
        titles.append(Label(str(variable.name), 0.98 * ends[-1][1], color, FONT_SIZE))
        marks = []
        across = 0.012 * reach * variable.direction[::-1] * [-1, 1]
        for value, place in zip(variable.ticks, variable.positions, strict=True):
            if ((low < place) & (place < high)).all():
                marks.append([place - across, place + across])
                # Where the axes cross, nobody could tell which one a number belongs to.
                if np.hypot(*place) > 0.15 * reach:
                    text = f"{value:.12g}".replace("-", "\N{MINUS SIGN}")
                    ticks.append(Label(text, place, color, 6.5, optional=True))
        draw_segments(ax, np.array([ends[-1], *marks]), color, 0.6)
    return titles, ticks, np.reshape(ends, (-1, 2, 2))
