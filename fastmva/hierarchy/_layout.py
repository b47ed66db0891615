"""Where a dendrogram's lines go, in SciPy's coordinates: tip k stands at x = 10 k + 5."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmva._base.types import Floats, Indices
from fastmva._native import trees as native

TIP_SPACING = 10


class Layout(NamedTuple):
    """A tip is a leaf, or a cluster drawn as one. A link is a merge that is drawn."""

    #: The tips' nodes, from the left.
    tips: Indices
    #: The links' nodes, each after its children.
    links: Indices
    #: For each link: its two children; the four corners of its U; the last tip on its left side.
    children: Indices
    x: Floats
    y: Floats
    gaps: Indices
    #: The x and height of each merge that lies inside a tip.
    hidden: Floats

    def links_of_tips(self) -> Indices:
        """The link that each tip hangs from, by its place among the links."""
        above = np.zeros(self.links.max() + 1, np.int64)
        above[self.children] = np.arange(len(self.links))[:, None]
        return above[self.tips]

    def runs(self, chosen: NDArray[np.bool_]) -> Indices:
        """Numbers the runs of adjacent chosen links from the left; the other links get -1."""
        from_left = np.empty_like(chosen)
        from_left[self.gaps] = chosen
        starts = from_left & ~np.append(False, from_left[:-1])
        return np.where(chosen, np.cumsum(starts)[self.gaps] - 1, -1)


def lay_out(Z: Floats, *, tips: int | None = None, levels: int | None = None) -> Layout:
    """The layout of a checked Z: whole, or only to so many `tips` or `levels` below the root."""
    size = len(Z) + 1
    first_row = 0 if tips is None else size - min(max(tips, 1), size)
    last_level = size if levels is None else min(levels, size)
    nodes, links, gaps = np.empty((3, size), np.int64)
    x = np.empty(2 * size - 1)
    count = native.lay_out(Z, first_row, last_level, nodes, links[:-1], gaps[:-1], x)
    nodes, links, gaps = nodes[:count], links[: count - 1], gaps[: count - 1]

    rows = Z[links - size]
    children = rows[:, :2].astype(np.int64)
    y = np.zeros_like(x)
    y[links] = rows[:, 2]
    corners_y = np.column_stack([y[children[:, 0]], rows[:, 2], rows[:, 2], y[children[:, 1]]])
    is_hidden = np.ones(len(x), bool)
    is_hidden[nodes] = is_hidden[links] = False
    hidden = np.column_stack([x[size:], Z[:, 2]])[is_hidden[size:]]
    return Layout(nodes, links, children, x[children].repeat(2, axis=1), corners_y, gaps, hidden)
