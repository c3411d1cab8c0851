"""Meilstrup (2014): sparse elements are tracked by their place, and crowded ones follow their stripes."""

from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit

from benchmark.data import store
from benchmark.likeness.experiment import DISPLAY, Axes, Clip, Experiment, logistic_fit, proportions
from generators.stimuli.psychophysics import published

ELEMENTS = (2, 4, 7, 9, 12, 16, 20, 24)
CONTENTS = (0.15, 0.2, 0.4)
"""The direction contents of nine trials in ten."""
SHOWINGS = list(product(CONTENTS, (1, -1), (-1, 0, 1)))
"""The content, its sign, and the frames by which the pulses are late, since three frames pass between two."""


def _film(elements: int, content: float, delay: float) -> np.ndarray:
    return published.film(published.ring(elements, content, delay), width=512)


class CarrierEnvelope(Experiment):
    """The data are shares of answers that go with the carrier of a still envelope. The effect is that less its mean."""

    name = "carrier-envelope"
    finding = "Among 4 elements, 37% of answers go with the stripes inside them; among 24, 78% do."
    radius = 0.25
    axes = Axes(ELEMENTS, "elements on the ring", "share with the carrier, less its mean")

    def read_observers(self) -> np.ndarray:
        """A logistic fit on displacement for each observer, content and number, read off at no displacement."""
        import rdata

        trials = rdata.read_rda(store.fetch("thesis/data.RData"))["data"]
        trials = trials[
            (trials.exp_type == "spacing")
            & (trials.target_number_all == trials.target_number_shown)
            & trials.target_number_all.isin(ELEMENTS)
            & (trials.folded_direction_content > 0)
            & np.isclose(trials.content_cw + trials.content_ccw, 0.5)
        ]
        shares = trials.groupby(["subject", "folded_direction_content", "target_number_all"])[
            ["folded_displacement", "folded_response_with_carrier"]
        ].apply(lambda own: expit(logistic_fit(*own.to_numpy(float).T)[0]))
        return np.asarray(shares.unstack().groupby("subject").mean(), float)

    def clips(self) -> list[Clip]:
        """Each number of elements, centred on one. The envelopes are still, so an instrument reports nothing."""
        return [
            Clip(
                f"elements {elements} showing {showing + 1}",
                partial(_film, elements, sign * content, late / DISPLAY.frame_rate),
                (0, 0),
            )
            for elements, (showing, (content, sign, late)) in product(ELEMENTS, enumerate(SHOWINGS))
        ]

    def predict(self, vectors: np.ndarray, people: np.ndarray) -> np.ndarray:
        """The model answers by the sign of its flow along the ring, over a whole cycle of pulses, plus noise."""
        along = vectors[:, 0].reshape(len(ELEMENTS), -1) * [sign for _, sign, _ in SHOWINGS]
        return proportions(along.reshape(len(ELEMENTS), -1, 3).mean(axis=2), people)

    def effects(self, data: np.ndarray) -> np.ndarray:
        """See the class."""
        return np.asarray(data - np.nanmean(data, axis=1, keepdims=True))
