"""Each example runs, reaches the finding that the manual reports, and writes its figures."""

import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest

import fastmva

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run an example as a script, check its figures, and return its variables."""

    def run_example(name, *more_figures):
        script = str(ROOT / "examples" / f"{name}.py")
        monkeypatch.setattr(sys, "argv", [script, str(tmp_path)])
        variables = runpy.run_path(script, run_name="__main__")
        figures = {path.stem: plt.imread(path) for path in tmp_path.glob("*.png")}
        assert set(figures) == {name, *more_figures}
        for pixels in figures.values():
            assert (pixels[..., :3] < 0.9).mean() > 0.005, "The figure is blank."
        return SimpleNamespace(**variables)

    plt.switch_backend("agg")
    monkeypatch.syspath_prepend(ROOT / "examples")
    yield run_example
    plt.close("all")


def test_the_heptathlons_first_component_is_the_official_score(run):
    found = run("heptathlon")
    in_the_book = [2.0793, 0.9482, 0.9109, 0.6832, 0.5462, 0.3375, 0.2620]
    np.testing.assert_allclose(found.fit.sdev, in_the_book, atol=5e-5)
    assert found.agreement == pytest.approx(0.9931, abs=5e-5)


def test_british_voles_link_to_the_continent_but_not_to_spain(run):
    found = run("water_voles")
    ratios = [found.criteria.absolute[1], found.criteria.squared[1]]
    np.testing.assert_allclose(ratios, [0.6248, 0.9220], atol=5e-5)
    linked = {*found.crossings["from"], *found.crossings["to"]}
    assert linked - found.BRITISH == {"Alps", "Germany", "Norway"}


def test_only_rinaldo_votes_with_the_other_party(run):
    found = run("voting")
    assert found.crossers == ["Rinaldo(R)"]
    assert found.fit.stress < 0.07
    assert found.match.correlation > 0.95


def test_pots_cluster_by_region(run):
    matches = run("pottery", "readme").matches
    regions = [[21, 0, 0, 0, 0], [0, 12, 2, 0, 0], [0, 0, 0, 5, 5]]
    assert matches["single"].table.tolist() == matches["average"].table.tolist() == regions
    assert matches["complete"].table[:, 0].tolist() == [17, 4, 0]


def test_two_methods_find_three_different_kinds_of_planet(run):
    found = run("exoplanets", "exoplanets_pairs")
    assert sorted(found.means.sizes) == [14, 34, 53]
    assert (found.mixture.model, sorted(found.mixture.sizes)) == ("VVI", [14, 41, 46])
    assert found.match.adjusted_rand < 0.3


def test_the_first_axis_orders_smokers(run):
    found = run("smoking")
    assert list(found.smoking.index) == ["heavy", "medium", "light", "none"]
    assert list(found.staff.index[[0, -1]]) == ["Junior managers", "Senior employees"]
    assert found.fit.p_value > 0.05


def test_each_typical_meadow_is_managed_differently(run):
    found = run("meadows")
    assert set(found.typical["Management"]) == {"SF", "HF", "NM"}
    assert 0.3 < found.widths.mean < 0.4


def test_the_workflow_holds_on_test_rows_and_flags_only_real_drift(run):
    found = run("satellite")
    assert found.best.k == 3
    assert found.test_score == pytest.approx(found.scores.max(), abs=0.03)
    assert found.alarms == [6, 7, 8]


def test_the_manual_shows_every_example():
    scripts = {path.name for path in (ROOT / "examples").glob("[a-z]*.py")}
    assert set(re.findall(r"\w+\.py\b", (ROOT / "docs/examples.md").read_text("utf-8"))) == scripts


def test_the_reference_lists_every_public_name():
    pages = "".join(path.read_text("utf-8") for path in (ROOT / "docs/api").glob("*.rst"))
    listed = set(re.findall(r"auto(?:function|class):: (\w+)", pages))
    public = {name for name, value in vars(fastmva).items() if callable(value) and name[0] != "_"}
    assert public <= listed
