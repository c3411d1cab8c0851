"""Scores vectors at a suite's probes, resampling scenes and observers."""

from functools import cached_property

import numpy as np

from benchmark.data.probes import Probes
from benchmark.evaluation import bootstrap, metrics
from benchmark.evaluation.bootstrap import Resampled
from benchmark.results import Scores

CEILING = "human ceiling"
POOLED = "pooled"


class Evaluator:
    """Holds one set of resamples, so that differences between models are paired."""

    def __init__(self, probes: Probes) -> None:
        self.probes = probes
        self.weights = bootstrap.scene_counts(probes.scenes.max() + 1)[:, probes.scenes]
        self.human = None
        if probes.observers is not None:
            drawn = bootstrap.counts(len(probes.observers), stream=1, resample=len(self.weights) > 1)
            self.shares = drawn / len(probes.observers)
            self.human = probes.human + np.tensordot(self.shares - self.shares[0], probes.observers, 1)

    def evaluate(self, vectors: np.ndarray) -> Resampled:
        """Score ``(N, 2)`` against the mean observer and the truth."""
        return self._against(vectors, self.human)

    def ceiling(self) -> Resampled | None:
        """Each observer against the mean of the others, averaged; ``None`` for a lone observer."""
        observers = self.probes.observers
        if observers is None or len(observers) < 2:
            return None
        each = [self._against(own, np.delete(observers, k, 0).mean(axis=0)[None]) for k, own in enumerate(observers)]

        def average(tables: list[metrics.Metrics]) -> metrics.Metrics:
            stacked = {name: np.stack([table[name] for table in tables], axis=1) for name in tables[0]}
            return {name: (values * self.shares[: len(values)]).sum(axis=1) for name, values in stacked.items()}

        groups = {name: average([one.groups[name] for one in each]) for name in each[0].groups}
        return Resampled(average([one.summary for one in each]), groups)

    @cached_property
    def references(self) -> dict[str, Scores]:
        """The rows that every model stands beside."""
        if self.human is None:
            return {}
        truth = self.probes.truth
        rows = {
            CEILING: self.ceiling(),
            "ground truth": self.evaluate(truth),
            "compressed truth": self.evaluate(metrics.compressed(truth)),
        }
        known = [name for name in rows if name == CEILING or np.isfinite(truth).all()]
        return {name: row.scores() for name in known if (row := rows[name])}

    def _against(self, vectors: np.ndarray, human: np.ndarray | None) -> Resampled:
        def measure(rows: np.ndarray) -> metrics.Metrics:
            kept = None if len(set(self.probes.scenes[rows])) >= bootstrap.FEWEST_SCENES else 1
            people = None if human is None else human[:kept, rows]
            return metrics.compute(vectors[rows], self.probes.truth[rows], people, self.weights[:kept, rows])

        groups = {name: measure(rows) for name, rows in self.probes.groups.items()}
        pooled = measure(np.arange(len(vectors)))
        if not self.probes.second_order:
            return Resampled(pooled, groups)
        summary = {
            name: _mean_over_groups(name, np.array([group[name] for group in groups.values()])) for name in pooled
        }
        return Resampled(summary, groups | {POOLED: pooled})


def _mean_over_groups(metric: str, values: np.ndarray) -> np.ndarray:
    """A model that is blind to one modulation has no correlation there, which must not void the others'."""
    if not metric.startswith("r_"):
        return np.asarray(values.mean(axis=0))
    return np.where(np.isnan(values).all(axis=0), np.nan, np.nan_to_num(values).mean(axis=0))
