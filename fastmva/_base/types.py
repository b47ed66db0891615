"""Names for the types that run through the package."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
#: The names of items or of columns: strings, as a rule, but any labels will do.
Names: TypeAlias = NDArray[Any]
