"""A matrix in colour, in the order of the trees beside it."""

from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from fastmva._base.names import match_names
from fastmva._base.scaling import Scale, column_scales
from fastmva._base.tables import Table, check_table, read_numbers
from fastmva._base.types import Floats, Indices, Names
from fastmva.distance import Dissimilarity
from fastmva.distance._condensed import upper_rows
from fastmva.distance._square import looks_like_dissimilarities
from fastmva.hierarchy import Tree, hclust
from fastmva.hierarchy._layout import lay_out
from fastmva.hierarchy._render import draw
from fastmva.plot._dendrogram import cut_in_order, link_colors, read_tree
from fastmva.plot._style import FAINT, FONT_SIZE, divide, length_of, name_ticks, new_axes

#: A tree beside the matrix shows its last so many merges; the rest are finer than the pixels.
MOST_LINKS = 300


def heatmap(
    data: Any,
    tree: Any = True,
    column_tree: Any = True,
    *,
    k: int | None = None,
    scale: Scale = False,
    cmap: Any = None,
    ax: Axes | None = None,
) -> Figure:
    """Dissimilarities or a table in colour, in tree order, with the trees beside them.

    Where there are more rows or columns than pixels, neighbours are averaged. Missing cells are
    grey.

    Parameters
    ----------
    data
        A `Dissimilarity`, a condensed vector, a square matrix of dissimilarities, or a table.
    tree
        The items' `Tree` or linkage matrix. True builds one, by average linkage of dissimilarities
        or Ward's method on a table; False keeps the given order.
    column_tree
        The same for the columns of a table.
    k
        Colours the items' tree by a cut into this many clusters.
    scale
        For a table: True, ``"sd"`` or ``"range"`` centres each column and divides it by that.
    cmap
        One of matplotlib's colour maps.
    ax
        A subplot, whose place the figure takes; by default, a new figure.

    Returns
    -------
    Figure
        Its last Axes holds the matrix.

    Examples
    --------
    >>> figure = fastmva.plot.heatmap(fastmva.Dissimilarity([4, 1, 4], ["ash", "elm", "oak"]))
    >>> [name.get_text() for name in figure.axes[-1].get_yticklabels()]
    ['elm', 'ash', 'oak']
    """
    data = _read(data, scale)
    if is_table := isinstance(data, Table):
        values, names, columns = data.values, data.names, data.columns
        top, across = _arrange(column_tree, values.T, values.shape[1], columns, "column_tree")
        side, down = _arrange(tree, values, len(values), names, "tree")
    else:
        names = columns = data.names
        top, across = side, down = _arrange(tree, data, data.size, names, "tree")
    if k is not None and side is None:
        raise ValueError("k cuts the items' tree, so it needs one.")
    clusters = None if side is None else cut_in_order(side, k)

    ratios = {
        "width_ratios": [1 if side else 0.01, 6],
        "height_ratios": [1 if top else 0.01, 6, 0.18],
    }
    figure, grid = divide(new_axes(ax, (7, 7.5)), 3, 2, wspace=0.01, hspace=0.01, **ratios)
    if side is not None:
        _draw_tree(figure.add_subplot(grid[1, 0]), side, clusters, "left")
    if top is not None:
        _draw_tree(figure.add_subplot(grid[0, 1]), top, None if is_table else clusters, "top")
    bar, ax = figure.add_subplot(grid[2, 1]), figure.add_subplot(grid[1, 1])

    saved = matplotlib.rcParams["savefig.dpi"]
    dpi = figure.dpi if saved == "figure" else max(saved, figure.dpi)
    width, height = (max(1, int(length_of(ax, along) * dpi / 72)) for along in "xy")
    if is_table:
        cells = _average_table(values, down, across, height, width)
    else:
        cells = _average_pairs(data, down, min(height, width))
    title = "Dissimilarity" if not is_table else "Scaled value" if scale else "Value"
    is_signed = np.fmin.reduce(cells, None) < 0 < np.fmax.reduce(cells, None)
    reach = np.fmax.reduce(np.abs(cells), None)
    cmap = matplotlib.colormaps.get_cmap(cmap or ("RdBu_r" if is_signed else "viridis"))
    image = ax.imshow(
        cells,
        cmap=cmap.with_extremes(bad=FAINT),
        aspect="auto",
        interpolation="nearest",
        extent=(0, len(across), len(down), 0),
        vmin=-reach if is_signed else None,
        vmax=reach if is_signed else None,
    )
    figure.colorbar(image, bar, orientation="horizontal").set_label(title, size=FONT_SIZE)
    bar.tick_params(labelsize=FONT_SIZE)
    ax.yaxis.tick_right()
    for along, given, order in (("x", columns, across), ("y", names, down)):
        texts = order if given is None else given[order]
        name_ticks(ax, along, np.arange(len(order)) + 0.5, texts)
    return figure


def _read(data: Any, scale: Scale) -> Any:
    """A `Dissimilarity`, or a `Table` that is scaled as asked."""
    if isinstance(data, Tree):
        raise TypeError("data must be what the tree was built from, as in heatmap(data, tree).")
    if not isinstance(data, Dissimilarity):
        table = read_numbers(data, "data")
        if table.values.ndim != 1 and not looks_like_dissimilarities(table.values):
            table = check_table(table, "data", missing=not scale)
            if (scales := column_scales(table, scale, "data")) is not None:
                table.values = (table.values - table.values.mean(axis=0)) / scales
            return table
    if scale:
        raise ValueError("scale is for a table, but data holds dissimilarities.")
    return Dissimilarity(data)


def _arrange(
    tree: Any, data: Any, count: int, names: Names | None, argument: str
) -> tuple[Tree | None, Indices]:
    """The tree of one side of the matrix, and the order of that side."""
    if tree is False or tree is None or count == 1:
        return None, np.arange(count)
    if tree is True:
        is_table = isinstance(data, np.ndarray)
        if np.isnan(data if is_table else data.condensed.sum()).any():
            raise ValueError(f"data has missing values, so {argument} must be a Tree, or False.")
        tree = hclust(data, "ward", metric="euclidean") if is_table else hclust(data)
    tree = read_tree(tree)
    if tree.size != count:
        raise ValueError(f"{argument} has {tree.size:,} leaves, but data needs {count:,}.")
    places = match_names(tree.names, names, "data", "item")
    return tree, tree.order if places is None else places[tree.order]


def _draw_tree(ax: Axes, tree: Tree, clusters: Indices | None, orientation: str) -> None:
    """The top of the whole tree's layout, so that each branch stands beside its own rows."""
    layout = lay_out(tree.linkage)
    first = max(tree.size, 2 * tree.size - 1 - MOST_LINKS)
    kept = layout.links >= first
    y = layout.y[kept]
    y[:, ::3] *= layout.children[kept] >= first
    layout = layout._replace(x=layout.x[kept], y=y, gaps=layout.gaps[kept])
    draw(
        ax,
        layout,
        link_colors(layout, np.arange(tree.size), clusters),
        None,
        orientation=orientation,
    )
    for lines in ax.collections:
        lines.set_linewidth(0.8 if tree.size <= 100 else 0.5)
    if orientation == "left":
        ax.invert_yaxis()
    ax.set_axis_off()


def _bins(order: Indices, most: int) -> tuple[Indices, int]:
    """For each item, which of at most `most` equal runs of `order` it is in; and their number."""
    count = min(most, len(order))
    bins = np.empty_like(order)
    bins[order] = np.arange(len(order)) * count // len(order)
    return bins, count


def _average_table(
    values: Floats, down: Indices, across: Indices, height: int, width: int
) -> Floats:
    (rows, height), (columns, width) = _bins(down, height), _bins(across, width)
    cells = (rows[:, None] * width + columns).ravel()
    known = ~np.isnan(values.ravel())
    sums = np.bincount(cells[known], values.ravel()[known], height * width)
    return _means(sums, np.bincount(cells[known], minlength=height * width)).reshape(height, width)


def _average_pairs(data: Dissimilarity, order: Indices, most: int) -> Floats:
    """The square matrix is never formed: a bin's rows are added up, and then its columns."""
    bins, count = _bins(order, most)
    rows, sizes = list(upper_rows(data.condensed, len(order))), np.bincount(bins)
    sums, absent = np.zeros((2, count, count))
    for at, items in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
        own = [rows[item] for item in items if item < len(order) - 1]
        totals = _column_sums(own, len(order))
        if np.isnan(totals).any():
            absent[at] = np.bincount(bins, _column_sums(map(np.isnan, own), len(order)))
            totals = _column_sums((np.fmax(row, 0) for row in own), len(order))
        sums[at] = np.bincount(bins, totals)
    return _means(sums + sums.T, np.outer(sizes, sizes) - absent - absent.T)


def _column_sums(rows: Iterable[NDArray[Any]], size: int) -> Floats:
    """Of rows of an upper triangle, which all end at the last column."""
    totals = np.zeros(size)
    for row in rows:
        totals[size - len(row) :] += row
    return totals


def _means(sums: Any, counts: Any) -> Floats:
    means: Floats = sums / np.where(counts > 0, counts, np.nan)
    return means
