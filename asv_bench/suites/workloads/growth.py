"""How the time and memory of each route to a tree grow with the number of items."""

from functools import partial

import fastmva

from .. import tables
from ..workload import Target, Workload

GROWTH = Target("growth of each route")
MODERATE, HUGE = (10_000, 20_000, 40_000), (10_000, 100_000, 1_000_000)
#: The method, the table, its columns and its sizes.
ROUTES = [
    ("single", tables.blobs, 3, HUGE),
    ("single", tables.noise, 64, MODERATE),
    ("ward", tables.blobs, 3, HUGE),
    ("ward", tables.noise, 64, MODERATE),
    ("centroid", tables.blobs, 3, HUGE),
    ("centroid", tables.noise, 64, MODERATE),
    ("average", tables.blobs, 8, MODERATE),
    ("average", tables.noise, 64, MODERATE),
    ("flexible", tables.noise, 64, (5_000, 10_000, 20_000)),
]

WORKLOADS = [
    Workload(
        f"growth/{method}/{table.__name__}/{rows}x{columns}",
        GROWTH,
        lambda table=table, shape=(rows, columns): (table(*shape),),
        partial(fastmva.linkage, method=method),
        peak_memory=1e9 + 8.0 * rows**2 * (method in ("average", "flexible")),
    )
    for method, table, columns, sizes in ROUTES
    for rows in sizes
]
