"""A tree, coloured by a cut."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fastmva._base.arguments import read_choice, read_count, read_number
from fastmva._base.types import Indices
from fastmva.hierarchy import Tree
from fastmva.hierarchy._layout import TIP_SPACING, Layout, lay_out
from fastmva.hierarchy._matrix import require_finite_heights
from fastmva.hierarchy._render import ORIENTATIONS, draw
from fastmva.plot._style import (
    COLORS,
    INK,
    LINE_SPACING,
    SMALLEST_FONT,
    fitting_font,
    length_of,
    name_rotation,
    new_axes,
)

#: A new figure grows to show up to so many leaves; a larger tree is condensed to CONDENSED_TIPS.
MOST_LEAVES, CONDENSED_TIPS = 110, 40


def dendrogram(
    tree: Any,
    k: int | None = None,
    *,
    height: float | None = None,
    orientation: str = "top",
    leaves: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A tree, with each cluster of a cut in its own colour.

    Parameters
    ----------
    tree
        A `Tree` or a linkage matrix.
    k, height
        The cut, as in `Tree.cut`. It is drawn as a line, unless tied or inverted merges leave no
        height that gives these k clusters.
    orientation
        Where the root is: ``"top"``, ``"bottom"``, ``"left"`` or ``"right"``.
    leaves
        The most leaves to show; the clusters that stand in for the rest show their sizes. By
        default a tree is whole if its names fit, and is otherwise condensed.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> tree = fastmva.Tree([[0, 2, 1, 2], [1, 3, 4, 3]], names=["ash", "elm", "oak"])
    >>> [name.get_text() for name in fastmva.plot.dendrogram(tree, k=2).get_xticklabels()]
    ['elm', 'ash', 'oak']
    """
    tree = read_tree(tree)
    upright = read_choice(orientation, "orientation", ORIENTATIONS) in ("top", "bottom")
    along, clusters = "x" if upright else "y", cut_in_order(tree, k, height)
    tips = tree.size if tree.size <= MOST_LEAVES else CONDENSED_TIPS
    if leaves is not None:
        tips = min(tree.size, read_count(leaves, "leaves", least=2))
    elif clusters is not None:
        tips = max(tips, min(clusters.max() + 1, MOST_LEAVES))
    breadth = min(max(5, 1 + 0.13 * tips), 13)
    ax = new_axes(ax, (breadth, 4.5) if upright else (6, breadth))
    room = length_of(ax, along)
    if leaves is None:
        tips = min(tips, max(2, int(room / (LINE_SPACING * SMALLEST_FONT))))

    layout = lay_out(tree.linkage, tips=tips)
    sizes = np.append(np.ones(tree.size), tree.linkage[:, 3])[layout.tips].astype(np.int64)
    names = np.arange(tree.size) if tree.names is None else tree.names
    texts = [
        str(names[tip]) if size == 1 else f"({size:,})"
        for tip, size in zip(layout.tips, sizes, strict=True)
    ]
    font = fitting_font(room, tips)
    last = sizes.cumsum() - 1
    colors = link_colors(layout, last, clusters)
    earlier = len(ax.collections)
    draw(
        ax,
        layout,
        colors,
        texts if font >= SMALLEST_FONT else None,
        orientation=orientation,
        font_size=font,
        rotation=name_rotation(texts, room) if upright else 0,
    )
    for lines in ax.collections[earlier:]:
        lines.set_linewidth(1 if tips <= MOST_LEAVES else 0.6)

    if clusters is not None:
        if tips <= MOST_LEAVES:  # a cluster that is one tip has no link to show its colour
            places = [TIP_SPACING * (np.arange(tips) + 0.5), np.zeros(tips)]
            colors = _colors(clusters[last - sizes + 1], clusters[last])
            x, y = places if upright else places[::-1]
            ax.scatter(x, y, s=12, c=colors, linewidths=0, clip_on=False, zorder=3)
        if (level := _level(tree, k) if height is None else height) is not None:
            (ax.axhline if upright else ax.axvline)(level, color=INK, linestyle="--", linewidth=0.8)
    ax.tick_params(axis="x" if upright else "y", pad=5)
    method = f" ({tree.method})" if tree.method else ""
    (ax.set_ylabel if upright else ax.set_xlabel)(f"Height{method}")
    if not upright:
        ax.invert_yaxis()
    for side, spine in ax.spines.items():
        spine.set_visible(side == ("left" if upright else "bottom"))
    return ax


def read_tree(tree: Any) -> Tree:
    """A whole tree that can be drawn."""
    checked = tree if isinstance(tree, Tree) else Tree(tree)
    require_finite_heights(np.asarray(checked), "A drawing")
    if checked.size < 2:
        raise ValueError("tree has one item, and so nothing to draw.")
    return checked


def cut_in_order(tree: Tree, k: int | None, height: float | None = None) -> Indices | None:
    """The cluster of each leaf from the left, or None if no cut is asked for."""
    if k is None and height is None:
        return None
    k = None if k is None else read_count(k, "k", most=tree.size)
    height = None if height is None else read_number(height, "height")
    return tree.cut(k, height=height)[tree.order]


def link_colors(layout: Layout, last: Indices, clusters: Indices | None) -> list[str]:
    """A link is in a cluster if the leaves on both sides of its gap are.

    `last` is the place of each tip's last leaf.
    """
    if clusters is None:
        return [INK] * len(layout.gaps)
    return _colors(clusters[last[layout.gaps]], clusters[last[layout.gaps] + 1])


def _colors(first: Indices, second: Indices) -> list[str]:
    colors: list[str] = np.where(
        first == second, np.take(COLORS, first % len(COLORS)), INK
    ).tolist()
    return colors


def _level(tree: Tree, k: int | None) -> float | None:
    """Midway between the merges that a cut into k keeps and those that it undoes."""
    if k is None or k == 1:
        return None
    kept, undone = np.split(tree.heights, [tree.size - k])
    below, above = kept.max(initial=0), undone.min()
    return float(below + above) / 2 if below < above else None
