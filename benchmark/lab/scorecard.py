"""Which of people's percepts each model shares."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmark.adapters import open_models
from benchmark.lab.percepts import PERCEPTS, Finding
from benchmark.reporting import figures
from benchmark.reporting.tables import Table
from multiorder import atomic
from multiorder.command import progress_bar

Findings = dict[str, dict[str, Finding]]
"""By model, then by percept."""


def run(models: list[str], out: Path) -> Table:
    """Fill the new folder ``out`` with ``psychophysics.json`` and ``scorecard.png``."""
    findings: Findings = {}
    with atomic.new_folder(out) as folder, open_models(models) as adapters:
        with progress_bar("Observing", len(adapters) * len(PERCEPTS)) as advance:
            for adapter in adapters:
                for percept, (_, measure) in PERCEPTS.items():
                    findings.setdefault(adapter.name, {})[percept] = measure(adapter)
                    advance(1)
        record = {
            "format": 1,
            "people_see": {percept: seen for percept, (seen, _) in PERCEPTS.items()},
            "models": {
                name: {percept: asdict(found) for percept, found in own.items()} for name, own in findings.items()
            },
        }
        atomic.write_text(folder / "psychophysics.json", json.dumps(record, indent=1))
        figures.save(_figure(findings), folder / "scorecard.png")
    rows = [
        [percept, seen, *(_verdict(own[percept]) for own in findings.values())]
        for percept, (seen, _) in PERCEPTS.items()
    ]
    totals = [f"{sum(found.shared for found in own.values())} of {len(PERCEPTS)}" for own in findings.values()]
    return Table("Does the model share the percept?", ["", "people see", *findings], [*rows, ["shared", "", *totals]])


def _verdict(finding: Finding) -> str:
    return f"{'yes' if finding.shared else 'no'} ({finding.value:z.2f})"


def _figure(findings: Findings) -> Figure:
    figure = Figure((4.8 + 1.2 * len(findings), 4), layout="constrained")
    axes = figure.subplots()
    grid = np.array([list(own.values()) for own in findings.values()]).T
    axes.imshow(
        [[(0.7, 0.87, 0.95) if found.shared else (0.97, 0.85, 0.75) for found in row] for row in grid], aspect="auto"
    )
    for (row, column), found in np.ndenumerate(grid):
        axes.text(column, row, _verdict(found), ha="center", va="center")
    axes.set_xticks(range(len(findings)), map(figures.literal, findings), rotation=15)
    axes.set_yticks(range(len(PERCEPTS)), [f"{percept}: {seen}" for percept, (seen, _) in PERCEPTS.items()])
    return figure
