"""SciPy's `dendrogram`, for a tree of any depth."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.arguments import read_choice, read_number
from fastmva._base.types import Floats, Indices
from fastmva._native import trees as native
from fastmva.hierarchy._layout import Layout, lay_out
from fastmva.hierarchy._matrix import read_linkage, require_finite_heights, swap_children
from fastmva.hierarchy._render import ORIENTATIONS, draw
from fastmva.hierarchy._tree import Tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEFAULT_PALETTE = tuple(f"C{k}" for k in range(1, 10))
_palette = list(DEFAULT_PALETTE)


def set_link_color_palette(palette: Sequence[str] | None) -> None:
    """Set the colours that `dendrogram` gives in turn to the clusters below its threshold.

    Parameters
    ----------
    palette
        A list or tuple of matplotlib's colour strings, or None for the default.

    Examples
    --------
    >>> fastmva.hierarchy.set_link_color_palette(["teal"])
    >>> fastmva.hierarchy.dendrogram([[0, 2, 1, 2], [1, 3, 4, 3]], no_plot=True)["color_list"]
    ['teal', 'C0']
    >>> fastmva.hierarchy.set_link_color_palette(None)
    """
    colors = DEFAULT_PALETTE if palette is None else palette
    if not isinstance(colors, list | tuple) or not all(isinstance(c, str) for c in colors):
        raise TypeError(f"palette must be a list or tuple of colour strings, not {palette!r}.")
    if not colors:
        raise ValueError("palette is empty. Give at least one colour, or None for the default.")
    _palette[:] = colors


def dendrogram(
    Z: ArrayLike,
    p: float = 30,
    truncate_mode: str | None = None,
    color_threshold: float | str | None = None,
    get_leaves: bool = True,
    orientation: str = "top",
    labels: Any = None,
    count_sort: bool | str = False,
    distance_sort: bool | str = False,
    show_leaf_counts: bool = True,
    no_plot: bool = False,
    no_labels: bool = False,
    leaf_font_size: float | str | None = None,
    leaf_rotation: float | None = None,
    leaf_label_func: Callable[[int], Any] | None = None,
    show_contracted: bool = False,
    link_color_func: Callable[[int], str] | None = None,
    ax: "Axes | None" = None,
    above_threshold_color: str = "C0",
) -> dict[str, Any]:
    """Draw a tree, and say where its lines are. The arguments and the result are SciPy's.

    Parameters
    ----------
    Z
        A linkage matrix or a `Tree`.
    p, truncate_mode
        ``"lastp"`` shows only the last `p` clusters, and ``"level"`` only `p` levels of merges
        below the root.
    color_threshold, above_threshold_color
        Each cluster below the threshold (0.7 of the greatest height, by default) gets the next
        colour of the palette, and the other links get `above_threshold_color`.
    get_leaves
        Whether to list the leaves' nodes.
    orientation
        Where the root is: ``"top"``, ``"bottom"``, ``"left"`` or ``"right"``.
    labels
        The items' names, drawn as plain text; by default a `Tree`'s own, or else numbers.
    count_sort, distance_sort
        ``"ascending"`` (or True) or ``"descending"`` orders each merge's children by their
        numbers of items, or by their heights.
    show_leaf_counts, show_contracted
        Whether a cluster that is drawn as a leaf shows its size, and marks at its merges' heights.
    no_plot, no_labels
        Draw nothing, or no labels.
    leaf_font_size, leaf_rotation
        Of the labels, in points and degrees.
    leaf_label_func, link_color_func
        Give a node's label, or its link's colour, from its number.
    ax
        Where to draw; by default, pyplot's current Axes.

    Returns
    -------
    dict
        ``icoord``, ``dcoord`` and ``color_list`` hold each link's corners and colour; ``leaves``,
        ``ivl`` and ``leaves_color_list`` each leaf's node, label and colour, from the left.

    Examples
    --------
    >>> drawn = fastmva.hierarchy.dendrogram([[0, 2, 1, 2], [1, 3, 4, 3]], no_plot=True)
    >>> drawn["leaves"], drawn["icoord"]
    ([1, 0, 2], [[15.0, 15.0, 25.0, 25.0], [5.0, 5.0, 20.0, 20.0]])
    """
    read_choice(orientation, "orientation", ORIENTATIONS)
    if labels is None and isinstance(Z, Tree):
        labels = Z.names
    if labels is not None and np.shape(Z)[:1] != (len(labels) - 1,):
        raise ValueError(
            f"Dimensions of Z and labels must be consistent. Z has shape {np.shape(Z)}, and "
            f"labels, which needs one entry more than Z has rows, has {len(labels):,}."
        )
    Z = read_linkage(Z)
    layout = _truncated(_sorted(Z, count_sort, distance_sort), truncate_mode, p)
    if leaf_label_func:
        texts = list(map(leaf_label_func, layout.tips.tolist()))
    else:
        texts = _tip_labels(Z, layout.tips, labels, show_leaf_counts)
    if link_color_func is None:
        colors = _cluster_colors(Z, layout, color_threshold, above_threshold_color)
    else:
        colors = list(map(link_color_func, layout.links.tolist()))
        if not all(isinstance(color, str) for color in colors):
            raise TypeError("link_color_func must return one of matplotlib's colour strings.")

    if not no_plot:
        require_finite_heights(Z, "A drawing")
        draw(
            _current_axes() if ax is None else ax,
            layout,
            colors,
            None if no_labels else texts,
            orientation=orientation,
            font_size=leaf_font_size,
            rotation=leaf_rotation,
            show_hidden=show_contracted,
        )
    icoord, dcoord = native.corner_lists(layout.x, layout.y)
    return {
        "icoord": icoord,
        "dcoord": dcoord,
        "ivl": texts,
        "leaves": layout.tips.tolist() if get_leaves else None,
        "color_list": colors,
        "leaves_color_list": _pick(colors, layout.links_of_tips()) if colors else [None],
    }


def _sorted(Z: Floats, count_sort: bool | str, distance_sort: bool | str) -> Floats:
    choices = (False, True, None, "ascending", "descending")
    read_choice(count_sort, "count_sort", choices)
    read_choice(distance_sort, "distance_sort", choices)
    if not (direction := count_sort or distance_sort):
        return Z
    of_leaves, of_merges = (1, Z[:, 3]) if count_sort else (0, Z[:, 2])
    keys = np.append(np.full(len(Z) + 1, of_leaves), of_merges)
    left, right = keys[Z[:, :2].astype(np.int64)].T
    return swap_children(Z, left <= right if direction == "descending" else left > right)


def _truncated(Z: Floats, mode: str | None, p: float) -> Layout:
    read_choice(mode, "truncate_mode", (None, "none", "lastp", "level", "mtica"))
    count = int(min(read_number(p, "p", least=-(2**62)), len(Z) + 1))
    if mode == "lastp":
        return lay_out(Z, tips=count or None)
    return lay_out(Z, levels=count if mode in ("level", "mtica") and count > 0 else None)


def _tip_labels(Z: Floats, tips: Indices, labels: Any, show_counts: bool) -> list[Any]:
    size = len(Z) + 1
    texts: list[Any]
    if labels is None:
        texts = list(map(str, tips.tolist()))
    else:
        texts = _pick(labels, np.minimum(tips, size - 1))
    for place in np.flatnonzero(tips >= size):
        texts[place] = f"({Z[tips[place] - size, 3]:.0f})" if show_counts else ""
    return texts


def _cluster_colors(Z: Floats, layout: Layout, threshold: Any, above: str) -> list[str]:
    if threshold is None or (isinstance(threshold, str) and threshold == "default"):
        threshold = 0.7 * Z[:, 2].max(initial=0)
    elif isinstance(threshold, str) or np.ndim(threshold):
        raise TypeError(f"color_threshold must be a number, not {threshold!r}.")
    colors = [*_palette, above]
    runs = layout.runs(layout.y[:, 1] < threshold)
    return _pick(colors, np.where(runs < 0, -1, runs % (len(colors) - 1)))


def _pick(values: Any, places: Indices) -> list[Any]:
    picked: list[Any] = np.fromiter(values, dtype=object)[places].tolist()
    return picked


def _current_axes() -> "Axes":
    import matplotlib.pyplot as plt

    return plt.gca()
