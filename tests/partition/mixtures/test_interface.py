"""The arguments of `mixture`, and its result."""

import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax

import fastmva
from fastmva import mixture
from tests.support.interrupts import ctrl_c
from tests.support.mixtures import clouds, log_joint_of

ROWS, LABELS = clouds(200, 3, 2)
FRAME = pd.DataFrame(ROWS, [f"item {i}" for i in range(200)], ["a", "b", "c"])


@pytest.mark.kernel
@pytest.mark.parametrize("model", ["VVI", "VVV"])
@pytest.mark.parametrize("count", [2, 9, 777])
def test_predictions_follow_from_the_parameters(model, count):
    fit = mixture(ROWS, models=model, init=LABELS)
    new = 3 * np.random.default_rng(1).normal(size=(count, 3))
    joint = log_joint_of(fit, new)
    assert_allclose(fit.log_density(new), logsumexp(joint, axis=1), rtol=1e-12)
    assert_allclose(fit.predict_probabilities(new), softmax(joint, axis=1), rtol=1e-11)
    assert_array_equal(fit.predict(new), joint.argmax(axis=1))
    assert_array_equal(fit.predict_probabilities(ROWS), fit.probabilities)


def test_predictions_for_no_rows_and_for_remote_ones():
    fit = mixture(ROWS, models="VVV", init=LABELS)
    assert fit.predict_probabilities(np.empty((0, 3))).shape == (0, 2)
    remote = [[1e5, 0, 0], [1e300, -1e300, 1e308]]
    assert_allclose(fit.predict_probabilities(remote).sum(axis=1), 1)
    assert (fit.log_density(remote) < -1e9).all()


def test_samples_have_the_fitted_moments():
    fit = mixture(ROWS[:150], models="VVV", init=LABELS[:150])
    rows, labels = fit.sample(100_000)
    assert_allclose(np.bincount(labels) / len(rows), fit.proportions, atol=0.01)
    for g in range(2):
        assert_allclose(rows[labels == g].mean(axis=0), fit.means[g], atol=0.03)
        assert_allclose(np.cov(rows[labels == g].T), fit.covariances[g], atol=0.04)
    assert_array_equal(fit.sample(5)[0], fit.sample(5)[0])
    assert (fit.sample(5, rng=1)[0] != fit.sample(5)[0]).all()


def test_names_are_kept_and_matched():
    init = pd.Series(np.array(["second", "first"])[LABELS], FRAME.index)[::-1]
    fit = mixture(FRAME, models="VVV", init=init)
    assert_array_equal(fit.labels, 1 - mixture(ROWS, models="VVV", init=LABELS).labels)
    assert_array_equal(fit.predict(FRAME[["c", "a", "b"]]), fit.labels)
    frame = fit.to_frame()
    assert frame.index.equals(FRAME.index)
    assert list(frame) == ["label", "uncertainty", "probability_0", "probability_1"]


def test_result_prints_and_pickles():
    fit = pickle.loads(pickle.dumps(mixture(FRAME, [3, 2], ["EII", "VVV"])))
    assert "k = 2, fitted by EM; the best of 4 by BIC" in repr(fit)
    assert repr(fit.candidates).splitlines()[2].startswith(fit.model)
    assert fit.candidates.to_frame().k.tolist() == [2, 2, 3, 3]
    assert_array_equal(fit.predict(ROWS), fit.labels)


def test_with_one_column_a_model_is_its_volume():
    assert mixture(ROWS[:, 0], 2, ["VVV", "VII", "EEE"]).candidates.model.tolist() == ["V", "E"]


def test_any_layout_gives_the_same_fit_and_is_left_alone():
    expected = mixture(ROWS, 2, "VVV").loglik
    frozen = ROWS.copy()
    frozen.flags.writeable = False
    for table in (frozen, np.asfortranarray(ROWS), ROWS.astype(">f8"), ROWS.tolist()):
        assert mixture(table, 2, "VVV").loglik == expected
        assert_array_equal(table, ROWS)


def test_spherical_models_accept_a_constant_column():
    assert mixture(np.column_stack([ROWS, np.ones(200)]), 2, "VII").converged


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": []}, ValueError, "k is empty"),
        ({"k": 2.5}, TypeError, "k must be a whole number"),
        ({"k": np.array(2.5)}, TypeError, "k must be a whole number"),
        ({"k": 500}, ValueError, "too few rows"),
        ({"models": "full"}, ValueError, "models must be one of"),
        ({"models": "E"}, ValueError, "models must be one of"),
        ({"models": []}, ValueError, "models is empty"),
        ({"criterion": "BIC"}, ValueError, "Did you mean 'bic'"),
        ({"likelihood": "hard"}, ValueError, "likelihood must be one of"),
        ({"tol": -1.0}, ValueError, "tol must be"),
        ({"max_iter": 0}, ValueError, "max_iter must be at least 1"),
        ({"init": LABELS[1:]}, ValueError, "init has 199 entries"),
        ({"init": LABELS, "k": 3}, ValueError, "init has 2 distinct labels"),
        ({"init": LABELS, "weights": LABELS}, ValueError, "lost all its rows"),
        ({"weights": np.full(200, 1 / 200)}, ValueError, "sum must be from 2"),
        ({"weights": -LABELS}, ValueError, "weights is negative"),
        ({"table": ROWS[:1]}, ValueError, "one row"),
        ({"table": FRAME.assign(b=1)}, ValueError, "constant in column 'b'"),
        ({"table": FRAME.assign(b=np.nan)}, ValueError, "missing values"),
        ({"table": FRAME * [1, 1, 1e200]}, ValueError, "range outside .* column 'c'"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        mixture(**{"table": ROWS, **options})


def test_max_memory_is_respected():
    with fastmva.config(max_memory=1000), pytest.raises(MemoryError, match="mixture needs"):
        mixture(ROWS, init=LABELS)


def test_ctrl_c_stops_a_search_that_would_not_end():
    with ctrl_c() as press_ctrl_c:
        threading.Timer(0.2, press_ctrl_c).start()
        with pytest.raises(KeyboardInterrupt):
            mixture(ROWS, init=LABELS, tol=0, max_iter=10**15)
