"""Liu, Yu, Tse and Cavanagh (2019): a patch's inner drift tilts its path."""

from functools import partial
from itertools import product

import numpy as np

from benchmark.data import store
from benchmark.likeness.experiment import DISPLAY, Axes, Clip, Experiment
from generators.stimuli.psychophysics import published

RISE, DRIFT = 5, 4
"""°/s and Hz."""
SHOWINGS = list(product((1, -1), (0, 0.25, 0.5, 0.75)))
"""The sign of the drift, and the phase in cycles."""


class DoubleDrift(Experiment):
    """The effect is the angle of the seen path from the true one, towards the drift."""

    name = "double-drift"
    finding = "A patch that rises while its stripes drift sideways is seen to travel 48° off its path."
    radius = 3 / 7
    axes = Axes((DRIFT,), "drift, Hz", "tilt of the path, degrees")

    def read_observers(self) -> np.ndarray:
        """Direction 1 is to the right, and 2 to the left."""
        import pandas as pd

        trials = pd.read_csv(store.fetch("double-drift-fMRI/preScanBehavioral_rawData.csv")).query("condition == 1")
        tilts = trials.response.where(trials.internal_motion_direction == 1, -trials.response)
        return np.asarray(tilts.groupby(trials.subj).mean())[:, None]

    def clips(self) -> list[Clip]:
        """Both ways, at four phases."""
        return [
            Clip(
                f"showing {showing + 1}",
                partial(published.film, published.double_drift(sign * DRIFT, phase, RISE)),
                (0, -DISPLAY.speed(RISE)),
            )
            for showing, (sign, phase) in enumerate(SHOWINGS)
        ]

    def predict(self, vectors: np.ndarray, people: np.ndarray) -> np.ndarray:
        """The angle of the mean flow. With no flow at all there is no tilt."""
        sideways, upward = np.mean(vectors[:, 0] * [sign for sign, _ in SHOWINGS]), -vectors[:, 1].mean()
        return np.degrees([[np.arctan2(sideways, upward) if sideways else 0]])
