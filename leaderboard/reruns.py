"""Runs an entry's model again, to confirm the entry."""

from pathlib import Path

import numpy as np

from benchmark.data.predictions import from_rows
from benchmark.evaluation.metrics import speed
from benchmark.scoring import score
from benchmark.suites import open_suite
from leaderboard import flow_tiles, marks
from leaderboard.checks import check_entry, ranked_suite
from leaderboard.entry import read_entry
from multiorder.errors import InputError

TOLERANCE = 0.05
"""The mean distance between two runs' vectors, in pixels a frame, that hardware may explain."""


def rerun(path: Path, model: str) -> float:
    """Run ``model``, and record the entry at ``path`` if the vectors agree. Return their mean distance."""
    entry = read_entry(path)
    claimed = check_entry(entry, path).vectors
    (result,) = score([model], [open_suite(entry.suite, bool(entry.provenance.options.get("whole_frame")))])
    gap = float(np.mean(speed(from_rows(result.predictions, ranked_suite(entry.suite).probes, model) - claimed)))
    if gap > TOLERANCE:
        raise InputError(f"{model} does not reproduce {path}: its vectors are {gap:.3f} px away on average")
    marks.record(entry, path.parent)
    flow_tiles.store(entry, model, path.parent)
    return gap
