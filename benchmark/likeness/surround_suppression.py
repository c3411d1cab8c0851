"""Linares, Marin-Campos, Dalmau and Compte (2018): large gratings are harder to see move than small ones."""

from functools import partial
from itertools import product

import numpy as np

from benchmark.data import store
from benchmark.likeness.experiment import DISPLAY, Axes, Clip, Experiment, proportions
from generators.stimuli.psychophysics import published

OBSERVERS = 13
SIZES = (1, 4)
"""Degrees."""
DURATIONS = np.geomspace(0.01, 0.2, 7)
"""Seconds."""
SPEED = 4
SHOWINGS = list(product((1, -1), (0, 0.25, 0.6)))
"""The sign of the motion, and the phase in cycles."""


class SurroundSuppression(Experiment):
    """The data are shares of correct answers. The effect is the small grating's less the large one's."""

    name = "surround-suppression"
    finding = "Shown for 27 ms, a 1° grating's direction is seen in 84% of trials, and a 4° grating's in 44%."
    radius = 0.5
    axes = Axes(tuple((1000 * DURATIONS).round()), "duration, ms", "share correct: 1° less 4°")

    def read_observers(self) -> np.ndarray:
        """Small and then large, at each duration."""
        import pandas as pd

        def shares(observer: int) -> np.ndarray:
            files = (store.fetch(f"2018LinaresMarinDalmauCompte/data/{observer:02d}crt{run:02d}.txt") for run in (1, 2))
            trials = pd.concat(pd.read_csv(file, sep=" ") for file in files)
            return np.asarray(trials.groupby(["size", "duration"]).correct.mean())

        return np.array([shares(observer + 1) for observer in range(OBSERVERS)])

    def clips(self) -> list[Clip]:
        """Each size and duration, both ways and at three phases."""
        return [
            Clip(
                f"size {size} ms {1000 * duration:.0f} showing {showing + 1}",
                partial(published.film, published.brief_grating(size, duration, sign * SPEED, phase)),
                (DISPLAY.speed(sign * SPEED), 0),
            )
            for size, duration, (showing, (sign, phase)) in product(SIZES, DURATIONS, enumerate(SHOWINGS))
        ]

    def predict(self, vectors: np.ndarray, people: np.ndarray) -> np.ndarray:
        """The model answers by the sign of its flow, plus noise."""
        return proportions(vectors[:, 0].reshape(-1, len(SHOWINGS)) * [sign for sign, _ in SHOWINGS], people)

    def effects(self, data: np.ndarray) -> np.ndarray:
        """See the class."""
        return np.asarray(data[:, : len(DURATIONS)] - data[:, len(DURATIONS) :])
