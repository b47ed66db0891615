import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from scipy.stats import chi2
from sklearn.metrics import silhouette_samples

import fastmva
from fastmva import plot
from tests.support.figures import assert_legible, marks, words
from tests.support.reference import book_table

PLANETS = book_table("planets_scaled")
VOTES = fastmva.Dissimilarity(book_table("voting"))


def test_scree_shows_shares_of_the_whole_variance():
    ax = plot.scree(fastmva.pca(PLANETS), 2)
    variances = np.linalg.eigvalsh(PLANETS.cov())[::-1]
    shares = 100 * variances[:2] / variances.sum()
    assert_allclose([bar.get_height() for bar in ax.patches], shares)
    assert_allclose(ax.lines[0].get_ydata(), shares.cumsum())


def test_scree_of_classical_scaling_shows_the_negative_eigenvalues():
    centring = np.eye(15) - 1 / 15
    expected = np.linalg.eigvalsh(-0.5 * centring @ VOTES.square() ** 2 @ centring)[::-1]
    bars = plot.scree(fastmva.classical_mds(VOTES)).patches
    assert_allclose([bar.get_height() for bar in bars], expected, atol=1e-9)


def test_shepard_has_every_pair_and_a_rising_line():
    fit = fastmva.nonmetric_mds(VOTES)
    ax = plot.shepard(fit)
    expected = sorted(zip(VOTES.condensed, pdist(fit.points), strict=True))
    assert_allclose(marks(ax)[0], expected)
    assert (np.diff(ax.lines[0].get_ydata()) >= 0).all()


def test_shepard_says_when_it_leaves_pairs_out():
    points = np.random.default_rng(0).normal(size=(500, 2))
    ax = plot.shepard(fastmva.metric_mds(points, n_init=1))
    assert len(marks(ax)[0]) == 100_000
    assert "100,000 of 124,750 pairs" in ax.get_title("right")


def test_elbow_draws_each_criterion_and_rings_the_best():
    choice = fastmva.choose_k(PLANETS, range(1, 6))
    assert_array_equal(plot.elbow(choice).lines[0].get_ydata(), choice.wss)
    best = np.nanargmax(choice.silhouette)
    ring = marks(plot.elbow(choice, "silhouette"))[0]
    assert_array_equal(ring, [[choice.ks[best], choice.silhouette[best]]])
    with pytest.raises(ValueError, match="criterion"):
        plot.elbow(choice, "elbow")


def test_bic_has_a_curve_for_each_model_which_looks_the_same_in_every_figure():
    fit = fastmva.mixture(PLANETS, [1, 2, 3], ["EII", "VVV"])
    ax = plot.bic(fit)
    assert words(ax.get_legend().get_texts()) == ["EII", "VVV"]
    assert_array_equal(ax.lines[1].get_ydata(), fit.candidates.bic[fit.candidates.model == "VVV"])
    assert_array_equal(marks(ax)[0], [[fit.k, fit.bic]])
    alone = plot.bic(fastmva.mixture(PLANETS, [1, 2], ["VVV"]))
    assert alone.lines[0].get_color() == ax.lines[1].get_color()


def test_silhouette_sorts_each_cluster_and_names_its_items():
    pots = book_table("pottery")
    kilns = pots.pop("kiln")
    ax = plot.silhouette(fastmva.silhouette(pots, kilns))
    pots = pots.assign(kiln=kilns, width=silhouette_samples(pots, kilns))
    expected = pots.sort_values(["kiln", "width"], ascending=[True, False])
    assert_allclose(np.concatenate([p.get_data().values for p in ax.patches]), expected.width)
    assert words(ax.get_yticklabels()) == list(map(str, expected.index))
    assert_legible(ax.get_yticklabels(), ax.figure.bbox)


def test_pairs_has_the_ellipses_of_the_columns_that_it_is_given():
    fit = fastmva.mixture(PLANETS, 2, ["VVV"])
    table = PLANETS.iloc[::-1, [2, 0]]
    _, panel, _ = plot.pairs(table, fit, level=0.9).axes
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("eccen", "mass")
    assert len(panel.patches) == 2
    for k, ellipse in enumerate(panel.patches):
        assert_array_equal(marks(panel)[k], table[fit.labels[::-1] == k])
        offsets = ellipse.get_xy() - fit.means[k, [2, 0]]
        precision = np.linalg.inv(fit.covariances[k][np.ix_([2, 0], [2, 0])])
        assert_allclose((offsets @ precision * offsets).sum(axis=1), chi2.ppf(0.9, 2))
    with pytest.raises(ValueError, match="from 2 to 12 columns"):
        plot.pairs(np.eye(13))


@pytest.mark.parametrize(
    "name",
    ["bic", "biplot", "correspondence", "elbow", "procrustes", "scree", "shepard", "silhouette"],
)
def test_the_wrong_kind_of_result_is_named(name):
    with pytest.raises(TypeError, match=r"must be the result of .* not DataFrame"):
        getattr(plot, name)(PLANETS)
