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
