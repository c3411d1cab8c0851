"""Psychometric curves: a model's performance as one parameter of a stimulus varies."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmark.adapters import open_models
from benchmark.data.spreadsheet import write_csv
from benchmark.evaluation.metrics import angular_error
from benchmark.lab.percepts import read
from benchmark.reporting import figures
from benchmark.reporting.tables import UNDEFINED, Table
from generators.stimuli.painter import StimulusSettings
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.errors import InputError

CHANCE, CRITERION = 0.25, 0.625
"""A trial is correct within 45°. The threshold lies halfway from chance to perfect."""


def threshold(values: np.ndarray, correct: np.ndarray) -> float | None:
    """Where the share correct first crosses the criterion, by interpolation, if it does."""
    for (x0, y0), (x1, y1) in pairwise(zip(values, correct, strict=True)):
        if (y0 < CRITERION) != (y1 < CRITERION):
            return float(x0 + (CRITERION - y0) * (x1 - x0) / (y1 - y0))
    return None


def _varied(settings: StimulusSettings, parameter: str, value: float) -> StimulusSettings:
    if parameter == "speed":
        return replace(settings, speed=(value, value))
    return replace(settings, parameters=settings.parameters | {parameter: value})


def sweep(
    models: list[str], settings: StimulusSettings, parameter: str, values: list[float], trials: int, out: Path
) -> Table:
    """Fill the new folder ``out`` with ``trials.csv``, ``thresholds.csv`` and ``curves.png``."""
    levels = {value: _varied(settings, parameter, value) for value in sorted(values)}
    firsts = [level.draw(0) for level in levels.values()]  # Every level, so that a bad one fails before the work.
    if "probe" not in firsts[0].parameters:
        raise InputError(f"{settings.stimuli} is for training, and has no probe to report on")
    rows = []
    with atomic.new_folder(out) as folder, open_models(models) as adapters:
        with progress_bar("Sweeping", len(levels) * trials) as advance:
            for value, level in levels.items():
                for trial in range(trials):
                    stimulus = level.draw(trial)
                    probe, middle = stimulus.parameters["probe"], stimulus.canvas.middle
                    true = read(stimulus.flow(middle, middle + 1), probe, 1)
                    for variant, paint in stimulus.variants.items():
                        frames = paint()
                        for adapter in adapters:
                            seen = read(adapter(frames), probe, 1)
                            error = float(angular_error(*np.array([(seen.real, seen.imag), (true.real, true.imag)])))
                            rows.append(
                                {"model": adapter.name, "stimuli": settings.stimuli, "variant": variant, "trial": trial}
                                | level.parameters
                                | {
                                    parameter: value,
                                    "true_u": true.real,
                                    "true_v": true.imag,
                                    "u": seen.real,
                                    "v": seen.imag,
                                }
                                | {"angular_error": error, "correct": int(error < 45)}
                            )
                    advance(1)
        curves = pd.DataFrame(rows).pivot_table("correct", parameter, ["model", "variant"], sort=False)
        found = [(*key, threshold(curves.index.to_numpy(), curves[key].to_numpy())) for key in curves]
        write_csv(folder / "trials.csv", [list(rows[0]), *(row.values() for row in rows)])
        write_csv(folder / "thresholds.csv", [("model", "variant", f"threshold_{parameter}"), *found])
        figures.save(_figure(curves, parameter), folder / "curves.png")
    cells: list[list[Any]] = [
        [
            name,
            variant,
            UNDEFINED if value is None else f"{value:.3g}",
            *(f"{share:.0%}" for share in curves[name, variant]),
        ]
        for name, variant, value in found
    ]
    return Table(
        f"Trials within 45°, by {parameter}", ["", "", "threshold", *(f"{value:g}" for value in levels)], cells
    )


def _figure(curves: pd.DataFrame, parameter: str) -> Figure:
    models = list(dict.fromkeys(name for name, _ in curves))
    figure = Figure((2 + 4 * len(models), 3.5), layout="constrained")
    grid = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
    for axes, name in zip(grid, models, strict=True):
        for colour, variant in zip(figures.PALETTE, curves[name], strict=False):
            axes.plot(curves[name, variant], "o-", color=colour, label=variant)
        axes.axhline(CHANCE, color="#888888", linestyle=":")
        axes.axhline(CRITERION, color="#888888", linestyle="--")
        axes.set(title=figures.literal(name), xlabel=parameter, ylabel="share within 45°", ylim=(-0.03, 1.03))
        axes.set_xscale("log" if curves.index.min() > 0 else "linear")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
