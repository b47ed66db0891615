import numpy as np
import pytest

import fastmva


@pytest.fixture(autouse=True)
def _names_in_docstrings(doctest_namespace: dict[str, object]) -> None:
    doctest_namespace.update(fastmva=fastmva, np=np)
