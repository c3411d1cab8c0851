"""The paper's figures, drawn from results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from benchmark.data.probes import Probes
from benchmark.evaluation import metrics
from benchmark.evaluation.evaluator import CEILING, POOLED
from benchmark.results import Scores
from multiorder import atomic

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


def ranking(rows: Mapping[str, Scores], metric: str) -> Figure:
    """Figure 5A: each model's summary, with its 95% interval."""
    figure = Figure((9, 0.9 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for number, (name, scores) in enumerate(rows.items()):
        value, low, high = _estimate(scores, metric, "summary")
        axes.barh(number, value, color=_colour(name, number))
        axes.hlines(number, low, high, color="black", linewidth=1)
    axes.set_yticks(range(len(rows)), [literal(name) for name in rows])
    axes.set(xlabel=metric, ylim=(len(rows) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def by_group(rows: Mapping[str, Scores], metric: str) -> Figure:
    """Figure 5C: each model on each modulation or dataset."""
    groups = [group for group in next(iter(rows.values())).groups if group != POOLED]
    figure = Figure((9, 3.4 + 0.06 * len(rows)), layout="constrained")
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
    axes.set_ylabel(metric)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        bars, [literal(name) for name in rows], loc="outside upper center", ncols=4, frameon=False, fontsize=9
    )
    return figure


def scatter(vectors: np.ndarray, probes: Probes) -> Figure:
    """Figure 3B: the model against people, or else the truth, in components, speed and direction."""
    name, panels = metrics.comparisons(vectors, probes.truth, probes.human)
    figure = Figure((9, 3), layout="constrained")
    for axes, (title, (x, y)) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        axes.scatter(x, y, s=7, alpha=0.5, linewidths=0, color=PALETTE[0])
        axes.axline((0, 0), slope=1, color="#888888", linestyle=":", linewidth=1)
        # The least-squares line, and the 95% band of its mean.
        fit, covariance = np.polyfit(x, y, 1, cov=True)
        span = np.vander(np.linspace(x.min(), x.max()), 2)
        band = 1.96 * np.sqrt(np.einsum("ni,ij,nj->n", span, covariance, span))
        axes.plot(span[:, 0], span @ fit, color=PALETTE[1])
        axes.fill_between(span[:, 0], span @ fit - band, span @ fit + band, color=PALETTE[1], alpha=0.25, linewidth=0)
        axes.set(title=title, xlabel=name, ylabel="model")
    return figure


def closeness(frame: np.ndarray, probes: Probes, rows: Sequence[int] | np.ndarray, vectors: np.ndarray) -> Figure:
    """Figure 3C: at each probe, red where the model is nearer to people than to the truth, else blue."""
    assert probes.human is not None
    places, model = probes.places[rows], vectors[rows]
    lean = metrics.speed(model - probes.truth[rows]) - metrics.speed(model - probes.human[rows])
    figure = Figure((9, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.imshow(frame, alpha=0.6)
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=15 + 400 * np.abs(lean) / max(np.abs(lean).max(), 1),
        c=np.where(lean > 0, "red", "blue"),
        alpha=0.5,
    )
    reach = 12 / max(np.median(metrics.speed(probes.truth[rows])), 1e-3) * np.ptp(places) / 125
    for name, arrows, colour in (
        ("truth", probes.truth[rows], "black"),
        ("observers", probes.human[rows], "#f0e442"),
        ("model", model, "#009e73"),
    ):
        axes.quiver(
            *places.T, *arrows.T, color=colour, angles="xy", scale_units="xy", scale=1 / reach, width=0.003, label=name
        )
    (left, top), (right, bottom) = places.min(axis=0) - 50, places.max(axis=0) + 50
    axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[])
    figure.legend(loc="outside right center", frameon=False)
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write a figure atomically."""
    with atomic.replacing(path) as scratch:
        figure.savefig(scratch, dpi=110, metadata={"Software": None})
