"""The list of entries that a maintainer has run. It is a file apart, so that no entry vouches for itself."""

from pathlib import Path

import numpy as np

from benchmark.data.predictions import from_rows
from benchmark.evaluation.metrics import speed
from benchmark.scoring import score
from benchmark.suites import open_suite
from leaderboard.checks import check_entry, ranked_suite
from leaderboard.entry import Entry, read_entry
from multiorder import atomic
from multiorder.errors import InputError

LIST = "reruns.txt"
TOLERANCE = 0.05
"""The mean distance between two runs' vectors, in pixels a frame, that hardware may explain."""


def _lines(folder: Path) -> list[str]:
    return (folder / LIST).read_text(encoding="utf-8").splitlines() if (folder / LIST).exists() else []


def fingerprints(folder: Path) -> set[str]:
    """Those of the entries that were rerun."""
    return {line.partition(" ")[0] for line in _lines(folder)}


def record(entry: Entry, folder: Path) -> None:
    """Note that ``entry``'s vectors came from a maintainer's run."""
    lines = sorted({*_lines(folder), f"{entry.fingerprint}  {entry.file_name}"}, key=lambda line: line[64:])
    atomic.write_text(folder / LIST, "".join(f"{line}\n" for line in lines))


def rerun(path: Path, model: str) -> float:
    """Run ``model``, and record the entry at ``path`` if the vectors agree. Return their mean distance."""
    entry = read_entry(path)
    claimed = check_entry(entry, path).vectors
    (result,) = score([model], [open_suite(entry.suite, bool(entry.provenance.options.get("whole_frame")))])
    gap = float(np.mean(speed(from_rows(result.predictions, ranked_suite(entry.suite).probes, model) - claimed)))
    if gap > TOLERANCE:
        raise InputError(f"{model} does not reproduce {path}: its vectors are {gap:.3f} px away on average")
    record(entry, path.parent)
    return gap
