"""What all figures share: colours, sizes, frames and legends."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

#: Okabe and Ito's colours for colour-blind readers, with two of Tol's for their yellow and black.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
#: One fewer than the colours, so that the two repeat together only after their product.
MARKERS = ("o", "^", "s", "D", "v", "P", "X")
INK, GREY, FAINT = "#222222", "#777777", "#CCCCCC"
#: Keeps a name from being read as mathematics or as TeX.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
#: In points.
FONT_SIZE, SMALLEST_FONT = 9, 5
LINE_SPACING = 1.25
#: More marks than this go into a PDF or an SVG as an image.
MOST_VECTOR_MARKS = 5000


def color_of(number: int) -> str:
    return COLORS[number % len(COLORS)]


def marker_of(number: int) -> str:
    return MARKERS[number % len(MARKERS)]


def marker_area(count: int) -> float:
    """In square points: the more items, the smaller their marks."""
    return min(24.0, max(1.0, 300 / math.sqrt(count)))


def require(value: object, kinds: Any, source: str, argument: str = "result") -> None:
    if not isinstance(value, kinds):
        raise TypeError(f"{argument} must be the result of {source}, not {type(value).__name__}.")


def new_axes(ax: Axes | None, size: tuple[float, float] = (6, 4), **options: Any) -> Axes:
    """`ax`, or else the Axes of a new figure of so many inches."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=size, layout="constrained").add_subplot(**options)
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax must be one of matplotlib's Axes, not {type(ax).__name__}.")
    return ax


def divide(ax: Axes, rows: int, columns: int, **options: Any) -> tuple[Figure, Any]:
    """Give the place of `ax` to an empty grid. Returns the figure and the grid."""
    place = ax.get_subplotspec()
    if place is None:
        raise ValueError("ax must be a subplot, as plt.subplots makes, to be divided into a grid.")
    figure: Any = ax.figure
    ax.remove()
    return figure, place.subgridspec(rows, columns, **options)


def label_chart(ax: Axes, x: str, y: str, *, whole_x: bool = False) -> None:
    """Name the axes of a chart, and open its frame."""
    ax.set(xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    if whole_x:
        ax.xaxis.set_major_locator(
            MaxNLocator(12, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        )


def note(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="right", size=FONT_SIZE)


def add_legend(ax: Axes, entries: Sequence[tuple[Artist, Any]], title: Any = None) -> None:
    """A legend to the right of the frame, where it hides nothing."""
    legend = ax.legend(
        [handle for handle, _ in entries],
        [""] * len(entries),  # older matplotlib drops a name that starts with an underscore
        title=None if title is None else str(title),
        loc="upper left",
        bbox_to_anchor=(1.12 if ax.name == "3d" else 1.01, 1),
        frameon=False,
        borderaxespad=0,
        fontsize=FONT_SIZE,
        handletextpad=0.4,
    )
    legend.get_title().set(size=FONT_SIZE, **PLAIN)
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=str(name), **PLAIN)


def length_of(ax: Axes, along: str) -> float:
    """The frame's length along "x" or "y", in points."""
    return 72 * (ax.bbox.width if along == "x" else ax.bbox.height) / ax.figure.dpi


def fitting_font(length: float, count: int) -> float:
    """The size at which `count` lines of text fit side by side in `length` points."""
    return min(FONT_SIZE, length / (LINE_SPACING * count))


def name_rotation(texts: list[str], length: float) -> int:
    """Names in a row of `length` points stay level only if they would fit in the widest letters."""
    return 0 if max(map(len, texts)) * FONT_SIZE * len(texts) < length else 90


def name_ticks(ax: Axes, along: str, places: Any, names: Any) -> None:
    """Write names along an axis, or none if they would be too small to read."""
    axis = ax.xaxis if along == "x" else ax.yaxis
    size = 0 if names is None else fitting_font(length_of(ax, along), len(names))
    if size < SMALLEST_FONT:
        axis.set_ticks([])
    else:
        texts = list(map(str, names))
        turn = name_rotation(texts, length_of(ax, along)) if along == "x" else 0
        axis.set_ticks(places, texts, size=size, rotation=turn, **PLAIN)
        axis.set_tick_params(length=0)
