"""Psychometric curves: a model's performance as one parameter of a stimulus varies."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.optimize import isotonic_regression
from scipy.stats import binomtest

from benchmark.adapters import Adapter, open_models
from benchmark.data.spreadsheet import write_csv
from benchmark.lab.percepts import read
from benchmark.reporting import figures
from benchmark.reporting.tables import UNDEFINED, Table
from generators.stimuli.painter import StimulusSettings
from multiorder import atomic
from multiorder.command import progress_bar
from multiorder.errors import InputError
from multiorder.media.display import Display, split_unit

CHANCE, CRITERION = 0.25, 0.625
"""The threshold lies halfway from chance to perfect."""
WIDEST_ANGLE, LEAST_GAIN = 45, 0.25
"""A trial is correct within so many degrees of the true direction, at this share of the true speed or more."""


@dataclass(frozen=True)
class Levels:
    """The stimuli of a sweep."""

    parameter: str
    unit: str
    settings: dict[float, StimulusSettings]
    """By the parameter's value, in that unit and in rising order."""


def levels(
    stimuli: str, parameter: str, values: Sequence[str], fixed: Mapping[str, str], display: Display, seed: int = 0
) -> Levels:
    """Test scenes of ``stimuli`` at each of a parameter's ``values``, which share a unit."""
    if len(units := {split_unit(value)[1] for value in values}) > 1:
        raise InputError(f"give every value of {parameter} in one unit")
    shared = {"seed": seed, "split": "test", "size": (512, 512) if stimuli.startswith("second-order") else None}
    settings = {
        split_unit(value)[0]: StimulusSettings.from_text(stimuli, {**fixed, parameter: value}, display, **shared)
        for value in sorted(values, key=split_unit)
    }
    return Levels(parameter, units.pop(), settings)


def threshold(values: np.ndarray, correct: np.ndarray) -> float | None:
    """Where the monotonic curve nearest to the shares ``correct`` crosses the criterion, if it does."""
    fits = (isotonic_regression(correct, increasing=rising).x for rising in (True, False))
    curve = min(fits, key=lambda fit: np.square(fit - correct).sum())
    if (correct[0] < CRITERION) == (correct[-1] < CRITERION) or not (steps := np.diff(curve < CRITERION)).any():
        return None
    (x0, x1), (y0, y1) = (array[steps.argmax() :][:2] for array in (values, curve))
    return float(x0 + (CRITERION - y0) * (x1 - x0) / (y1 - y0))


def judge(seen: complex, true: complex) -> dict[str, float]:
    """A trial's angular error, gain and verdict. With no true motion they are NaN."""
    if not abs(true) > 0:
        return dict.fromkeys(("angular_error", "gain", "correct"), math.nan)
    angle, gain = abs(math.degrees(cmath.phase(seen / true))) if seen else 90, (seen / true).real
    return {
        "angular_error": angle,
        "gain": gain,
        "correct": int(angle < WIDEST_ANGLE and abs(seen / true) >= LEAST_GAIN),
    }


def _trial(adapters: list[Adapter], settings: StimulusSettings, trial: int) -> Iterator[dict[str, Any]]:
    stimulus = settings.draw(trial)
    probe, middle = stimulus.parameters["probe"], stimulus.canvas.middle
    true = read(stimulus.flow(middle, middle + 1), probe, 1)
    for variant, paint in stimulus.variants.items():
        frames = paint()
        for adapter in adapters:
            seen = read(adapter(frames), probe, 1)
            names = {"model": adapter.name, "stimuli": settings.stimuli, "variant": variant, "trial": trial}
            vectors = {
                "true_u": true.real,
                "true_v": true.imag,
                "u": seen.real,
                "v": seen.imag,
                "seen_speed": abs(seen),
            }
            yield settings.parameters | names | vectors | judge(seen, true)


def sweep(
    models: list[str], varied: Levels, trials: int, out: Path, format_: str = "png", device: str | None = None
) -> Table:
    """Fill the new folder ``out`` with ``trials.csv``, ``thresholds.csv`` and the figure ``curves``.

    Stimuli with no true motion have no right answer, so their curves are of the speed that is seen.
    """
    parameter = varied.parameter
    firsts = [level.draw(0) for level in varied.settings.values()]  # Every level, so that a bad one fails at once.
    if "probe" not in firsts[0].parameters:
        raise InputError("these stimuli are for training, and have no probe to report on")
    rows = []
    with atomic.new_folder(out) as folder, open_models(models, device) as adapters:
        with progress_bar("Sweeping", len(firsts) * trials) as advance:
            for value, level in varied.settings.items():
                for trial in range(trials):
                    rows += [row | {parameter: value, "unit": varied.unit} for row in _trial(adapters, level, trial)]
                    advance(1)
        table = pd.DataFrame(rows)
        measure = "correct" if table.correct.notna().any() else "seen_speed"
        curves = table.pivot_table(measure, parameter, ["model", "variant"], sort=False)
        found = {
            key: threshold(curve.index.to_numpy(), curve.to_numpy()) if measure == "correct" else None
            for key, curve in curves.items()
        }
        write_csv(folder / "trials.csv", [table.columns, *table.astype(object).where(table.notna(), None).to_numpy()])
        write_csv(
            folder / "thresholds.csv",
            [("model", "variant", f"threshold_{parameter}"), *((*k, v) for k, v in found.items())],
        )
        figures.save(_figure(table.dropna(subset=measure), varied, measure), folder / f"curves.{format_}")
    cells = [
        [
            *key,
            UNDEFINED if value is None else f"{value:.3g}",
            *(f"{y:.0%}" if measure == "correct" else f"{y:.2f}" for y in curves[key]),
        ]
        for key, value in found.items()
    ]
    title = "Trials within 45° and at a quarter of the speed or more" if measure == "correct" else "Seen speed"
    return Table(
        f"{title}, by {parameter}", ["", "", "threshold", *(f"{x:g}{varied.unit}" for x in curves.index)], cells
    )


def _interval(values: pd.Series, measure: str) -> tuple[float, float]:
    """95%: Wilson's for a share, and the normal one for a mean."""
    if measure == "correct":
        return tuple(binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson"))
    margin = 1.96 * np.nan_to_num(values.sem())
    return values.mean() - margin, values.mean() + margin


def _figure(table: pd.DataFrame, varied: Levels, measure: str) -> Figure:
    models = table.groupby("model", sort=False)
    figure = Figure((2 + 4 * len(models), 3.5), layout="constrained")
    grid = figure.subplots(1, len(models), sharey=True, squeeze=False)[0]
    for axes, (name, own) in zip(grid, models, strict=True):
        for colour, (variant, shown) in zip(figures.PALETTE, own.groupby("variant", sort=False), strict=False):
            by_level = shown.groupby(varied.parameter)[measure]
            means, ends = by_level.mean(), np.transpose([_interval(values, measure) for _, values in by_level])
            bars = np.abs(ends - means.to_numpy())
            axes.errorbar(means.index, means, bars, fmt="o-", color=colour, capsize=2, label=figures.literal(variant))
        axes.set(title=figures.literal(name), xlabel=", ".join(filter(None, (varied.parameter, varied.unit))))
        axes.set_xscale("log" if min(varied.settings) > 0 else "linear")
        axes.set_xticks(list(varied.settings), [f"{value:g}" for value in varied.settings])
        axes.minorticks_off()
        if measure == "correct":
            axes.axhline(CHANCE, color="#888888", linestyle=":")
            axes.axhline(CRITERION, color="#888888", linestyle="--")
            axes.set_ylim(-0.03, 1.03)
    grid[0].set_ylabel(f"{'share correct' if measure == 'correct' else 'seen speed, px/frame'}, with 95% interval")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
