"""How many clusters there are, and how well they stand apart."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from fastmva._base.arguments import read_choice
from fastmva._base.labels import read_labels
from fastmva.partition.mixtures import Mixture
from fastmva.partition.mixtures._models import MULTIVARIATE, UNIVARIATE
from fastmva.plot._groups import MOST_IN_LEGEND, styles_of
from fastmva.plot._labels import MOST_NAMED
from fastmva.plot._style import (
    COLORS,
    INK,
    add_legend,
    color_of,
    label_chart,
    marker_of,
    name_ticks,
    new_axes,
    note,
    require,
)
from fastmva.validation import Silhouette
from fastmva.validation.selection import KChoice

CRITERIA = {
    "wss": "Sum of squares within clusters",
    "silhouette": "Mean silhouette width",
    "calinski_harabasz": "Calinski\N{EN DASH}Harabasz index",
    "gap": "Gap statistic",
}
#: A cluster's silhouette is drawn through at most so many of its sorted widths.
MOST_STEPS = 1000


def elbow(result: KChoice, criterion: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A criterion against the number of clusters, with a ring round the k that it favours.

    Parameters
    ----------
    result
        That of `choose_k`.
    criterion
        ``"wss"``, ``"silhouette"``, ``"calinski_harabasz"`` or ``"gap"``; by default, the first of
        these that the result has. The gap has bars of one standard error.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> ax = fastmva.plot.elbow(fastmva.choose_k([[0], [1], [5], [6], [12]], [1, 2, 3]))
    >>> ax.get_ylabel()
    'Sum of squares within clusters'
    """
    require(result, KChoice, "choose_k")
    present = [name for name in CRITERIA if getattr(result, name) is not None]
    if not present:
        raise ValueError("result has no criterion to draw. Ask choose_k for one.")
    criterion = read_choice(present[0] if criterion is None else criterion, "criterion", present)
    values, errors = getattr(result, criterion), result.gap_se if criterion == "gap" else None

    ax = new_axes(ax)
    ax.errorbar(result.ks, values, errors, color=COLORS[0], marker="o", markersize=5, capsize=2)
    if (best := result.best.get(criterion)) is not None:
        _ring(ax, best, values[result.ks == best][0])
    if criterion == "wss":
        ax.set_ylim(bottom=0)
    label_chart(ax, "Number of clusters", CRITERIA[criterion], whole_x=True)
    return ax


def bic(result: Mixture, criterion: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A curve for each model against the number of components, with a ring round the chosen fit.

    Parameters
    ----------
    result
        That of `mixture`. A curve has a gap where there is no sound fit.
    criterion
        ``"bic"``, ``"aic"`` or ``"icl"``; by default, the one that made the choice.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> table = np.random.default_rng(0).normal(size=(50, 2))
    >>> fastmva.plot.bic(fastmva.mixture(table, [1, 2], ["EII", "VVV"])).get_ylabel()
    'BIC (larger is better)'
    """
    require(result, Mixture, "mixture")
    criterion = result.criterion if criterion is None else criterion
    read_choice(criterion, "criterion", ("bic", "aic", "icl"))
    fits = result.candidates

    ax = new_axes(ax, (6.5, 4.5))
    entries: list[tuple[Artist, str]] = []
    for model in dict.fromkeys(fits.model.tolist()):
        own, style = fits.model == model, _model_style(model)
        values = getattr(fits, criterion)[own]
        if not np.isnan(values).all():
            (line,) = ax.plot(fits.k[own], values, color=color_of(style), marker=marker_of(style))
            line.set(linewidth=1, markersize=4, linestyle="-" if style < len(COLORS) else "--")
            entries.append((line, model))
    _ring(ax, result.k, getattr(result, criterion))
    add_legend(ax, entries, "Model")
    note(ax, f"Chosen: {result.model} with k = {result.k}")
    label_chart(ax, "Number of components", f"{criterion.upper()} (larger is better)", whole_x=True)
    return ax


def silhouette(result: Silhouette, *, ax: Axes | None = None) -> Axes:
    """Each item's width, by cluster and in descending order (Rousseeuw 1987).

    Parameters
    ----------
    result
        That of `silhouette`. Up to 60 items are named.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> ax = fastmva.plot.silhouette(fastmva.silhouette([[0], [1], [5], [6]], [0, 0, 1, 1]))
    >>> ax.get_title("right")
    'Mean width 0.80'
    """
    require(result, Silhouette, "silhouette")
    count, sizes = len(result.widths), result.sizes
    codes = read_labels(result.labels).codes
    order = np.lexsort((-result.widths, codes))
    gap = max(1, count // 10 // len(sizes))
    places = np.arange(count) + gap * codes[order]
    names = result.names[order] if result.names is not None and count <= MOST_NAMED else None

    ax = new_axes(ax, (6.5, 4.5 if names is None else max(4, 1 + 0.13 * places[-1])))
    entries = []
    for code, (style, end) in enumerate(
        zip(styles_of(result.clusters), sizes.cumsum(), strict=True)
    ):
        size, color = sizes[code], color_of(style)
        ranks = end - size + np.linspace(0, size, min(size, MOST_STEPS) + 1).round().astype(int)
        widths = result.widths[order[(ranks[:-1] + ranks[1:]) // 2]]
        ax.stairs(
            widths, ranks + gap * code - 0.5, orientation="horizontal", fill=True, color=color
        )
        summary = f"{result.clusters[code]} ({size:,}): {result.cluster_means[code]:.2f}"
        entries.append((Patch(color=color), summary))
    if len(entries) <= MOST_IN_LEGEND:
        add_legend(ax, entries, "Cluster (size): mean")
    ax.axvline(result.mean, color=INK, linestyle="--", linewidth=0.8)
    ax.set(xlim=(min(0, 1.1 * result.widths.min()), 1), ylim=(places[-1] + gap, -gap))
    name_ticks(ax, "y", places, names)
    label_chart(ax, "Silhouette width", "")
    ax.spines["left"].set_visible(False)
    note(ax, f"Mean width {result.mean:.2f}")
    return ax


def _model_style(model: str) -> int:
    """A model looks the same whichever others are drawn."""
    return (UNIVARIATE if model in UNIVARIATE else MULTIVARIATE).index(model)


def _ring(ax: Axes, x: float, y: float) -> None:
    ax.scatter([x], [y], s=170, facecolors="none", edgecolors=INK, linewidths=1, zorder=3)
