"""Ctrl-C, the progress bar, and calls from several threads or a forked child."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastmva
from fastmva._base import progress
from tests.support.interrupts import ctrl_c
from tests.support.shapes import noise


def long_call():
    """Takes hours, unless it is stopped."""
    fastmva.mst(noise(200_000, 50), metric="minkowski", p=2.5)


@pytest.fixture
def interrupted_at_third_report(monkeypatch):
    reports, report = [], progress.Progress.report

    def count_and_interrupt(self, done):
        report(self, done)
        reports.append(done)
        if len(reports) == 3:
            press_ctrl_c()

    monkeypatch.setattr(progress.Progress, "report", count_and_interrupt)
    with ctrl_c() as press_ctrl_c:
        yield reports


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_kernel_at_its_next_report(threads, interrupted_at_third_report):
    with fastmva.config(threads=threads), pytest.raises(KeyboardInterrupt):
        long_call()
    assert len(interrupted_at_third_report) == 3
    assert fastmva.pdist([[0], [2]]).tolist() == [2]


@pytest.mark.usefixtures("interrupted_at_third_report")
@pytest.mark.parametrize(
    ("wish", "is_terminal", "delay", "is_shown"),
    [
        ("auto", True, 0, True),
        ("auto", True, 3600, False),
        ("auto", False, 0, False),
        (True, False, 0, True),
        (False, True, 0, False),
    ],
)
def test_when_the_bar_shows(wish, is_terminal, delay, is_shown, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with fastmva.config(progress=wish), pytest.raises(KeyboardInterrupt):
        long_call()
    assert ("mst:" in capsys.readouterr().err) == is_shown


def cluster(seed):
    with fastmva.config(threads=2):
        table = np.random.default_rng(seed).normal(size=(2500, 6))
        return fastmva.linkage(table, "average").tobytes()


def test_eight_threads_at_once():
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(cluster, range(8))) == [cluster(seed) for seed in range(8)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child():
    expected = cluster(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(cluster, (0,)).get(timeout=120) == expected
