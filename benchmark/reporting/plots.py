"""Plots as plain data. Pages draw them as SVG, and ``figures`` as files for a paper."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from benchmark.data.probes import Probes
from benchmark.evaluation.metrics import speed
from benchmark.suites import likeness
from benchmark.suites.probed import ProbedSuite

SIDE = 240
"""Of a plot in a page, in CSS pixels."""


@dataclass(frozen=True)
class Series:
    """Points, which are drawn as ``dots``, a ``line``, a dotted ``guide``, or ``bars`` from each to the next."""

    kind: str
    x: np.ndarray
    y: np.ndarray
    colour: int = 0


@dataclass(frozen=True)
class Plot:
    """One panel."""

    title: str
    x_label: str
    y_label: str
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    """The outermost ticks are the axes' ends."""
    series: list[Series]
    caption: str = ""

    def across(self, x: np.ndarray | float) -> np.ndarray:
        """Where values lie in a page's plot."""
        return np.asarray(np.interp(x, (min(self.x_ticks), max(self.x_ticks)), (0, SIDE)).round(1))

    def down(self, y: np.ndarray | float) -> np.ndarray:
        """The same for the other axis."""
        return np.asarray(np.interp(y, (min(self.y_ticks), max(self.y_ticks)), (SIDE, 0)).round(1))

    def path(self, series: Series) -> str:
        """An SVG path. Dots are strokes of no length, with round ends."""
        points = [f"{x:g} {y:g}" for x, y in zip(self.across(series.x), self.down(series.y), strict=True)]
        if series.kind == "dots":
            return "".join(f"M{point}h0" for point in points)
        step = 2 if series.kind == "bars" else len(points)
        return "".join(("L" if number % step else "M") + point for number, point in enumerate(points))


def _ticks(*values: np.ndarray) -> dict[float, str]:
    """Round numbers that span the values, and zero."""
    known = np.concatenate([np.ravel(one) for one in (*values, np.zeros(1))])
    low, high = np.nanmin(known), np.nanmax(known)
    return {
        tick: f"{tick:z.3g}" for tick in MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]).tick_values(low, max(high, low + 0.1))
    }


def scatters(vectors: np.ndarray, probes: Probes) -> list[Plot]:
    """Figure 3B: the model against people, or else the truth, in components, speed and direction.

    Each direction is plotted as it is. Unwrapped towards the answer, even random ones would follow the diagonal.
    """
    other, name = (probes.truth, "ground truth") if probes.human is None else (probes.human, "observers")
    plots = []
    for title, x, y in (("u and v", other.ravel(), vectors.ravel()), ("speed", speed(other), speed(vectors))):
        ticks = _ticks(x, y)
        ends, span = np.array([min(ticks), max(ticks)]), np.linspace(x.min(), x.max(), 12)
        slope = np.cov(x, y, bias=True)[0, 1] / x.var() if x.var() > 1e-12 else 0
        drawn = [
            Series("guide", ends, ends),
            Series("dots", x, y),
            Series("line", span, y.mean() + slope * (span - x.mean()), 1),
        ]
        plots.append(
            Plot(
                f"{title}, px/frame",
                name,
                "model",
                ticks,
                ticks,
                drawn,
                "Dotted is agreement; the line is the best fit.",
            )
        )
    moving = (speed(vectors) > 1e-3) & (speed(other) > 0)
    x, y = (np.degrees(np.arctan2(one[moving, 1], one[moving, 0])) for one in (other, vectors))
    ticks, ends = {float(tick): f"{tick}" for tick in range(-180, 181, 90)}, np.array([-180.0, 180.0])
    still = f" {np.sum(~moving)} of {len(moving)} vectors are zero, and have no direction." * (not moving.all())
    drawn = [Series("guide", ends, ends), Series("dots", x, y)]
    return [*plots, Plot("direction, degrees", name, "model", ticks, ticks, drawn, f"Dotted is agreement.{still}")]


def effects(vectors: np.ndarray, suite: likeness.LikenessSuite, fitted: bool) -> list[Plot]:
    """For each experiment, people's effects with their 95% intervals, and the model's."""
    plots = []
    for name, experiment in likeness.EXPERIMENTS.items():
        axes = experiment.axes
        people = likeness.resampled_people(experiment, likeness.SCORING if fitted else likeness.EVERYONE)
        model, seen = (rows.reshape(len(rows), -1, len(axes.x)) for rows in suite.effects(vectors, name, people))
        ends, places = np.nanpercentile(seen[1:], (2.5, 97.5), axis=0), np.arange(len(axes.x), dtype=float)
        x_ticks = {
            -0.5: "",
            **{place: f"{x:g}" for place, x in zip(places, axes.x, strict=True)},
            len(places) - 0.5: "",
        }
        for title, curves in axes.panels.items():
            drawn = [Series("guide", np.array([-0.5, len(places) - 0.5]), np.zeros(2))]
            for colour, curve in enumerate(curves):
                at, known = places + 0.07 * (colour - (len(curves) - 1) / 2), np.isfinite(seen[0, curve])
                bars = Series("bars", at[known].repeat(2), ends[:, curve, known].T.ravel(), colour)
                line = (at, model[0, curve]) if len(at) > 1 else (at + [-0.3, 0.3], model[0, curve].repeat(2))
                drawn += [bars, Series("dots", at[known], seen[0, curve, known], colour), Series("line", *line, colour)]
            caption = f"Dots are people, and lines the model; an instrument is at zero. {axes.key}".strip()
            y_ticks = _ticks(*(series.y for series in drawn))
            plots.append(Plot(f"{name}{title}", axes.x_label, axes.y_label, x_ticks, y_ticks, drawn, caption))
    return plots


def of_model(vectors: np.ndarray, suite: ProbedSuite, fitted: bool) -> list[Plot]:
    """The plots that set one model's vectors against a suite's answers."""
    return (
        effects(vectors, suite, fitted)
        if isinstance(suite, likeness.LikenessSuite)
        else scatters(vectors, suite.probes)
    )
