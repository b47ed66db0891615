"""Time workloads at several numbers of threads.

Run it as `python -m asv_bench.scaling [PATTERN]` on an otherwise idle machine.
"""

import argparse
import re

import fastmva
from asv_bench.compare import race
from asv_bench.suites.workloads import all_workloads
from fastmva._base.machine import usable_cores

TYPICAL = (
    "linkage/20000/(single|average|ward|centroid)/.*/blobs32"
    "|pdist/(euclidean|cityblock)/5000x768(/scipy)?$|large/(ward/1000000|average/100000)|mst/1000000"
    "|lloyd/100000x32|ten starts/100000x32|kmedoids/5000|VVV/50000|mixture/search|silhouette/20000"
    "|pca/200000x100$|classical_mds/blobs|nonmetric_mds/sklearn"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default=TYPICAL, help="a regular expression")
    pattern = parser.parse_args().pattern
    counts = [2**power for power in range(usable_cores().bit_length())]
    fastmva.show_config()
    print(f"{'ms, by threads':48}", *(f"{count:8}" for count in counts))
    for workload in all_workloads():
        if re.search(pattern, workload.name):
            arguments, times = workload.make(), []
            for count in counts:
                with fastmva.config(threads=count):
                    times.append(min(race(workload.ours, arguments, 0.1)[1]))
            print(f"{workload.name:48}", *(f"{1e3 * time:8.1f}" for time in times), flush=True)


if __name__ == "__main__":
    main()
