"""Scatter plots as SVG geometry, which the model pages draw inline."""

from dataclasses import dataclass

import numpy as np

from benchmark.data.probes import Probes
from benchmark.evaluation import metrics

SIDE = 240


@dataclass(frozen=True)
class Scatter:
    """A square plot whose axes share one range."""

    title: str
    against: str
    low: int
    high: int
    dots: str
    """A path of zero-length strokes, whose round ends are the dots."""


def scatters(vectors: np.ndarray, probes: Probes) -> list[Scatter]:
    """The model against people, or else the truth: components, speed and direction."""
    against, panels = metrics.comparisons(vectors, probes.truth, probes.human)
    plots = []
    for title, pair in panels.items():
        low, high = int(np.floor(np.min(pair))), int(np.floor(np.max(pair))) + 1
        across, up = np.round((np.array(pair) - low) * (SIDE / (high - low))).astype(int).tolist()
        plots.append(
            Scatter(title, against, low, high, "".join(f"M{x} {SIDE - y}h0" for x, y in zip(across, up, strict=True)))
        )
    return plots
