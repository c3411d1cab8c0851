"""Recomputes every entry's scores from its vectors."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmark.data import second_order as experiment
from benchmark.data.predictions import from_rows
from benchmark.results import HEADLINE, Scores
from benchmark.scoring import ORIGINAL, PUBLISHED
from benchmark.suites import SUITES
from benchmark.suites.probed import ProbedSuite
from leaderboard import marks, names
from leaderboard.entry import Entry, read_entry
from multiorder.errors import InputError, choose

TOLERANCE = 1e-4


@dataclass(frozen=True)
class Checked:
    """An entry whose scores follow from its vectors."""

    entry: Entry
    vectors: np.ndarray
    scores: Scores
    resamples: np.ndarray
    """Of the metric that its suite is ranked by."""


@cache
def ranked_suite(name: str) -> ProbedSuite:
    """A suite that has a table on the leaderboard."""
    return SUITES[name](name, False)


def check_entry(entry: Entry, source: object) -> Checked:
    """Score ``entry`` afresh, and refuse it if it claims anything else."""
    choose(SUITES, entry.suite, f"leaderboard suite in {source}:")
    suite = ranked_suite(entry.suite)
    if entry.provenance.suite_version != suite.version:
        raise InputError(
            f"{source} is for version {entry.provenance.suite_version} of {suite.name}, "
            f"but the leaderboard ranks version {suite.version}; score the model again"
        )
    if "observers" in entry.provenance.options:
        raise InputError(f"{source} was scored with --humans; the leaderboard uses each suite's own observers")
    if entry.published is None and not entry.name.casefold().startswith(PUBLISHED):
        vectors = from_rows(entry.predictions, suite.probes, source)
    elif (entry.name, entry.suite, entry.predictions) == (f"{PUBLISHED}{entry.published}", ORIGINAL, []):
        vectors = experiment.published(str(entry.published), f"published model in {source}:")
    else:
        raise InputError(f"{source}: only the authors' predictions on {ORIGINAL} go by {PUBLISHED}NAME, and they do")
    judged = suite.evaluate(vectors, bool(entry.provenance.fitted))
    scores = judged.scores()
    for metric in dict.fromkeys([*HEADLINE, *entry.summary]):
        claimed, found = entry.summary.get(metric), scores.summary.get(metric)
        if claimed is None and any(group.get(metric) is None for group in scores.groups.values()):
            continue  # In version 0.1, one undefined group left the mean undefined.
        if (claimed is None) != (found is None) or not math.isclose(claimed or 0, found or 0, abs_tol=TOLERANCE):
            raise InputError(f"{source} claims {metric} = {claimed}, but its vectors give {found}")
    # Only these intervals are shown, and a thousand entries' worth of the rest would fill the memory.
    lead = suite.ranking_metric
    scores.intervals = {group: {lead: ends[lead]} for group, ends in scores.intervals.items() if lead in ends}
    return Checked(entry, vectors, scores, judged.summary[lead])


def entry_files(folder: Path) -> list[Path]:
    """The entries in ``folder``."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".json")


def check_folder(folder: Path) -> list[Checked]:
    """Check every entry, and name all that are at fault."""
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; run this in a checkout, or pass --entries")
    checked, faults, confirmed = [], [], marks.read(folder)
    first_of: dict[tuple[str, str], Path] = {}
    for path in entry_files(folder):
        try:
            entry = read_entry(path)
            if (first := first_of.setdefault((entry.slug, entry.suite), path)) != path:
                raise InputError(f"{path} and {first} are both entries of {entry.name!r} on {entry.suite}")
            checked.append(check_entry(entry, path))
            if entry.file_name in confirmed and not marks.holds(entry, confirmed):
                raise InputError(f"{path} has changed since it was confirmed. Rerun it, or take it out of {marks.LIST}")
        except InputError as error:
            faults.append(str(error))
    if faults := faults + names.faults([one.entry for one in checked], confirmed):
        raise InputError("\n".join(faults))
    return checked
