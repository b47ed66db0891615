"""Rewrite the tables and the chart of docs/performance.md from what `make bench` measured.

Run it as `python -m asv_bench.report`. A table stands between `<!-- name -->` and `<!-- end -->`.
"""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from asv_bench.measurement import load_measurements
from asv_bench.suites.workloads import all_workloads
from asv_bench.suites.workloads.linkage import INPUTS, LARGE, METHODS, TABLES

DOCS = Path(__file__).parents[1] / "docs"
FOUND = load_measurements()
WORKLOADS = [workload for workload in all_workloads() if workload.name in FOUND]
Rows = Iterator[list[str]]


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.{1 if ratio >= 3 else 2}f}x"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def megabytes(count: float | None) -> str:
    return "" if count is None else f"{count / 1e6:,.0f} MB"


def linkage() -> Rows:
    yield ["Method", "Input", *TABLES]
    for method in METHODS:
        for kind in INPUTS:
            found = [FOUND[f"linkage/{LARGE}/{method}/{kind}/{table}"] for table in TABLES]
            yield [method, kind, *(f"{times(f.ratio)} ({duration(f.seconds)})" for f in found)]


def targets() -> Rows:
    yield ["Work", "Target", "Mean", "Worst", "Worst case", "Its peer"]
    groups = defaultdict(list)
    for workload in WORKLOADS:
        if FOUND[workload.name].peers:
            groups[workload.target].append(FOUND[workload.name])
    for target, found in groups.items():
        ratios, worst = [f.ratio for f in found], min(found, key=lambda f: f.ratio)
        goal = target.goal + ("" if target.is_met(ratios) else " **missed**")
        mean = times(statistics.geometric_mean(ratios)) if len(ratios) > 1 else ""
        case = f"`{worst.name}`, {duration(worst.seconds)}"
        yield [target.title, goal, mean, times(worst.ratio), case, worst.fastest_peer]


def survey() -> Rows:
    yield ["Call", "Mean", "Large", "Worst", "Worst case", "Its peer"]
    calls = defaultdict(dict)
    for name, found in FOUND.items():
        if name.startswith("survey/") and found.peers:
            call, _, variation = name.removeprefix("survey/").rpartition("/")
            calls[call][variation] = found
    for call, cases in calls.items():
        mean = statistics.geometric_mean(found.ratio for found in cases.values())
        variation, worst = min(cases.items(), key=lambda case: case[1].ratio)
        large = times(cases["large"].ratio) if "large" in cases else ""
        ratios = times(mean), large, times(worst.ratio)
        yield [f"`{call}`", *ratios, f"{variation}, {duration(worst.seconds)}", worst.fastest_peer]


def memory() -> Rows:
    yield ["Workload", "Time", "Peak", "Target"]
    for workload in WORKLOADS:
        found = FOUND[workload.name]
        if workload.peak_memory and not workload.name.startswith(("growth", "linkage")):
            cells = duration(found.seconds), megabytes(found.peak), megabytes(workload.peak_memory)
            yield [f"`{found.name}`", *cells]
    for table in TABLES:
        group = [w for w in WORKLOADS if w.peak_memory and re.match(f"linkage.*{table}", w.name)]
        peak = megabytes(max(FOUND[workload.name].peak for workload in group))
        yield [
            f"the reducible linkages of {table}, at most",
            "",
            peak,
            megabytes(group[0].peak_memory),
        ]


def growth() -> Rows:
    yield ["Method", "Table", "Items", "Time", "Peak"]
    routes = defaultdict(list)
    for workload in WORKLOADS:
        if parts := re.fullmatch(r"growth/(\w+)/(\w+)/(\d+)x(\d+)", workload.name):
            method, table, rows, columns = parts.groups()
            found = FOUND[workload.name]
            cells = f"{int(rows):,}", duration(found.seconds), megabytes(found.peak)
            routes[method, f"{table}, {columns} columns"].append(cells)
    for route, sizes in routes.items():
        yield [*route, *map(" / ".join, zip(*sizes, strict=True))]


def markdown(rows: Iterable[list[str]]) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *body])


def draw_chart() -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for ax, kind in zip(figure.subplots(1, 2, sharex=True, sharey=True), INPUTS, strict=True):
        for table, marker in zip(TABLES, "os^D", strict=True):
            ratios = [FOUND[f"linkage/{LARGE}/{m}/{kind}/{table}"].ratio for m in METHODS]
            ax.plot(ratios, np.arange(len(METHODS)), marker, label=table)
        ax.set(xscale="log", title=f"{LARGE:,} items, from {kind}")
        ax.set(xlabel="times as fast as the fastest peer", xticks=[1, 2, 5, 10, 20, 50, 100])
        ax.set_yticks(range(len(METHODS)), METHODS)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.grid(alpha=0.3)
    ax.invert_yaxis()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    figure.savefig(DOCS / "images/linkage-speed.png", dpi=100)


if __name__ == "__main__":
    page = DOCS / "performance.md"
    text = page.read_text(encoding="utf-8")
    for table in linkage, targets, survey, memory, growth:
        before, mark, rest = text.partition(f"<!-- {table.__name__} -->\n")
        text = f"{before}{mark}\n{markdown(table())}\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text, encoding="utf-8")
    draw_chart()
