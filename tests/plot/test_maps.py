import io
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

import fastmva
from fastmva import plot
from tests.support.figures import assert_legible, assert_one_scale, marks, words
from tests.support.reference import ROOT, book_table

VOLES = fastmva.Dissimilarity(book_table("watervoles"))
EVENTS = book_table("heptathlon_recoded").drop(columns="score")


@pytest.mark.parametrize(("size", "dpi"), [((7, 5.5), 100), ((4.5, 4), 200)])
def test_names_are_legible_at_whatever_size_the_figure_ends_up(size, dpi):
    fit = fastmva.pca(EVENTS, scale=True)
    ax = plot.ordination(fit)
    ax.figure.canvas.draw()
    ax.figure.set(size_inches=size, dpi=dpi)
    assert words(ax.texts) == list(EVENTS.index)
    assert_legible(ax.texts, ax.bbox)
    assert_one_scale(ax)
    assert_array_equal(marks(ax)[0], fit.scores[:, :2])
    variances = np.linalg.eigvalsh(EVENTS.corr())
    assert ax.get_ylabel() == f"PC2 ({variances[-2] / 7:.1%})"


@pytest.mark.parametrize(("count", "spread"), [(40, 1), (3000, 0.05)])
def test_no_name_touches_a_mark(count, spread):
    points = np.random.default_rng(0).normal(size=(count, 2))
    points[120:] *= spread
    ax = plot.ordination(points, names=[f"item {k}" if k < 25 else None for k in range(count)])
    assert_legible(ax.texts, ax.bbox)
    radius = np.sqrt(ax.collections[0].get_sizes()[0]) / 2 * ax.figure.dpi / 72
    centres = ax.transData.transform(points)
    for text in ax.texts:
        assert text.get_window_extent().padded(radius).count_contains(centres) == 0, text


def test_a_name_stands_beside_its_own_point_and_leaves_with_it():
    points = np.array([[0, 0], [9, 1], [4, 7], [5, 3]])
    ax = plot.ordination(points, names=["a", "b", "c", None])
    ax.figure.canvas.draw()
    for text, point in zip(ax.texts, ax.transData.transform(points[:3]), strict=True):
        assert np.hypot(*(text.get_window_extent().get_points().mean(axis=0) - point)) < 20
    ax.set(adjustable="box", xlim=(3, 10))
    ax.figure.canvas.draw()
    assert [text.get_visible() for text in ax.texts] == [False, True, True]


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_names_are_plain_text(kind):
    names = [r"$\nosuch$", "_b", r"$c^$"]
    table = book_table("iris").iloc[[0, 60, 120], :2].set_axis(names).set_axis(names[::2], axis=1)
    ax = plot.ordination(table, groups=names)
    assert words(ax.texts) == names
    assert words(ax.get_legend().get_texts()) == sorted(names)
    others = [plot.heatmap(table), plot.pairs(table), plot.biplot(fastmva.pca(table))]
    others += [plot.dendrogram(fastmva.hclust(table))]
    for drawn in [ax, *others]:
        drawn.figure.savefig(io.BytesIO(), format=kind)  # as mathematics, they would not parse


def test_the_spanning_tree_is_matched_to_the_map_by_name():
    fit, tree = fastmva.classical_mds(VOLES), fastmva.mst(VOLES)
    ax = plot.ordination(fit.to_frame()[::-1], mst=tree)
    assert_array_equal(ax.lines[0].get_xydata().reshape(-1, 3, 2)[:, :2], fit.points[tree.edges])
    assert_legible(ax.texts, ax.bbox)


def test_three_axes_have_one_scale_and_drop_lines():
    fit = fastmva.classical_mds(VOLES, 3)
    ax = plot.ordination(fit, axes=(0, 1, 2))
    tops, feet, _ = np.transpose(ax.lines[0].get_data_3d()).reshape(-1, 3, 3).swapaxes(0, 1)
    assert_array_equal(tops, fit.points)
    assert_array_equal(feet, np.column_stack([tops[:, :2], np.full(14, ax.get_zlim()[0])]))
    scales = ax.get_box_aspect() / np.ptp([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()], axis=1)
    assert_allclose(scales, scales[0])
    for azimuth in (-60, 40):
        ax.view_init(azim=azimuth)
        assert_legible(ax.texts, ax.bbox)


def test_a_cluster_keeps_its_colour_when_others_are_absent():
    ax = plot.ordination([[0, 0], [1, 2], [3, 1]], groups=[3, 1, 3])
    assert [to_hex(c.get_facecolor()[0]).upper() for c in ax.collections] == list(
        plot.COLORS[1:4:2]
    )
    assert_array_equal(marks(ax)[1], [[0, 0], [3, 1]])


def test_a_large_map_has_every_point_and_no_names():
    points = np.random.default_rng(0).normal(size=(50_000, 2))
    ax = plot.ordination(points, mst=fastmva.mst(points))
    assert_one_scale(ax)
    assert len(marks(ax)[0]) == 50_000
    assert not ax.texts
    assert all(collection.get_rasterized() for collection in ax.collections)


def test_maps_can_share_their_axes_or_be_one_line():
    _, (left, right) = plt.subplots(1, 2, sharex=True, sharey=True)
    assert plot.ordination(fastmva.classical_mds(VOLES), ax=left) is left
    plot.ordination(fastmva.classical_mds(VOLES, 1), ax=right)
    assert_one_scale(left)
    assert not marks(right)[0][:, 1].any()


def test_arrows_read_off_their_own_scale_as_correlations():
    fit = fastmva.pca(EVENTS, scale=True)
    ax = plot.biplot(fit)
    assert set(words(ax.texts)) == {*EVENTS.index, *EVENTS.columns}
    assert_legible(ax.texts, ax.bbox)
    assert_one_scale(ax)
    tips = np.array([arrow.get_path().vertices[1] * 2 for arrow in ax.patches])
    stretch = ax.get_xlim()[1] / ax.child_axes[0].get_xlim()[1]
    expected = np.corrcoef(EVENTS.T, fit.scores[:, :2].T)[:7, 7:]
    assert_allclose(tips / stretch, expected, atol=0.02)  # the head shortens the shaft


def test_calibrated_axes_have_ticks_in_the_variables_units():
    table = EVENTS[["shot", "javelin"]]
    fit = fastmva.pca(table, scale=True)
    ax = plot.biplot(fit, "calibrated")
    assert_one_scale(ax)
    for column, line in enumerate(ax.lines):
        ticks = line.get_xydata().reshape(-1, 3, 2)[1:, :2].mean(axis=1)
        values = fit.inverse_transform(ticks)[:, column]
        assert len(values) >= 3
        assert_allclose(values, values.round())
    shown = [text for text in ax.texts if text.get_visible()]
    assert {*table.index, *table.columns} < set(words(shown))
    assert_legible(shown, ax.bbox)


def test_an_asymmetric_map_puts_each_row_at_the_mean_of_the_columns():
    counts = book_table("smoke")
    fit = fastmva.correspondence(counts)
    rows, columns = marks(plot.correspondence(fit, "rows"))
    assert_allclose(rows, counts.div(counts.sum(axis=1), axis=0) @ columns)
    rows, columns = marks(plot.correspondence(fit, "columns"))
    assert_allclose(columns, (counts / counts.sum()).T @ rows)
    ax = plot.correspondence(fit)
    assert_array_equal(marks(ax)[1], fit.columns.principal)
    assert ax.get_xlabel() == "Axis 1 (87.8%)"
    assert_legible(ax.texts, ax.bbox)


def test_procrustes_draws_the_residuals():
    fit = fastmva.procrustes(
        fastmva.classical_mds(VOLES).to_frame(), fastmva.metric_mds(VOLES).points
    )
    ax = plot.procrustes(fit)
    ends = ax.lines[0].get_xydata().reshape(-1, 3, 2)
    assert_allclose(np.hypot(*(ends[:, 0] - ends[:, 1]).T), fit.residuals)
    assert_legible(ax.texts, ax.bbox)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"axes": (0, 0)}, "different axes"),
        ({"axes": (0, 2)}, "at most 1"),
        ({"groups": [0, 1]}, "groups has 2 entries"),
        ({"names": True}, "at most 300"),
        ({"mst": fastmva.mst(VOLES)}, "mst joins 14 items"),
    ],
)
def test_bad_arguments_are_refused_before_a_figure_is_made(options, message):
    with pytest.raises(ValueError, match=message):
        plot.ordination(np.zeros((400, 2)), **options)
    assert not plt.get_fignums()


def test_without_matplotlib_the_error_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import fastmva.plot"
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert "fastmva[plot]" in run.stderr
