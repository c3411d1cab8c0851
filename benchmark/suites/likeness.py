"""The suite ``human-likeness``."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmark.data.probes import Key, Probes
from benchmark.evaluation import bootstrap
from benchmark.evaluation.bootstrap import Resampled
from benchmark.evaluation.evaluator import CEILING
from benchmark.evaluation.metrics import Metrics
from benchmark.likeness.carrier_envelope import CarrierEnvelope
from benchmark.likeness.contrast_speed import ContrastSpeed
from benchmark.likeness.double_drift import DoubleDrift
from benchmark.likeness.experiment import DISPLAY, Experiment, likeness
from benchmark.likeness.surround_suppression import SurroundSuppression
from benchmark.results import HELD_OUT, LIKENESS, Scores
from benchmark.suites.probed import ProbedSuite

EXPERIMENTS = {one.name: one for one in (ContrastSpeed(), SurroundSuppression(), DoubleDrift(), CarrierEnvelope())}
NOTE = (
    "Four published experiments in which people err in a regular way. The mean observer scores 1, and an instrument "
    "that makes no such error 0. A model that was fitted to half of the observers is scored on the others."
)
FITTING, SCORING, EVERYONE = slice(0, None, 2), slice(1, None, 2), slice(None)
"""Observers, in the order of their files. Numbers may be fitted to the first half alone."""


def resampled_people(experiment: Experiment, who: slice, resample: bool = True) -> np.ndarray:
    """The mean data of those observers, and then of each resample of them."""
    drawn = bootstrap.counts(len(experiment.observers[who]), stream=1, resample=resample)
    counts = np.zeros((len(drawn), len(experiment.observers)))
    counts[:, who] = drawn
    return experiment.mean_observer(counts)


@dataclass(frozen=True)
class LikenessSuite(ProbedSuite):
    """Its vectors are read-outs: the mean flow around each clip's centre."""

    @property
    def ranking_metric(self) -> str:
        """See ``ProbedSuite``."""
        return LIKENESS

    def radius(self, clip: Key) -> float:
        """See ``ProbedSuite``."""
        return EXPERIMENTS[clip[0]].radius * DISPLAY.pixels_per_degree

    def read_outs(self, vectors: np.ndarray, name: str) -> np.ndarray:
        """One experiment's part of ``vectors``."""
        return np.asarray(vectors[self.probes.groups[name]])

    def effects(self, vectors: np.ndarray, name: str, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The model's effects in one experiment, and those of ``people``, from ``resampled_people``."""
        experiment = EXPERIMENTS[name]
        return experiment.effects(experiment.predict(self.read_outs(vectors, name), people)), experiment.effects(people)

    def evaluate(self, vectors: np.ndarray, fitted: bool = False) -> Resampled:
        """Score the read-outs on all observers, or only on those that a ``fitted`` model was not fitted to."""

        def score(name: str, who: slice) -> np.ndarray:
            return likeness(*self.effects(vectors, name, resampled_people(EXPERIMENTS[name], who)))

        return _summarised(
            {n: {LIKENESS: score(n, SCORING if fitted else EVERYONE), HELD_OUT: score(n, SCORING)} for n in EXPERIMENTS}
        )

    @cached_property
    def references(self) -> dict[str, Scores]:
        """The ceiling, from halves of the observers; the mean observer; and an instrument."""

        def itself(experiment: Experiment) -> Metrics:
            effects = experiment.effects(resampled_people(experiment, EVERYONE, resample=False))
            return {LIKENESS: likeness(effects, effects)}

        return {
            CEILING: _summarised({name: {LIKENESS: _split_halves(one)} for name, one in EXPERIMENTS.items()}).scores(),
            "mean observer": _summarised({name: itself(one) for name, one in EXPERIMENTS.items()}).scores(),
            "instrument": self.evaluate(self.probes.truth).scores(),
        }


def _split_halves(experiment: Experiment) -> np.ndarray:
    """What a perfect model could expect: the mean over random halvings of the observers, and then each halving.

    Half of the difference between two halves is as large as the error in the mean of all.
    """
    count = len(experiment.observers)
    halves = np.random.default_rng(0).permuted(np.tile(np.arange(count) % 2, (bootstrap.RESAMPLES, 1)), axis=1)
    one, other, whole = (experiment.effects(experiment.mean_observer(n)) for n in (halves, 1 - halves, halves * 0 + 1))
    scores = likeness(whole + (one - other) / 2, whole)
    return np.append(scores.mean(), scores)


def _summarised(groups: dict[str, Metrics]) -> Resampled:
    metrics = next(iter(groups.values()))
    return Resampled({name: np.mean([group[name] for group in groups.values()], axis=0) for name in metrics}, groups)


def human_likeness(name: str, whole_frame: bool) -> LikenessSuite:
    """Every clip of the four experiments. Their observers' files are read, and fetched if need be, at once."""
    clips = {(title, clip.name): clip for title, experiment in EXPERIMENTS.items() for clip in experiment.clips()}
    centres = {
        title: np.array(one.clips()[0].frames().shape[2:0:-1]) // 2
        for title, one in EXPERIMENTS.items()
        if len(one.observers)
    }
    places, truth = np.array([centres[title] for title, _ in clips]), np.array([clip.truth for clip in clips.values()])
    return LikenessSuite(
        name,
        Probes(("experiment", "clip"), tuple(clips), places, truth),
        lambda key: clips[key[0], key[1]].frames(),
        NOTE,
    )
