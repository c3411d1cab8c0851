"""Ranks checked entries, one suite at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from benchmark.suites import SUITES
from benchmark.suites.probed import ProbedSuite
from leaderboard.checks import Checked, ranked_suite


@dataclass
class Place:
    """An entry's row."""

    checked: Checked
    status: str
    rank: int | None = None
    """``None`` where the ranking metric is undefined."""
    level_with: list[int] = field(default_factory=list)
    """The neighbouring ranks from which it cannot be told apart."""


@dataclass(frozen=True)
class Standings:
    """One suite's table."""

    suite: ProbedSuite
    naive: list[Place]
    exposed: list[Place]
    """The entries that were trained on second-order stimuli, which rank apart."""

    @property
    def metric(self) -> str:
        """The metric that the table is ranked by."""
        return self.suite.ranking_metric


def standings(entries: Sequence[Checked], rerun: set[str]) -> list[Standings]:
    """A table for each suite that has entries."""
    tables = []
    for name in SUITES:
        places = [Place(checked, _status(checked, rerun)) for checked in entries if checked.entry.suite == name]
        if places:
            classes = ([p for p in places if p.checked.entry.saw_second_order == saw] for saw in (False, True))
            tables.append(Standings(ranked_suite(name), *map(_ranked, classes)))
    return tables


def _status(checked: Checked, rerun: set[str]) -> str:
    if checked.entry.published:
        return "the paper's authors'"
    return "run by a maintainer" if checked.entry.fingerprint in rerun else "self-reported"


def _ranked(places: list[Place]) -> list[Place]:
    places = sorted(places, key=lambda place: -np.nan_to_num(place.checked.resamples[0], nan=-np.inf))
    ranked = [place for place in places if np.isfinite(place.checked.resamples[0])]
    for rank, place in enumerate(ranked, start=1):
        place.rank = rank
    for rank, (upper, lower) in enumerate(pairwise(ranked), start=1):
        if not significantly_better(upper.checked.resamples, lower.checked.resamples):
            upper.level_with.append(rank + 1)
            lower.level_with.append(rank)
    return places


def significantly_better(upper: np.ndarray, lower: np.ndarray) -> bool:
    """Whether the paired 95% interval of the difference lies above zero. Too few scenes tell nothing apart."""
    gaps = (upper - lower)[1:]
    return bool(np.isfinite(gaps).any() and np.nanpercentile(gaps, 2.5) > 0)
