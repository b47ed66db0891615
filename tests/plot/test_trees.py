import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import fastmva
from fastmva import plot
from tests.support.figures import assert_legible, words
from tests.support.reference import book_table

VOTES = fastmva.Dissimilarity(book_table("voting"))
POTS = book_table("pottery").drop(columns="kiln")


def links(ax):
    """Each link's corners and colour."""
    groups = [c for c in ax.collections if isinstance(c, LineCollection)]
    return [(u, to_hex(c.get_color()[0]).upper()) for c in groups for u in c.get_segments()]


def chain(size):
    steps = np.arange(size - 1)
    return np.column_stack([steps + 1, np.append(0, size + steps[:-1]), steps + 1, steps + 2])


@pytest.mark.parametrize("orientation", ["top", "bottom", "left", "right"])
def test_links_below_the_cut_have_their_clusters_colour(orientation):
    tree = fastmva.hclust(VOTES)
    ax = plot.dendrogram(tree, 3, orientation=orientation)
    upright = orientation in ("top", "bottom")
    names = ax.get_xticklabels() if upright else ax.get_yticklabels()
    order = hierarchy.leaves_list(tree.linkage)
    assert words(names) == list(VOTES.names[order])
    assert_legible(names, ax.figure.bbox)
    level = ax.lines[0].get_xydata()[0, int(upright)]
    assert hierarchy.fcluster(tree.linkage, level, "distance").max() == 3
    assert len(links(ax)) == 14
    for corners, color in links(ax):
        place, height = corners[1] if upright else corners[1, ::-1]
        own = plot.COLORS[tree.cut(3)[order[int(place // 10)]]]
        assert color == own if height < level else color not in plot.COLORS


def test_there_is_no_line_if_no_height_gives_the_cut():
    tied = [[0, 1, 1, 2], [2, 3, 1, 2], [4, 5, 2, 4]]
    assert not plot.dendrogram(tied, 3).lines
    assert plot.dendrogram(tied, height=1.2).lines[0].get_ydata()[0] == 1.2


def test_a_deep_tree_condenses_and_accounts_for_every_item():
    ax = plot.dendrogram(chain(50_000), 4)
    names = words(ax.get_xticklabels())
    assert len(names) == 40
    assert sum(int(n[1:-1].replace(",", "")) if n[0] == "(" else 1 for n in names) == 50_000
    assert_legible(ax.get_xticklabels(), ax.figure.bbox)


def test_a_tree_condenses_to_fit_a_small_frame_unless_told_not_to():
    tree = fastmva.hclust(POTS)
    _, (left, right) = plt.subplots(1, 2, figsize=(5, 3), layout="constrained")
    plot.dendrogram(tree, ax=left)
    plot.dendrogram(tree, leaves=45, ax=right)
    assert len(links(left)) < len(links(right)) == 44
    assert_legible(left.get_xticklabels(), left.figure.bbox)


def test_a_heatmap_follows_its_tree_by_name():
    tree = fastmva.hclust(VOTES)
    figure = plot.heatmap(VOTES.to_frame().iloc[::-1, ::-1], tree, k=2)
    side, top, _, ax = figure.axes
    assert_array_equal(ax.images[0].get_array(), VOTES.square()[np.ix_(tree.order, tree.order)])
    assert words(ax.get_yticklabels()) == list(VOTES.names[tree.order])
    assert_legible(ax.get_xticklabels() + ax.get_yticklabels(), figure.bbox)
    first_cell = ax.transData.transform((0.5, 0.5))
    assert side.transData.transform((0, 5))[1] == pytest.approx(first_cell[1])
    assert top.transData.transform((5, 0))[0] == pytest.approx(first_cell[0])


def test_a_table_is_scaled_and_ordered_both_ways_in_the_place_of_a_subplot():
    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 7), layout="constrained")
    assert plot.heatmap(POTS, scale=True, ax=right) is figure
    scaled = ((POTS - POTS.mean()) / POTS.std()).to_numpy()
    rows, columns = (hierarchy.leaves_list(hierarchy.ward(x)) for x in (scaled, scaled.T))
    image = figure.axes[-1].images[0]
    assert_allclose(image.get_array(), scaled[np.ix_(rows, columns)], atol=1e-12)
    assert image.norm(0) == 0.5
    figure.canvas.draw()
    assert min(ax.bbox.x0 for ax in figure.axes[1:]) > left.bbox.x1


def block_means(matrix, shape):
    for axis, count in enumerate(shape):
        starts = -(-np.arange(count) * matrix.shape[axis - 2] // count)
        matrix = np.add.reduceat(matrix, starts, axis=axis - 2)
    return matrix[0] / matrix[1]


@pytest.mark.parametrize("is_table", [True, False])
def test_a_large_matrix_is_averaged_down_without_its_missing_cells(is_table):
    rng = np.random.default_rng(0)
    values = rng.random((50_000, 3) if is_table else 1500 * 1499 // 2)
    values[rng.random(values.shape) < 0.01] = np.nan
    matrix = values if is_table else fastmva.Dissimilarity(values).square()
    Z = chain(len(matrix)).astype(float)
    order = fastmva.Tree(Z).order
    matrix = matrix[order] if is_table else matrix[np.ix_(order, order)]
    figure = plot.heatmap(values, Z, False)
    cells = figure.axes[-1].images[0].get_array()
    assert 300 < len(cells) < figure.bbox.height
    sums_and_counts = np.stack([np.nan_to_num(matrix), ~np.isnan(matrix)])
    assert_allclose(cells, block_means(sums_and_counts, cells.shape))


def test_bad_arguments():
    with pytest.raises(ValueError, match="tree has 45 leaves"):
        plot.heatmap(VOTES, fastmva.hclust(POTS))
    with pytest.raises(ValueError, match="missing values, so tree"):
        plot.heatmap([1, np.nan, 2])
    with pytest.raises(ValueError, match="scale is for a table"):
        plot.heatmap(VOTES, scale=True)
    with pytest.raises(ValueError, match="either k or height"):
        plot.dendrogram(chain(4), 2, height=1)
    with pytest.raises(ValueError, match="partial tree"):
        plot.dendrogram(fastmva.Tree(chain(4)[:1], size=4, up_to=1))


@pytest.mark.parametrize("figure", [plot.heatmap, plot.ordination])
def test_a_tree_is_not_drawn_as_a_table_of_four_columns(figure):
    with pytest.raises(TypeError, match=r"(?i)tree"):
        figure(fastmva.hclust(POTS))


def test_a_dendrogram_leaves_what_its_axes_already_hold():
    _, ax = plt.subplots()
    band = ax.hlines(10, 0, 100, linewidth=5)
    plot.dendrogram(fastmva.hclust(VOTES), ax=ax)
    assert list(band.get_linewidth()) == [5]
