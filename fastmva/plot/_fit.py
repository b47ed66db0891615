"""How well a map fits: scree plots and Shepard diagrams."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fastmva._base.arguments import read_count
from fastmva.ordination import ClassicalScaling, Components, ProfileMap
from fastmva.ordination.scaling import StressScaling
from fastmva.plot._groups import read_groups
from fastmva.plot._style import COLORS, FONT_SIZE, INK, label_chart, new_axes, note, require

#: Classical scaling of more items than this shows only the eigenvalues that it has already.
MOST_IN_SPECTRUM = 200
MOST_PAIRS = 100_000


def scree(result: Any, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Each axis's share of the variance or inertia, and their running sum.

    Parameters
    ----------
    result
        That of `pca`, `pca_from_covariance` or a correspondence analysis. That of `classical_mds`
        shows its eigenvalues; for up to 200 items, all of them, the negative ones included.
    k
        The most axes to show.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> ax = fastmva.plot.scree(fastmva.pca_from_covariance([[3, 0], [0, 1]]))
    >>> [round(bar.get_height()) for bar in ax.patches]
    [75, 25]
    """
    kinds = Components | ClassicalScaling | ProfileMap
    require(result, kinds, "pca, classical_mds or correspondence")
    k = None if k is None else read_count(k, "k")
    ax = new_axes(ax)
    if isinstance(result, ClassicalScaling):
        is_small = len(result.points) <= MOST_IN_SPECTRUM
        values = (result.spectrum() if is_small else result.eigenvalues)[:k]
        ax.axhline(0, color=INK, linewidth=0.6)
        label_chart(ax, "Axis", "Eigenvalue", whole_x=True)
    else:
        values = 100 * result.explained[:k]
        line: dict[str, Any] = {"color": INK, "marker": "o" if len(values) <= 40 else "", "ms": 4}
        ax.plot(np.arange(len(values)) + 1, np.cumsum(values), label="Cumulative", **line)
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=FONT_SIZE)
        x, y = ("Component", "variance") if isinstance(result, Components) else ("Axis", "inertia")
        label_chart(ax, x, f"Share of {y} (%)", whole_x=True)
    colors = np.where(values < 0, COLORS[1], COLORS[0])
    ax.bar(np.arange(len(values)) + 1, values, width=0.7, color=colors)
    ax.set_xlim(0.4, len(values) + 0.6)
    return ax


def shepard(result: StressScaling, *, ax: Axes | None = None) -> Axes:
    """Each pair's distance in the map against its dissimilarity, with the fitted disparities.

    Parameters
    ----------
    result
        That of `metric_mds` or `nonmetric_mds`. Of more than 100,000 pairs, that many are drawn,
        at evenly spaced ranks of dissimilarity.
    ax
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> ax = fastmva.plot.shepard(fastmva.metric_mds([3, 4, 5]))
    >>> ax.get_xlabel()
    'Dissimilarity'
    """
    require(result, StressScaling, "metric_mds or nonmetric_mds")
    pairs = result.shepard()
    count = len(pairs.distances)
    drawn = np.linspace(0, count - 1, min(count, MOST_PAIRS)).round().astype(np.int64)
    dissimilarities, distances, disparities = (values[drawn] for values in pairs)

    ax = new_axes(ax, (5, 4.5))
    read_groups(None, len(drawn), None).scatter(
        ax, np.column_stack([dissimilarities, distances]), 0.6
    )
    steps = "default" if result.ties is None else "steps-post"
    ax.plot(dissimilarities, disparities, color=COLORS[1], drawstyle=steps, label="Disparities")
    ax.legend(loc="upper left", frameon=False, fontsize=FONT_SIZE)
    label_chart(ax, "Dissimilarity", "Distance in the map")
    part = f" ({len(drawn):,} of {count:,} pairs drawn)" if count > len(drawn) else ""
    note(ax, f"Stress {result.stress:.3f}{part}")
    return ax
