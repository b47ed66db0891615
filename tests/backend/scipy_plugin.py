"""A pytest plugin that points the tests inside the installed SciPy at fastmva's functions.

To see one module's report in full, run from the repository's root:

    python -m pytest -c tests/backend/scipy.ini --pyargs scipy.spatial.tests.test_distance
"""

from functools import wraps
from importlib import import_module
from unittest.mock import patch

import pytest
from scipy.spatial import distance

import fastmva
from tests.backend.scipy_differences import DIFFERENCES

#: For each module of SciPy's tests, the module that it tests, and ours in its place.
SUITES = {
    "scipy.cluster.tests.test_hierarchy": ("scipy.cluster.hierarchy", fastmva.hierarchy),
    "scipy.spatial.tests.test_distance": ("scipy.spatial.distance", fastmva.distance),
    "scipy.optimize.tests.test_isotonic_regression": ("scipy.optimize", fastmva),
}
#: Tests with this ending call nothing but SciPy's reference metrics.
ONLY_THE_REFERENCE = "_nonC"


def with_reference_metrics(ours, theirs):
    """SciPy's tests check a metric against "test_" + its name, a private loop in Python."""

    @wraps(ours)
    def call(*args, **kwargs):
        given = (*args, kwargs.get("metric"))
        is_reference = any(isinstance(a, str) and a.startswith("test_") for a in given)
        return (theirs if is_reference else ours)(*args, **kwargs)

    return call


def replacements(theirs, ours):
    names = set(import_module(theirs).__all__) & set(vars(ours))
    found = {name: getattr(ours, name) for name in names}
    for name in names & {"pdist", "cdist"}:
        found[name] = with_reference_metrics(found[name], getattr(distance, name))
    return found


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The distance tests wrap pdist and cdist as they are imported, so ours must be there first."""
    with patch.multiple(distance, **replacements(distance.__name__, fastmva.distance)):
        return (yield)


def pytest_collection_modifyitems(items):
    # The other tests look up their functions in a table of SciPy's own as they are imported.
    for suite in {item.module for item in items}:
        if SUITES[suite.__name__][1] is not fastmva.distance:
            vars(suite).update(replacements(*SUITES[suite.__name__]))
    items[:] = [item for item in items if not item.originalname.endswith(ONLY_THE_REFERENCE)]
    for item in items:
        for reason, names in DIFFERENCES.items():
            if item.name.startswith(names):
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
