"""Ranks checked entries, one suite at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from benchmark.reporting.tables import metrics_of
from benchmark.results import HEADLINE, HELD_OUT, LIKENESS
from benchmark.suites import SUITES
from benchmark.suites.probed import ProbedSuite
from leaderboard import marks
from leaderboard.checks import Checked, ranked_suite

CONFIRMED = "run by a maintainer"


@dataclass
class Place:
    """An entry's row."""

    checked: Checked
    status: str
    rank: int | None = None
    """``None`` where the ranking metric is undefined."""
    level_with: list[int] = field(default_factory=list)
    """The neighbouring ranks from which it cannot be told apart."""

    @property
    def score(self) -> float:
        """The ranking metric; NaN where it is undefined."""
        return float(self.checked.resamples[0])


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

    @property
    def metrics(self) -> list[str]:
        """Its columns."""
        return metrics_of(
            (place.checked.scores for place in (*self.naive, *self.exposed)), (*HEADLINE, LIKENESS, HELD_OUT)
        )


def standings(entries: Sequence[Checked], confirmed: dict[str, str]) -> list[Standings]:
    """A table for each suite that has entries."""
    tables = []
    for name in SUITES:
        places = [Place(checked, _status(checked, confirmed)) for checked in entries if checked.entry.suite == name]
        if places:
            classes = ([p for p in places if p.checked.entry.saw_second_order == saw] for saw in (False, True))
            tables.append(Standings(ranked_suite(name), *map(_ranked, classes)))
    return tables


def _status(checked: Checked, confirmed: dict[str, str]) -> str:
    if checked.entry.published:
        return "the paper's authors'"
    return CONFIRMED if marks.holds(checked.entry, confirmed) else "self-reported"


def _ranked(places: list[Place]) -> list[Place]:
    places = sorted(places, key=lambda place: -np.nan_to_num(place.score, nan=-np.inf))
    ranked = [place for place in places if np.isfinite(place.score)]
    for position, place in enumerate(ranked):
        tied = position and f"{place.score:.3f}" == f"{ranked[position - 1].score:.3f}"  # As the tables show them.
        place.rank = ranked[position - 1].rank if tied else position + 1
    for upper, lower in pairwise(ranked):
        if (
            upper.rank
            and lower.rank
            and lower.rank != upper.rank
            and not significantly_better(upper.checked.resamples, lower.checked.resamples)
        ):
            upper.level_with.append(lower.rank)
            lower.level_with.append(upper.rank)
    return places


def significantly_better(upper: np.ndarray, lower: np.ndarray) -> bool:
    """Whether the paired 95% interval of the difference lies above zero. Too few scenes tell nothing apart."""
    gaps = (upper - lower)[1:]
    return bool(np.isfinite(gaps).any() and np.nanpercentile(gaps, 2.5) > 0)
