"""Metrics with their resamples. Along each array's first axis, row 0 is the data as they are."""

from dataclasses import dataclass

import numpy as np

from benchmark.evaluation.metrics import Metrics
from benchmark.results import HEADLINE, Scores

RESAMPLES = 1000
FEWEST_SCENES = 10
"""Fewer scenes than this get no interval."""


def counts(items: int, stream: int, resample: bool = True) -> np.ndarray:
    """How often each item occurs in each resample. Seeded, so every model gets the same ones."""
    if not resample:
        return np.ones((1, items))
    drawn = np.random.default_rng(stream).multinomial(items, np.full(items, 1 / items), RESAMPLES)
    return np.vstack([np.ones(items), drawn])


def scene_counts(scenes: int) -> np.ndarray:
    """``counts`` of scenes, if there are enough to resample."""
    return counts(scenes, stream=0, resample=scenes >= FEWEST_SCENES)


@dataclass(frozen=True)
class Resampled:
    """Metrics, overall and by group."""

    summary: Metrics
    groups: dict[str, Metrics]

    def __sub__(self, other: Resampled) -> Resampled:
        return Resampled({name: values - other.summary[name] for name, values in self.summary.items()}, {})

    def scores(self) -> Scores:
        """The metrics and their percentile intervals."""

        def points(metrics: Metrics) -> dict[str, float | None]:
            known = {name: float(values[0]) if np.isfinite(values[0]) else None for name, values in metrics.items()}
            return dict.fromkeys(HEADLINE) | known

        def intervals(metrics: Metrics) -> dict[str, tuple[float, float]]:
            usable = {
                name: values[1:][np.isfinite(values[1:])] for name, values in metrics.items() if np.isfinite(values[0])
            }
            ends = {name: np.percentile(v, (2.5, 97.5)) for name, v in usable.items() if len(v) > RESAMPLES / 2}
            return {name: (low, high) for name, (low, high) in ends.items()}

        return Scores(
            summary=points(self.summary),
            groups={name: points(metrics) for name, metrics in self.groups.items()},
            intervals={name: intervals(metrics) for name, metrics in {"summary": self.summary, **self.groups}.items()},
        )
