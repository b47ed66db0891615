"""The least that an installed fastmva must do. Run it from outside the checkout."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy

import fastmva

assert not Path(fastmva.__file__).is_relative_to(Path(__file__).parents[1] / "fastmva")
assert files("fastmva").joinpath("py.typed").is_file()
fastmva.show_config()
table = np.random.default_rng(0).normal(size=(3000, 8))
for method in "single", "average", "ward", "centroid":
    expected = hierarchy.linkage(table, method)
    np.testing.assert_allclose(fastmva.linkage(table, method), expected, rtol=1e-10)
print(f"The installed package agrees with SciPy, on NumPy {np.__version__}.")
