"""Fits every candidate from each of its starts, and tabulates what came of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastmva._base.settings import require_memory
from fastmva._base.types import Indices
from fastmva._native import mixtures as native
from fastmva.partition.mixtures._candidates import Candidates
from fastmva.partition.mixtures._components import Components
from fastmva.partition.mixtures._models import Model
from fastmva.partition.mixtures._rows import Rows, survey_columns

#: By the kernel's status; the last is for candidates that never reach the kernel.
REASONS = (
    "",
    "not converged within max_iter",
    "stopped early, far behind the best",
    "a component lost all its rows",
    "a component collapsed",
    "too few rows",
)
CONVERGED, _, LAST_SOUND, _, _, LEFT_OUT = range(len(REASONS))


class Entry(NamedTuple):
    """A candidate, as the kernel takes it."""

    traits: str
    k: int
    penalty: float
    starts: list[Indices]


@dataclass(frozen=True)
class Search:
    rows: Rows
    grid: list[tuple[Model, int]]
    criterion: str
    classify: bool
    tol: float
    max_iter: int
    ridge: float

    def run(
        self, sample: Rows, starts_for: Callable[[Model, int], list[Indices]]
    ) -> tuple[Candidates, int, Components]:
        """The table of candidates, the best one's position in it, and its parameters.

        `starts_for` gives labels for the rows of `sample`.
        """
        n, d = self.rows.values.shape
        counts = [m.count_parameters(k, d) + (0 if self.classify else k - 1) for m, k in self.grid]
        penalty = 2 if self.criterion == "aic" else math.log(self.rows.total_weight)
        tried, entries = [], []
        for at, (model, k) in enumerate(self.grid):
            needed = k if self.ridge else model.rows_needed(k, d)
            if n >= needed and (starts := starts_for(model, k)):
                tried.append(at)
                entries.append(Entry(model.traits, k, penalty * counts[at], starts))

        most = max((entry.k for entry in entries), default=1)
        self._require_memory(entries, most)
        best = Components(np.zeros(most), np.zeros((most, d)), np.zeros((most, d, d)))
        winner, reports = native.search(
            self.rows,
            sample,
            *survey_columns(self.rows.values),
            entries,
            best,
            tolerance=self.tol,
            ridge=self.ridge,
            max_iterations=self.max_iter,
            classify=self.classify,
            by_icl=self.criterion == "icl",
        )
        candidates = self._tabulate(np.array(counts), dict(zip(tried, reports, strict=True)))
        if winner < 0:
            reasons = "; ".join(dict.fromkeys(candidates.reason))
            raise ValueError(
                f"No sound mixture was found ({reasons}). Try a smaller k or a simpler model, "
                "and drop columns that are constant within groups or follow from other columns."
            )
        return candidates, tried[winner], best.take(slice(candidates.k[tried[winner]]))

    def _require_memory(self, entries: list[Entry], most: int) -> None:
        n, d = self.rows.values.shape
        # A run that has paused holds means twice, covariances, scatters and perhaps axes.
        paused = sum(
            len(starts) * k * (2 * d + 3 * (d if traits[2] == "I" else d * d))
            for traits, k, _, starts in entries
        )
        needed = 8 * (n * (d + 1) + paused + 2 * most * d * d)
        require_memory(needed, "mixture", "Use fewer columns, models or values of k.")

    def _tabulate(self, counts: Indices, reports: dict[int, "native.Report"]) -> Candidates:
        size = len(self.grid)
        loglik, classification = np.full((2, size), np.nan)
        status, n_iter = np.full(size, LEFT_OUT), np.zeros(size, np.int64)
        for at, report in reports.items():
            status[at], n_iter[at] = report["status"], report["iterations"]
            if report["status"] <= LAST_SOUND:
                loglik[at], classification[at] = report["loglik"], report["classification_loglik"]
        penalties = counts * math.log(self.rows.total_weight)
        return Candidates(
            model=np.array([model.name for model, _ in self.grid]),
            k=np.array([k for _, k in self.grid]),
            loglik=loglik,
            n_parameters=counts,
            bic=2 * loglik - penalties,
            aic=2 * loglik - 2 * counts,
            icl=2 * classification - penalties,
            n_iter=n_iter,
            converged=status == CONVERGED,
            reason=np.array(REASONS)[status],
        )
