"""The paper's figures, drawn from results."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmark.data.probes import Probes
from benchmark.evaluation import metrics
from benchmark.evaluation.evaluator import CEILING, POOLED
from benchmark.reporting.glossary import METRICS
from benchmark.reporting.plots import Plot
from benchmark.results import Scores
from multiorder import atomic
from multiorder.errors import choose
from multiorder.options import Format

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933", "#332288", "#44aa99")


def literal(text: str) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return text.replace("$", r"\$")


def _estimate(scores: Scores, metric: str, group: str) -> tuple[float, float, float]:
    """The figure, and the ends of its interval."""
    value = (scores.summary if group == "summary" else scores.groups[group]).get(metric)
    return (np.nan if value is None else value, *scores.intervals.get(group, {}).get(metric, (np.nan, np.nan)))


def _colour(name: str, number: int) -> str:
    return "#888888" if name == CEILING else PALETTE[number % len(PALETTE)]


def _label(name: str) -> str:
    return literal(textwrap.fill(name, 34))


def _axis(metric: str) -> str:
    return f"{metric} ({METRICS[metric].better})"


def ranking(rows: Mapping[str, Scores], metric: str) -> Figure:
    """Figure 5A: each model's summary, with its 95% interval if it has one."""
    labels = list(map(_label, rows))
    figure = Figure(
        (9, 0.9 + len(rows) * (0.15 + 0.17 * max(label.count("\n") + 1 for label in labels))), layout="constrained"
    )
    axes = figure.subplots()
    for number, (name, scores) in enumerate(rows.items()):
        value, low, high = _estimate(scores, metric, "summary")
        axes.barh(number, value, color=_colour(name, number))
        axes.hlines(number, low, high, color="black", linewidth=1)
    axes.set_yticks(range(len(rows)), labels)
    axes.set(xlabel=_axis(metric), ylim=(len(rows) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def by_group(rows: Mapping[str, Scores], metric: str) -> Figure:
    """Figure 5C: each model on each modulation or dataset."""
    groups, labels = [group for group in next(iter(rows.values())).groups if group != POOLED], list(map(_label, rows))
    figure = Figure((9, 3.4 + 0.07 * sum(label.count("\n") + 1 for label in labels)), layout="constrained")
    axes = figure.subplots()
    width = 0.84 / len(rows)
    bars = []
    for number, (name, scores) in enumerate(rows.items()):
        places = np.arange(len(groups)) - 0.42 + (number + 0.5) * width
        values, low, high = np.transpose([_estimate(scores, metric, group) for group in groups])
        look: dict[str, Any] = {"facecolor": _colour(name, number), "hatch": "//" * (number // len(PALETTE))}
        bars.append(axes.bar(places, values, width, **look)[0])
        axes.vlines(places, low, high, color="black", linewidth=0.7)
    slant = 30 if len(groups) > 7 else 0
    axes.set_xticks(range(len(groups)), map(literal, groups), rotation=slant, ha="right" if slant else "center")
    axes.set_ylabel(_axis(metric))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(bars, labels, loc="outside upper center", ncols=3, frameon=False, fontsize=9)
    return figure


def panels(plots: Sequence[Plot]) -> Figure:
    """Plots side by side, as pages show them."""
    figure = Figure((3.3 * len(plots), 3.9), layout="constrained")
    for axes, plot in zip(figure.subplots(1, len(plots), squeeze=False)[0], plots, strict=True):
        for series in plot.series:
            x, y = (
                (series.x.reshape(-1, 2).T, series.y.reshape(-1, 2).T)
                if series.kind == "bars"
                else (series.x, series.y)
            )
            look = {"dots": ".", "guide": ":"}.get(series.kind, "-")
            colour = "#888888" if series.kind == "guide" else PALETTE[series.colour]
            axes.plot(x, y, look, color=colour, linewidth=0.7 if series.kind == "bars" else 1.5, markersize=5)
        axes.set_xticks(list(plot.x_ticks), plot.x_ticks.values())
        axes.set_yticks(list(plot.y_ticks), plot.y_ticks.values())
        axes.set(title=plot.title, ylabel=plot.y_label, xlim=(min(plot.x_ticks), max(plot.x_ticks)))
        axes.set(xlabel=plot.x_label, ylim=(min(plot.y_ticks), max(plot.y_ticks)))
        axes.annotate(textwrap.fill(plot.caption, 48), (0, -36), xycoords="axes points", va="top", fontsize=7)
    return figure


def closeness(frame: np.ndarray, probes: Probes, rows: Sequence[int] | np.ndarray, vectors: np.ndarray) -> Figure:
    """Figure 3C: at each probe, red where the model is nearer to people than to the truth, else blue."""
    assert probes.human is not None
    places, model = probes.places[rows], vectors[rows]
    lean = metrics.speed(model - probes.truth[rows]) - metrics.speed(model - probes.human[rows])
    figure = Figure((6, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.imshow(frame, alpha=0.6)
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=15 + 400 * np.abs(lean) / max(np.abs(lean).max(), 1),
        c=np.where(lean > 0, "red", "blue"),
        alpha=0.5,
    )
    everyone = {"truth": probes.truth[rows], "observers": probes.human[rows], "model": model}
    # The longest arrow is a tenth of the picture wide.
    reach = 0.1 * max(np.ptp(places), 200) / max(1e-3, *(metrics.speed(arrows).max() for arrows in everyone.values()))
    for colour, (name, arrows) in zip(("black", "#f0e442", "#009e73"), everyone.items(), strict=True):
        axes.quiver(
            *places.T, *arrows.T, color=colour, angles="xy", scale_units="xy", scale=1 / reach, width=0.004, label=name
        )
    tips = np.vstack([places, *(places + reach * arrows for arrows in everyone.values())])
    (left, top), (right, bottom) = tips.min(axis=0) - 25, tips.max(axis=0) + 25
    axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[])
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def require_format(path: Path) -> None:
    """Refuse a file that ``save`` cannot write."""
    choose(dict.fromkeys(Format), path.suffix.lower().removeprefix("."), "kind of figure")


def save(figure: Figure, path: Path) -> None:
    """Write a figure atomically, as PNG, PDF or SVG by its suffix. Text stays text, which journals ask for."""
    with atomic.replacing(path) as scratch, matplotlib.rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}):
        figure.savefig(scratch, dpi=110 if path.suffix == ".png" else 300)
