"""The tests that ship inside SciPy, on our functions."""

import subprocess
import sys

import pytest

from tests.backend.scipy_differences import DIFFERENCES
from tests.backend.scipy_plugin import SUITES
from tests.support.reference import ROOT


def test_scipys_tests_pass():
    # In a process of their own, for SciPy's conftest changes multiprocessing's start method.
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-c", "tests/backend/scipy.ini"]
    done = subprocess.run([*command, "--pyargs", *SUITES], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    # SciPy's own functions would pass these, so ours were the ones tested.
    assert f" {sum(map(len, DIFFERENCES.values()))} xfailed" in done.stdout


@pytest.mark.parametrize("reason", DIFFERENCES)
def test_the_manual_names_each_difference(reason):
    assert reason in (ROOT / "docs/backend.md").read_text(encoding="utf-8")
