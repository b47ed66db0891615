import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import spatial

import fastmva
from tests.support.axes import normal
from tests.support.reference import cases


@pytest.mark.parametrize("case", cases("procrustes", lambda c: c["params"]["fn"] == "procrustes"))
def test_agrees_with_vegan(case):
    given, expected = case["params"], case["result"]
    fit = fastmva.procrustes(
        given["X"], given["Y"], scale=given["scale"], symmetric=given["symmetric"]
    )
    rounding = 1e-11 * np.abs(fit.target).max()
    assert_allclose([fit.rss, fit.scale], [expected["ss"], expected["scale"]], rtol=1e-9)
    assert_allclose(fit.residuals, expected["residuals"], rtol=1e-9)
    assert_allclose(fit.translation, expected["translation"], atol=rounding)
    assert_allclose(
        fit.rotation[: len(expected["rotation"]), :2], np.array(expected["rotation"])[:, :2]
    )
    assert_allclose(
        np.abs(fit.aligned - fit.aligned.mean(0)), np.abs(expected["Yrot"]), atol=rounding
    )
    assert_allclose(fit.transform(given["Y"]), fit.aligned, atol=rounding)


@pytest.mark.parametrize("case", cases("procrustes", lambda c: c["params"]["fn"] == "protest"))
def test_permutation_test_agrees_with_vegan(case):
    given, expected = case["params"], case["result"]
    fit = fastmva.procrustes(given["X"], given["Y"], symmetric=True, permutations=1999)
    assert_allclose([fit.correlation, fit.rss], [expected["correlation"], expected["ss"]])
    p = expected["p_value"]
    assert fit.p_value == pytest.approx(p, abs=4 * np.sqrt(2 * p * (1 - p) / 2000))
    assert fit.p_value == fastmva.procrustes(given["X"], given["Y"], permutations=1999).p_value
    assert "1,999 permutations" in repr(fit)


def test_permutations_that_tie_count_as_good():
    triangle = [[1, 0], [-0.5, 0.75**0.5], [-0.5, -(0.75**0.5)]]
    assert fastmva.procrustes(triangle, triangle, permutations=99).p_value == 1
    unmirrored = fastmva.procrustes(triangle, triangle, permutations=999, reflect=False)
    assert unmirrored.p_value == pytest.approx(0.5, abs=0.06)


def test_symmetric_form_is_scipys_disparity():
    a, b = normal(20, 3), normal(20, 3, seed=1)
    target, aligned, disparity = spatial.procrustes(a, b)
    fit = fastmva.procrustes(a, b, symmetric=True)
    assert_allclose(fit.target, target)
    assert_allclose(fit.aligned, aligned)
    assert_allclose([fit.rss, fastmva.procrustes(b, a, symmetric=True).rss], disparity)


def test_without_reflection_the_best_proper_rotation_is_found():
    target = normal(15, 2) * [3, 1]
    source = target * [1, -1]
    fit = fastmva.procrustes(target, source, reflect=False)
    a, b = ((points - points.mean(axis=0)) @ [1, 1j] for points in (target, source))
    assert np.linalg.det(fit.rotation) == pytest.approx(1)
    assert_allclose(fit.rss, np.vdot(a, a).real - abs(np.vdot(b, a)) ** 2 / np.vdot(b, b).real)
    assert_allclose(fit.scale * source @ fit.rotation + fit.translation, fit.aligned)


def test_rows_are_matched_by_name():
    frame = pd.DataFrame(normal(9, 2), index=list("abcdefghi"), columns=["points", "y"])
    fit = pickle.loads(pickle.dumps(fastmva.procrustes(frame, frame.sample(9, random_state=0))))
    assert fit.rss < 1e-28
    assert fit.to_frame().index.tolist() == frame.index.tolist()
    assert_allclose(fit.transform(frame[["y", "points"]]), frame)
    with pytest.raises(ValueError, match="lacks row 'a'"):
        fastmva.procrustes(frame, frame.rename(index={"a": "z"}))


def test_takes_results_and_pads_the_narrower():
    frame = pd.DataFrame(normal(9, 2), index=list("abcdefghi"))
    wide = frame.assign(flat=0.0)[::-1]
    result = fastmva.classical_mds(frame)
    for fit in fastmva.procrustes(result, wide), fastmva.procrustes(wide, result):
        assert fit.aligned.shape == fit.target.shape == (9, 3)
        assert fit.rss < 1e-26


@pytest.mark.parametrize(("offset", "factor"), [(1e8, 1), (0, 2.0**-30), (0, 1e200), (0, 1e-200)])
def test_offset_and_units_do_not_matter(offset, factor):
    a, b = normal(20, 2) + offset, normal(20, 2, seed=1) + offset
    fit = fastmva.procrustes(a * factor, b * factor)
    assert_allclose(
        fit.residuals / factor, fastmva.procrustes(a - offset, b - offset).residuals, 1e-12
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (normal(4, 2), "3 and 4 rows"),
        (np.full((3, 2), 0.1), "source has all its items at one point"),
        ([[0, 1], [np.nan, 2], [3, 4]], "source has missing values.*row 1"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(ValueError, match=message):
        fastmva.procrustes(normal(3, 2), source)


def strided(table):
    return np.hstack([table, table])[:, : table.shape[1]]


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(3, 1), (300_001, 1), (49, 8), (30_001, 13)])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, np.float32, strided])
def test_any_layout_agrees_with_scipy_at_any_thread_count(shape, form):
    a, b = form(normal(*shape) + 9), form(normal(*shape, seed=1) + normal(*shape))
    target, aligned, disparity = spatial.procrustes(a.astype(float), b.astype(float))
    fits = []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            fits.append(fastmva.procrustes(a, b, symmetric=True))
    assert_allclose(fits[0].target, target, atol=1e-13)
    assert_allclose(fits[0].aligned, aligned, atol=1e-13)
    assert_allclose(fits[0].residuals, np.linalg.norm(target - aligned, axis=1), atol=1e-13)
    assert_allclose(fits[0].rss, disparity)
    assert len({(fit.rss, fit.aligned.tobytes()) for fit in fits}) == 1


def test_maps_of_very_different_sizes_are_compared_without_scaling():
    a, b = normal(20, 2), normal(20, 2, seed=1)
    fit = fastmva.procrustes(a * 1e-200, b * 1e200, scale=False)
    assert_allclose(fit.residuals / 1e200, np.linalg.norm(b - b.mean(axis=0), axis=1))
