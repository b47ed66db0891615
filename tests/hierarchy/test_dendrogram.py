import gc

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.cluster import hierarchy as scipy_hierarchy

from fastmva import Tree
from fastmva.hierarchy import dendrogram, set_link_color_palette
from tests.support.trees import METHODS, chain, scipy_tree


def new_axes():
    return FigureCanvasAgg(Figure()).figure.add_subplot()


@pytest.mark.parametrize(
    "options",
    [
        {},
        *[{"truncate_mode": "lastp", "p": p} for p in (-1, 0, 1, 2, 12.7, 999)],
        *[{"truncate_mode": "level", "p": p} for p in (0, 1, 3, 5)],
        {"truncate_mode": "mtica", "p": 2, "show_leaf_counts": False, "labels": range(50, 0, -1)},
        *[{sort: way} for sort in ("count_sort", "distance_sort") for way in (True, "descending")],
        *[{"color_threshold": height} for height in (0, 0.6, 1, np.inf, "default")],
        {"leaf_label_func": hex, "link_color_func": str, "truncate_mode": "lastp"},
        {"above_threshold_color": "k"},
    ],
)
def test_gives_scipy_s_dictionary(options):
    for method in METHODS:
        for tied in (False, True):
            Z = scipy_tree(50, method, tied)
            expected = scipy_hierarchy.dendrogram(Z, no_plot=True, **options)
            assert dendrogram(Z, no_plot=True, **options) == expected


@pytest.mark.parametrize("orientation", ["top", "bottom", "left", "right"])
def test_draws_what_scipy_draws(orientation):
    def drawing(draw):
        ax = new_axes()
        draw(scipy_tree(25, "ward"), ax=ax, orientation=orientation)
        lines = {
            (str(lines.get_color()), str(segment))
            for lines in ax.collections
            for segment in lines.get_segments()
        }
        axis = ax.xaxis if orientation in ("top", "bottom") else ax.yaxis
        texts = [
            (text.get_text(), text.get_position(), text.get_size(), text.get_rotation())
            for text in axis.get_ticklabels()
        ]
        return lines, texts, np.round([ax.get_xlim(), ax.get_ylim()], 9).tolist()

    assert drawing(dendrogram) == drawing(scipy_hierarchy.dendrogram)


def test_hidden_merges_are_marked_above_their_tip():
    ax = new_axes()
    dendrogram(chain(6), 2, "lastp", show_contracted=True, no_labels=True, ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[5, 1], [5, 2], [5, 3]]
    assert not ax.get_xticklabels()


def test_names_are_plain_text():
    names, ax = ["$1 to $2", r"$\nonsense{$", "a_b"], new_axes()
    dendrogram(Tree(chain(3), names), ax=ax)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.get_xticklabels()] == names


def test_a_series_of_labels_goes_by_position():
    labels = pd.Series(list("abc"), index=[2, 0, 1])
    assert dendrogram(chain(3), labels=labels, no_plot=True)["ivl"] == list("abc")


def test_draws_a_deep_chain():
    size, ax = 50_000, new_axes()
    drawn = dendrogram(chain(size), ax=ax)
    ax.figure.canvas.draw()
    assert drawn["leaves"] == list(range(size))
    corners = np.vstack([path.vertices for lines in ax.collections for path in lines.get_paths()])
    assert np.isfinite(corners[:, 0]).sum() == 4 * (size - 1)
    assert 20 < len(ax.get_xticklabels()) < 100


@pytest.mark.parametrize("Z", [np.empty((0, 4)), [[0, 1, 0, 2]]])
def test_draws_a_tree_of_no_height(Z):
    ax = new_axes()
    dendrogram(Z, ax=ax)
    assert len(ax.get_xticklabels()) == len(Z) + 1


def test_the_palette_is_used_in_turn():
    Z = [[0, 1, 1, 2], [2, 3, 1, 2], [4, 5, 1, 2], [6, 7, 9, 4], [9, 8, 9, 6]]
    set_link_color_palette(("r", "g"))
    try:
        assert dendrogram(Z, no_plot=True)["color_list"] == ["r", "g", "C0", "r", "C0"]
    finally:
        set_link_color_palette(None)
    with pytest.raises(TypeError, match="palette"):
        set_link_color_palette("rgb")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"orientation": "up"}, ValueError),
        ({"labels": ["a"]}, ValueError),
        ({"truncate_mode": "last"}, ValueError),
        ({"count_sort": "descendent"}, ValueError),
        ({"p": "3"}, TypeError),
        ({"color_threshold": "high"}, TypeError),
        ({"link_color_func": int}, TypeError),
    ],
)
def test_bad_options_are_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        dendrogram(chain(3), no_plot=True, **options)


@pytest.mark.parametrize("is_on", [True, False])
def test_the_collector_is_left_as_it_was(is_on):
    gc.enable() if is_on else gc.disable()
    try:
        dendrogram([[0, 2, 1, 2], [1, 3, 4, 3]], no_plot=True)
        assert gc.isenabled() == is_on
    finally:
        gc.enable()
