"""Which of people's percepts each model shares."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from benchmark.adapters import Adapter, open_models
from benchmark.lab.percepts import PERCEPTS, Finding, example
from benchmark.reporting import figures
from benchmark.reporting.tables import Table
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.media.clips import middle_frame
from multiorder.media.colour import colour_flow

type Findings = dict[str, dict[str, Finding]]
"""By model, then by percept."""


def run(models: list[str], out: Path, format_: str = "png", device: str | None = None) -> Table:
    """Fill the new folder ``out`` with ``psychophysics.json``, the figure ``scorecard``, and each model's percepts."""
    findings: Findings = {}
    with atomic.new_folder(out) as folder, open_models(models, device) as adapters:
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
        figures.save(_figure(findings), folder / f"scorecard.{format_}")
        for number, adapter in enumerate(adapters, start=1):
            figures.save(_percepts(adapter), folder / f"percepts-{number}.{format_}")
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


def _percepts(adapter: Adapter) -> Figure:
    """Figures 2B and 2C: each stimulus, the model's flow, and the graph's connections from the marked point."""
    subject: Any = adapter.predict
    rows = ["stimulus, and\nits true motion", "flow", *["connections"] * hasattr(subject, "record")]
    figure = Figure((1.5 * len(PERCEPTS), 0.9 + 1.5 * len(rows)), layout="constrained")
    figure.suptitle(figures.literal(adapter.name))
    grid = figure.subplots(len(rows), len(PERCEPTS), subplot_kw={"xticks": [], "yticks": []})
    for (stimulus, seen, *links), percept in zip(grid.T, PERCEPTS, strict=True):
        frames, point, true = example(percept)
        flow, reach = adapter(frames), 1.2 * np.linalg.norm(true)
        arrows = {"angles": "xy", "scale_units": "xy", "width": 0.012}
        stimulus.imshow(frames[middle_frame(len(frames))])
        stimulus.quiver(*point, *true, color=figures.PALETTE[1], scale=reach / 60, **arrows | {"width": 0.025})
        stimulus.set_title(textwrap.fill(percept, 18), fontsize=9)
        y, x = np.mgrid[20 : flow.shape[0] : 40, 20 : flow.shape[1] : 40]
        seen.imshow(colour_flow(flow, float(reach)))
        seen.quiver(x, y, *np.moveaxis(flow[y, x], 2, 0), scale=reach / 30, **arrows)
        for axes in links:
            from model.segmentation.graph import affinity_map

            nodes = subject.record(frames).nodes["mt4"]
            axes.imshow(affinity_map(subject, nodes, point, (len(flow), flow.shape[1])), cmap="inferno", vmin=0, vmax=1)
            axes.plot(*point, "+", color="cyan")
    for axes, label in zip(grid[:, 0], rows, strict=True):
        axes.set_ylabel(label, fontsize=9)
    return figure
