"""Fast, exact distances, clustering and ordination."""

# ruff: noqa: F401, F403
from fastmva._about import show_config
from fastmva._base.settings import config
from fastmva._base.version import VERSION as __version__
from fastmva.distance import *
from fastmva.hierarchy import *
from fastmva.ordination import *
from fastmva.ordination.scaling import *
from fastmva.partition import *
from fastmva.partition.mixtures import *
from fastmva.validation import *
from fastmva.validation.selection import *
