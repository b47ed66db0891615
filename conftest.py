import signal
import sys
from collections.abc import Iterator

import matplotlib
import numpy as np
import pytest

import fastmva

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def _docstrings_and_figures(doctest_namespace: dict[str, object]) -> Iterator[None]:
    doctest_namespace.update(fastmva=fastmva, np=np)
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def pytest_configure() -> None:
    # A background job inherits an ignored SIGINT, and the tests of Ctrl-C would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
