"""A lab's own observers: the files that the exported experiment saves."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmark.data.predictions import align, named_probes
from benchmark.data.spreadsheet import Row, number, plain, read_table
from benchmark.suites import SUITES, Suite, open_suite
from benchmark.suites.probed import ProbedSuite
from multiorder.command import notice
from multiorder.errors import InputError

COLUMNS = ("observer", "u", "v")
"""With the suite's own columns, such as ``clip``, these are all that a file needs."""
PRACTISED = "practice trials"


def with_observers(files: Sequence[Path], suite_names: Sequence[str] = (), whole_frame: bool = False) -> list[Suite]:
    """The suite that ``files`` were collected on, with their observers in place of its own.

    An observer's repeats and flips are averaged. A trial that stands in two files, as after an early save, counts once.
    """
    rows = {file: _trials(file) for file in files}
    every = [row for own in rows.values() for row in own]
    suite = _suite(rows, suite_names, whole_frame)
    if lacking := [(file, c) for file, own in rows.items() for c in suite.probes.columns if plain(c) not in own[0][1]]:
        raise InputError(f"{lacking[0][0]} has no column {lacking[0][1]}, which names the clips of {suite.name}")
    scenes = number(every[0][1].get("scenes", ""))
    probes = suite.probes.first(int(scenes)) if scenes >= 1 else suite.probes.take(named_probes(every, suite.probes))
    probes = probes if probes.keys else suite.probes  # So that every row is named as matching nothing.

    trials = _by_observer(rows, suite.probes.columns)
    answers = [align(own, probes, f"observer {who}", repeats=True) for who, own in trials.items()]
    dropped = [number(cells.get("droppedframes", "")) > 0 for own in trials.values() for _, cells in own]
    if any(dropped):
        notice(f"{sum(dropped)} of {len(dropped)} trials dropped frames; they are scored with the rest")
    shown = len(set(probes.scenes))
    note = f"Scored against {len(answers)} observers of your own, who saw {shown} scenes of these very clips."
    options = suite.options | {"observers": len(answers), "scenes": shown}
    observed = replace(probes, observers=np.stack(answers), pooled=None)
    return [replace(suite, probes=observed, whole=suite.probes, note=note, options=options)]


def _trials(file: Path) -> list[Row]:
    """The rows after the practice, each of which is told how long that was."""
    table = read_table(file, COLUMNS)
    practice = {line for line, cells in table if number(cells.get("practice", "")) == 1}
    if not (rows := [(line, cells | {PRACTISED: str(len(practice))}) for line, cells in table if line not in practice]):
        raise InputError(f"{file} holds no trial after the practice")
    if nameless := [line for line, cells in rows if not cells["observer"]]:
        raise InputError(f"line {nameless[0]} of {file} names no observer")
    return rows


def _suite(rows: dict[Path, list[Row]], names: Sequence[str], whole_frame: bool) -> ProbedSuite:
    """The suite that is named, or that the files name. The two must agree."""
    experiments: dict[tuple[str, ...], tuple[str, str]] = {}
    for file, own in rows.items():
        for line, cells in own:
            experiment = tuple(plain(cells.get(column, "")) for column in ("suite", "suiteversion", "scenes"))
            experiments.setdefault(experiment, (cells.get("suite", ""), f"line {line} of {file}"))
    if len(experiments) > 1:
        (_, one), (_, other), *_ = experiments.values()
        raise InputError(f"{one} and {other} differ in suite, suite_version or scenes; score each experiment apart")
    (((_, version, _), (seen, _)),) = experiments.items()
    seen = seen.casefold() if seen.casefold() in SUITES else seen
    if len(names) > 1 or not (names or seen):
        raise InputError("name with --suite the one suite, or folder of clips, that the observers saw")
    suite = open_suite(names[0] if names else seen, whole_frame, probed=True)
    # A folder may have moved, so its contents vouch for it, by way of its version.
    if seen and seen != suite.name and (seen in SUITES or suite.name in SUITES):
        raise InputError(f"the observers saw {seen}; score that suite alone")
    if version and version != plain(suite.version):
        raise InputError(f"the observers saw version {version} of {seen}, but {suite.name} is version {suite.version}")
    if type(suite) is not ProbedSuite:
        raise InputError(f"{suite.name} has observers of its own, who reported no vectors")
    return suite


def _by_observer(rows: dict[Path, list[Row]], columns: Sequence[str]) -> dict[str, list[Row]]:
    """Each observer's trials. Two records under one code, and a record that was left unfinished, are refused."""
    trials: dict[str, dict[object, Row]] = defaultdict(dict)
    owners: dict[object, tuple[object, str]] = {}

    def answer(row: Row) -> tuple[object, ...]:
        return *(plain(row[1][column]) for column in columns), *(f"{number(row[1][axis]):z.3f}" for axis in "uv")

    for file, own in rows.items():
        for line, cells in own:
            who, row = unicodedata.normalize("NFKC", cells["observer"]).casefold(), (line, cells)
            # The experiment's own files number their trials. In others, every row is a trial.
            trial = number(cells["trial"]) if "suite" in cells and cells.get("trial") else (file.resolve(), line)
            # Files with no column `record` betray two people only by two answers to one trial.
            owner, mark = (who, cells["record"]) if cells.get("record") else ((who, trial), answer(row))
            first_mark, place = owners.setdefault(owner, (mark, f"line {line} of {file}"))
            if first_mark != mark:
                raise InputError(
                    f"{place} and line {line} of {file} are from two records under the code {who}. "
                    "If two people shared that code, give one of them another in their file"
                )
            trials[who][trial, answer(row)] = row
    kept = {who: list(own.values()) for who, own in trials.items()}
    for who, own in kept.items():
        _require_finished(who, own, columns)
    return kept


def _require_finished(who: str, rows: list[Row], columns: Sequence[str]) -> None:
    """The last trial must be there. Rows before it may have been deleted on purpose."""
    if "flipx" not in rows[0][1] or "trial" not in rows[0][1]:
        return
    numbers = [number(cells["trial"]) for _, cells in rows]
    clips, flips = (
        {tuple(plain(cells.get(c, "")) for c in names) for _, cells in rows} for names in (columns, ("flipx", "flipy"))
    )
    # A file that states no total has it in its design: every clip in every mirror image.
    total = number(rows[0][1].get("trials", ""))
    if (
        lacking := (
            total if total > 0 else min(min(numbers) - 1, number(rows[0][1][PRACTISED])) + len(clips) * len(flips)
        )
        - max(numbers)
    ) > 0:
        raise InputError(
            f"observer {who} stopped {lacking:.0f} trials before the end. "
            "Have them finish, leave out their file, or delete its column trial to score it as it is"
        )
