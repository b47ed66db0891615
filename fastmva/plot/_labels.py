"""Names beside points, clear of each other and inside the frame."""

from typing import Any, NamedTuple

import numpy as np
import textalloc
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from mpl_toolkits.mplot3d.proj3d import proj_transform  # type: ignore[import-untyped]

from fastmva._base.names import read_names
from fastmva._base.types import Floats, Names
from fastmva.plot._style import INK, PLAIN

#: More items than this are named only on request, and then only up to MOST_LABELS.
MOST_NAMED, MOST_LABELS = 60, 300
#: More points than this are stood for by the cells of a grid that hold any.
MOST_OBSTACLES = 1000
#: In points: the space kept round a label, its gap from its point, and the gap that needs a line.
MARGIN, NEAR, FAR = 1.5, 4, 7.5
#: In points: how far the largest mark reaches from its centre.
MARK_RADIUS = 3.5


class Attempt(NamedTuple):
    shrinkage: float
    avoids_lines: bool = False
    may_cover_points: bool = False


#: These are tried in turn until every label has a place.
ATTEMPTS = (Attempt(1, avoids_lines=True), Attempt(1), Attempt(0.75, may_cover_points=True))


class Label(NamedTuple):
    text: str
    point: Floats
    color: str = INK
    size: float = 8
    #: Such a label is left out if there is no room right beside its point.
    optional: bool = False


class Obstacles(NamedTuple):
    centres: Floats
    radius: float


def item_labels(points: Floats, own: Names | None, names: Any, color: str = INK) -> list[Label]:
    """The labels that a figure's `names` argument asks for."""
    if names is None:
        names = own is not None and len(points) <= MOST_NAMED
    if isinstance(names, bool | np.bool_):
        if not names:
            return []
        names = range(len(points)) if own is None else own
    pairs = zip(np.asarray(read_names(names, len(points))), points, strict=True)
    labels = [Label(str(name), at, color) for name, at in pairs if name is not None and str(name)]
    if len(labels) > MOST_LABELS:
        raise ValueError(
            f"names asks for {len(labels):,} labels, but a map has room for at most {MOST_LABELS}. "
            "Give None for the items that need no name."
        )
    return labels


def add_labels(ax: Axes, labels: list[Label], points: Floats, lines: Floats | None = None) -> None:
    """Write labels that keep clear of `points` and, where they can, of the segments `lines`."""
    if labels:
        if lines is None or len(lines) > MOST_NAMED:
            lines = np.empty((0, 2, points.shape[1]))
        ax.add_artist(Placer(ax, labels, points, lines))


class Placer(Artist):
    """Moves the labels just before they are drawn, so they suit any size, zoom or 3-D view."""

    def __init__(self, ax: Axes, labels: list[Label], points: Floats, lines: Floats) -> None:
        super().__init__()
        self.ax, self.labels, self.lines = ax, labels, lines
        self.anchors = np.array([label.point for label in labels])
        self.points = np.vstack([points, self.anchors])
        style = {"ha": "center", "va": "center", "transform": ax.transAxes, **PLAIN}
        self.texts: list[Text] = [
            Axes.text(ax, 0.5, 0.5, label.text, color=label.color, in_layout=False, **style)
            for label in labels
        ]
        self.leaders = LineCollection(
            [], colors=INK, linewidths=0.7, linestyles=":", transform=ax.transAxes
        )
        self.placed_for = b""
        self.set(zorder=1.5, in_layout=False)

    def draw(self, renderer: RendererBase) -> None:
        frame = np.asarray(self.ax.bbox.size) * 72 / self.ax.figure.dpi
        anchors = self._project(self.anchors) * frame
        view = np.append(anchors, frame).round(1).tobytes()
        if view != self.placed_for:
            self.placed_for = view
            self._place(anchors, frame)
        self.leaders.set_figure(self.ax.figure)
        self.leaders.draw(renderer)

    def _project(self, points: Floats) -> Floats:
        """From the data's coordinates to shares of the frame."""
        ax: Any = self.ax
        flat = points.reshape(-1, points.shape[-1])
        if ax.name == "3d":
            flat = np.column_stack(proj_transform(*flat.T, ax.get_proj())[:2])
        shares: Floats = (ax.transData - ax.transAxes).transform(flat)
        return shares.reshape(*points.shape[:-1], 2)

    def _place(self, anchors: Floats, frame: Floats) -> None:
        inside = np.flatnonzero(((anchors >= 0) & (anchors <= frame)).all(axis=1)).tolist()
        points = _obstacles(self._project(self.points) * frame, frame)
        lines = self._project(self.lines) * frame
        for shrinkage, avoids_lines, may_cover in ATTEMPTS:
            labels = [
                self.labels[k]._replace(point=anchors[k], size=shrinkage * self.labels[k].size)
                for k in inside
            ]
            avoided = lines if avoids_lines else lines[:0]
            boxes = _allocate(labels, points, avoided, frame, may_cover) if labels else []
            if all(box or label.optional for box, label in zip(boxes, labels, strict=True)):
                break

        for text in self.texts:
            text.set_visible(False)
        leaders = []
        for k, label, box in zip(inside, labels, boxes, strict=True):
            if box is None:
                continue
            nearest = np.clip(label.point, box.min, box.max)
            if np.hypot(*(nearest - label.point)) > FAR:
                if label.optional:
                    continue
                leaders.append([label.point / frame, nearest / frame])
            centre = box.get_points().mean(axis=0)
            self.texts[k].set(position=centre / frame, size=label.size, visible=True)
        self.leaders.set_segments(leaders)


def _obstacles(points: Floats, frame: Floats) -> Obstacles:
    """Squares that cover every mark in the frame."""
    centres = points[((points > -MARK_RADIUS) & (points < frame + MARK_RADIUS)).all(axis=1)]
    side = 0.0
    while len(centres) > MOST_OBSTACLES:
        side = 2 * side or 2  # each cell holds four of the last grid's
        cells = np.unique(np.floor(centres / side) @ [1, 1j])
        centres = (np.column_stack([cells.real, cells.imag]) + 0.5) * side
    return Obstacles(centres, MARK_RADIUS + side / 2)


def _allocate(
    labels: list[Label], points: Obstacles, lines: Floats, frame: Floats, may_cover_points: bool
) -> list[Bbox | None]:
    """Each label's box, or None if it has no room. All lengths are in points.

    textalloc draws the figure that it is given, so it gets an empty one of the frame's size.
    """
    width, height = frame
    # Letters are rounded to whole pixels, so they are measured where pixels are small.
    figure = Figure(figsize=(width / 72, height / 72), dpi=216)
    FigureCanvasAgg(figure)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    ax.set_axis_off()
    x, y = np.transpose([label.point for label in labels])
    avoided: dict[str, Any] = {"x_lines": list(lines[..., 0]), "y_lines": list(lines[..., 1])}
    # In pixels; textalloc adds the margin to them.
    radii: Any = np.full(len(points.centres), (points.radius - MARGIN) * figure.dpi / 72)
    texts = textalloc.allocate(
        ax,
        x,
        y,
        [label.text for label in labels],
        x_scatter=points.centres[:, 0],
        y_scatter=points.centres[:, 1],
        scatter_sizes=radii,
        textsize=[label.size for label in labels],
        margin=MARGIN / width,
        min_distance=NEAR / width,
        max_distance=0.3,
        nbr_candidates=900,
        xlims=(NEAR, width - NEAR),
        ylims=(NEAR, height - NEAR),
        draw_all=may_cover_points,
        draw_lines=False,
        va="bottom",
        **(avoided if len(lines) else {}),
        **PLAIN,
    )[2]
    to_points = ax.transData.inverted()
    return [
        text.get_window_extent().transformed(to_points) if isinstance(text, Text) else None
        for text in texts
    ]
