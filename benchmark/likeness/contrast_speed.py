"""Stocker and Simoncelli (2006): faint things look slower."""

from functools import partial
from itertools import product

import numpy as np

from benchmark.data import store
from benchmark.likeness.experiment import DISPLAY, Axes, Clip, Experiment, logistic_fit
from generators.stimuli.psychophysics import published

OBSERVERS = (1, 2, 4, 5)
"""Observer 3 ran a sixth of the conditions."""
SPEEDS = (0.5, 1, 2, 4, 8, 12)
PAIRS = [(0.5, test) for test in (0.05, 0.1, 0.2, 0.4, 0.8)] + [(0.075, test) for test in (0.05, 0.1, 0.2, 0.4, 0.8)]
"""The contrasts of reference and test."""
CONTRASTS = sorted({contrast for pair in PAIRS for contrast in pair})
SHOWN_SPEEDS = (0.2, *SPEEDS, 17, 24)
SIGNS = (1, -1, 1, -1)
"""Each has its own random phases."""
FARTHEST = np.log(2.5)
"""The effect where a model's curves never cross: as far as the shown speeds reach."""


class ContrastSpeed(Experiment):
    """The effect is the log of the test's matching speed over the reference's."""

    name = "contrast-speed"
    finding = "A faint pattern has to move up to 1.9 times as fast as a strong one to look as fast."
    radius = 1.0
    axes = Axes(
        SPEEDS,
        "reference speed, °/s",
        "log(matching speed / reference)",
        {", reference 0.5": range(5), ", reference 0.075": range(5, 10)},
        "The test's contrast is 0.05 (blue), 0.1 (red), 0.2 (green), 0.4 (pink) or 0.8 (yellow).",
    )

    def read_observers(self) -> np.ndarray:
        """A fit that slopes the wrong way gives no match."""
        from scipy.io import loadmat

        def match(trials: np.ndarray, reference: float, test: float, speed: float) -> float:
            own = trials[:, (trials[0] == speed) & (trials[1] == reference) & (trials[3] == test) & (trials[2] > 0)]
            intercept, slope = logistic_fit(np.log(own[2] / speed), own[8])
            return -intercept / slope if slope > 0 else np.nan

        files = (loadmat(store.fetch(f"Speed_Prior_2021/behavior/NN2006/SUB{n}.mat"))[f"subject{n}"] for n in OBSERVERS)
        return np.array([[match(trials, *pair, speed) for pair, speed in product(PAIRS, SPEEDS)] for trials in files])

    def clips(self) -> list[Clip]:
        """Every contrast at every speed, in four showings."""
        return [
            Clip(
                f"contrast {contrast} speed {speed} showing {showing + 1}",
                partial(published.film, published.bars(contrast, sign * speed, showing)),
                (DISPLAY.speed(sign * speed), 0),
            )
            for contrast, speed, (showing, sign) in product(CONTRASTS, SHOWN_SPEEDS, enumerate(SIGNS))
        ]

    def predict(self, vectors: np.ndarray, people: np.ndarray) -> np.ndarray:
        """The speeds that the model sees as equal."""
        seen = dict(
            zip(CONTRASTS, (vectors[:, 0].reshape(len(CONTRASTS), -1, len(SIGNS)) * SIGNS).mean(axis=2), strict=True)
        )
        matches = [
            _match(seen[test], seen[reference][SHOWN_SPEEDS.index(speed)], speed)
            for (reference, test), speed in product(PAIRS, SPEEDS)
        ]
        return np.array([matches])


def _match(curve: np.ndarray, target: float, speed: float) -> float:
    """Where ``curve`` rises through ``target``, as a log ratio to ``speed``; of several places, the nearest.

    A reference that is not seen to move forward has no match, and so no effect.
    """
    if target <= 0:
        return 0.0
    places, gaps = np.log(np.divide(SHOWN_SPEEDS, speed)), np.log(np.maximum(curve / target, 1e-3))
    rising = np.flatnonzero((gaps[:-1] < 0) & (gaps[1:] >= 0))
    crossings = [np.interp(0, gaps[n : n + 2], places[n : n + 2]) for n in rising]
    never = -FARTHEST if gaps[0] >= 0 else FARTHEST
    return float(np.clip(min(crossings, key=abs, default=never), -FARTHEST, FARTHEST))
