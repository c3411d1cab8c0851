"""What the four experiments have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from multiorder.media.display import Display

DISPLAY = Display()


@dataclass(frozen=True)
class Clip:
    """One showing, as a model gets it."""

    name: str
    frames: Callable[[], np.ndarray]
    truth: tuple[float, float]
    """What an instrument with no bias reports, in pixels a frame."""


@dataclass(frozen=True)
class Axes:
    """How an experiment's conditions are plotted: as curves along ``x``."""

    x: tuple[float, ...]
    x_label: str
    y_label: str
    panels: dict[str, range] = field(default_factory=lambda: {"": range(1)})
    """The curves in each panel, by what its title adds to the experiment's name."""
    key: str = ""


class Experiment(ABC):
    """Gives effects, which are zero for an instrument, for people and for a model.

    Arrays of data and of effects have a row for each resample of the observers.
    """

    name: str
    finding: str
    """What people do, in a sentence."""
    radius: float
    """The flow is read as its mean within this many degrees of the centre."""
    axes: Axes

    @cached_property
    def observers(self) -> np.ndarray:
        """``read_observers``, kept."""
        return self.read_observers()

    @abstractmethod
    def read_observers(self) -> np.ndarray:
        """Each observer's data in each condition, from their own files; NaN where they have none."""

    @abstractmethod
    def clips(self) -> list[Clip]:
        """What a model is shown."""

    @abstractmethod
    def predict(self, vectors: np.ndarray, people: np.ndarray) -> np.ndarray:
        """The data that a model gives, from its read-out of each clip. ``people`` may set its overall level alone."""

    def effects(self, data: np.ndarray) -> np.ndarray:
        """The effects in some data."""
        return data

    def mean_observer(self, counts: np.ndarray) -> np.ndarray:
        """The mean data, with each observer counted as often as each row of ``counts`` says."""
        with np.errstate(invalid="ignore"):
            return np.asarray((counts @ np.nan_to_num(self.observers)) / (counts @ np.isfinite(self.observers)))


def likeness(model: np.ndarray, people: np.ndarray) -> np.ndarray:
    """1 for the mean observer's effects, 0 for none, and no less than −1. Conditions run along the last axis."""
    known = np.isfinite(model - people)
    errors, effects = (np.where(known, values**2, 0).sum(axis=-1) for values in (model - people, people))
    return np.asarray(np.maximum(1 - errors / effects, -1))


def proportions(signals: np.ndarray, people: np.ndarray) -> np.ndarray:
    """How often each condition's ``signals`` ``(conditions, showings)`` would exceed zero under Gaussian noise.

    The one noise level is that at which the mean over all conditions is nearest to people's.
    """
    scale = np.sqrt(np.mean(signals**2)) or 1
    candidates = ndtr(signals / (scale * np.geomspace(1e4, 1e-3, 1400)[:, None, None])).mean(axis=2)
    # Rounded, so that of levels which do equally well the noisiest is taken.
    misses = np.abs(candidates.mean(axis=1) - np.nanmean(people, axis=1, keepdims=True)).round(3)
    return np.asarray(candidates[misses.argmin(axis=1)])


def logistic_fit(x: np.ndarray, answers: np.ndarray) -> tuple[float, float]:
    """The intercept and slope of the log odds of a yes. A slight ridge keeps a perfect step finite."""
    design, weights, ridge = np.column_stack([np.ones(len(x)), x]), np.zeros(2), 1e-3
    for _ in range(30):
        yes = expit(design @ weights)
        curvature = (design.T * (yes * (1 - yes))) @ design + ridge * np.eye(2)
        weights += np.linalg.solve(curvature, design.T @ (answers - yes) - ridge * weights)
    return weights[0], weights[1]
