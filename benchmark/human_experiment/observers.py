"""A lab's own observers: the files that the exported experiment saves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmark.data.predictions import align
from benchmark.data.spreadsheet import Row, number, read_table
from benchmark.suites import SUITES, Suite
from benchmark.suites.probed import ProbedSuite
from multiorder.command import notice
from multiorder.errors import InputError, choose

COLUMNS = ("observer", "suite", "suite_version", "scenes", "trial", "practice", "u", "v", "dropped_frames")


def with_observers(files: Sequence[Path], suites: Sequence[Suite] = ()) -> list[Suite]:
    """The suite that ``files`` were collected on, with their observers in place of its own.

    An observer's flips are averaged. A trial that stands in two files, as after an early save, counts once.
    """
    trials: dict[str, dict[tuple[object, ...], Row]] = defaultdict(dict)
    experiments: dict[tuple[str, float, float], str] = {}
    for file in files:
        rows = [(line, cells) for line, cells in read_table(file, COLUMNS) if number(cells["practice"]) != 1]
        if not rows:
            raise InputError(f"{file} holds no trial after the practice")
        for line, cells in rows:
            vector = (round(number(cells[axis]), 3) for axis in "uv")
            trials[cells["observer"]][number(cells["trial"]), cells.get("scene"), *vector] = line, cells
            experiment = cells["suite"].casefold(), number(cells["suite_version"]), number(cells["scenes"])
            experiments.setdefault(experiment, f"line {line} of {file}")
    if len(experiments) > 1:
        one, other, *_ = experiments.values()
        raise InputError(f"{one} and {other} differ in suite, suite_version or scenes; score each experiment apart")
    ((name, version, scenes),) = experiments
    suite = suites[0] if suites else choose(SUITES, name, "suite in the observers' files:")(name, False)
    if len(suites) > 1 or suite.name != name or not isinstance(suite, ProbedSuite):
        raise InputError(f"the observers saw {name}; score that suite alone")
    if version != number(suite.version):
        raise InputError(f"the observers saw version {version:g} of {name}, but this is version {suite.version}")
    if not scenes >= 1:
        raise InputError("the column scenes must hold the number of scenes that were shown")

    probes = suite.probes.first(int(scenes))
    answers = [align(list(own.values()), probes, f"observer {who}", repeats=True) for who, own in trials.items()]
    dropped = [number(cells["dropped_frames"]) > 0 for own in trials.values() for _, cells in own.values()]
    if any(dropped):
        notice(f"{sum(dropped)} of {len(dropped)} trials dropped frames; they are scored with the rest")
    note = f"Scored against {len(answers)} observers of your own, who saw {int(scenes)} scenes of these very clips."
    options = suite.options | {"observers": len(answers), "scenes": int(scenes)}
    return [
        replace(
            suite,
            probes=replace(probes, observers=np.stack(answers), pooled=None),
            whole=suite.probes,
            note=note,
            options=options,
        )
    ]
